import type { InputWatch } from './input-watch.ts';

/** Each model's watch, which models of different classes hand to each other without showing it to users. */
export const watchOf = new WeakMap<object, InputWatch | undefined>();

export function passRecentInputs(from: object, to: object): void {
  const previous = watchOf.get(from);
  if (!previous) throw new TypeError('recent inputs can be inherited only from a model');
  watchOf.get(to)?.inherit(previous);
}

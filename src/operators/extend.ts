import type { With } from './events.ts';

/** A copy of the event with more fields. */
export function extend<E, Fields extends object>(event: E, fields: Fields): With<E, Fields> {
  // A literal that opens with a spread takes a path in V8 on which adding fields is some twenty times slower.
  return { __proto__: Object.prototype, ...event, ...fields } as With<E, Fields>;
}

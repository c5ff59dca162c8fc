import type { Stateful } from '../snapshot/state.ts';

/** The address of a table or a struct, which only kernels may look behind. */
export type Handle = number & { readonly isHandle: true };

/** The host's view of one of the kernels' unmanaged classes. The build writes a subclass for each. */
export class Struct {
  readonly handle: Handle;
  protected readonly memory: { view: DataView };

  constructor(memory: { view: DataView }, handle: Handle) {
    this.memory = memory;
    this.handle = handle;
  }
}

/** The named fields of a struct, as a part of a snapshot. */
export function statefulFields<S extends Struct>(struct: S, ...names: (keyof S & string)[]): Stateful<Partial<S>> {
  return {
    save: () => Object.fromEntries(names.map((name) => [name, struct[name]])) as Partial<S>,
    load: (saved) => void Object.assign(struct, saved),
  };
}

/** Links structs into the list that kernels walk, and returns its first. */
export function chain<S extends Struct & { next: Handle | 0 }>(structs: readonly S[]): S {
  for (let i = 1; i < structs.length; i++) structs[i - 1].next = structs[i].handle;
  return structs[0];
}

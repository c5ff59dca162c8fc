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

/** Links structs into the list that kernels walk, and returns its first. */
export function chain<S extends Struct & { next: Handle | 0 }>(structs: readonly S[]): S {
  structs.forEach((struct, i) => {
    struct.next = structs[i + 1]?.handle ?? 0;
  });
  return structs[0];
}

/** The named fields of a struct, as a plain object. */
export function fieldsOf<S extends Struct, Name extends keyof S>(struct: S, ...names: Name[]): Pick<S, Name> {
  return Object.fromEntries(names.map((name) => [name, struct[name]])) as Pick<S, Name>;
}

/** Sets fields of a struct. Unlike `Object.assign`, it does not compile with a name that the struct lacks. */
export function setFields<S extends Struct, Name extends keyof S>(struct: S, fields: Pick<S, Name>): void {
  Object.assign(struct, fields);
}

/** Points fields of a struct at tables or other structs. */
export function link<S extends Struct, Name extends keyof S>(struct: S, parts: Record<Name, { handle: Handle }>): void {
  for (const name in parts) Object.assign(struct, { [name]: parts[name].handle });
}

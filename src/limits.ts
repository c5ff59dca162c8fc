/** Past any of these but `inputs`, a call throws an `InputError` and the model stays as it was. */
export const LIMITS = Object.freeze({
  /** Classes in a model. */
  classes: 1000,
  /** Input names that a model scales and maps. Further names are hashed and learned linearly. */
  inputs: 16_384,
  /** Levels of nesting in a record. */
  depth: 32,
  /** Values in a record. */
  values: 65_536,
  /** Characters in all of a record's strings. */
  textLength: 1_000_000,
  /** Characters in a label, or in an input's name. */
  labelLength: 1024,
  /** An example's weight. */
  weight: 1_000_000,
});

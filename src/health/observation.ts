/** What an input held in one event. Where it held several things, the lowest stands for them. */
export const Kind = {
  Gap: 0,
  Date: 1,
  /** A number in an input whose numbers are Unix times. */
  UnixTime: 2,
  Number: 3,
  /** Text of four words or more. */
  Sentence: 4,
  Text: 5,
  Category: 6,
  /** A category value that the model had not learned when it came. */
  NewCategory: 7,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

/** One event, as an entry for each of its inputs. The lists are reused, and so may run on past `length`. */
export class Observation {
  length = 0;
  readonly inputs: string[] = [];
  readonly kinds: Kind[] = [];
  /** A number, or 24 bits of a string's hash. */
  readonly values: number[] = [];
}

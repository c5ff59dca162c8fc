/**
 * - `missing`: recent events lack it far more often than the learned ones did.
 * - `new`: recent events have it, and the learned ones did not.
 * - `changed-type`: it held numbers and now holds words, or the like.
 * - `shifted`: its numbers have another size, or its categories are others.
 * - `one-off`: its values hardly ever come twice, so nothing can be learned from them.
 */
export const INPUT_STATUSES = ['ok', 'missing', 'new', 'changed-type', 'shifted', 'one-off'] as const;
export type InputStatus = (typeof INPUT_STATUSES)[number];

/** How an input's recent values compare with those that the model learned from. */
export interface InputHealth {
  /** A nested input is named by its path, as in `user.country`. */
  input: string;
  status: InputStatus;
  /** The evidence in a few words, such as "in 0% of recent events, and 100% of those learned". Empty for `ok`. */
  detail: string;
}

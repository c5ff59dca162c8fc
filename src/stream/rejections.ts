const rejections = new WeakMap<object, number>();

/** How many events `classify` and `learnOnline` have rejected for this model, in this process. */
export function rejectedEvents(model: object): number {
  return rejections.get(model) ?? 0;
}

/** The count is kept beside the model because a bad event must leave the model itself untouched. */
export function countRejectedEvent(model: object): void {
  rejections.set(model, rejectedEvents(model) + 1);
}

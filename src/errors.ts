/** A record, label or weight that cannot be used. The model is as it was before the call. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** Bytes that are not a whole snapshot in a format that this release reads. */
export class SnapshotError extends Error {
  override readonly name: string = 'SnapshotError';
}

/** Picks one count in `stride`, by a hash, since a fixed step could fall in with a period of the stream. */
// @inline
export function isSampled(count: f64, stride: i32): bool {
  let bits = <u32>(<u64>count) * 0x9e3779b1;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6b;
  return (<u64>bits * <u64>stride) >> 32 === 0;
}

const sink = memory.data(4, 4);

/**
 * Reads the address at every `step` bytes of a list, since WebAssembly has no prefetch. The processor waits for these
 * cache misses together. It cannot in a loop that branches on what it reads, or stores at an address made from that.
 */
// @inline
export function prefetch(list: usize, end: usize, step: usize): void {
  let bits = 0;
  for (; list < end; list += step) bits ^= load<i32>(load<usize>(list));
  store<i32>(sink, bits);
}

// What `#host` is on Node. `web.ts` stands in for it everywhere else.
import { getHeapStatistics } from 'node:v8';

export { crc32 } from 'node:zlib';

export function heapLimit(): number {
  return getHeapStatistics().heap_size_limit;
}

import { splat } from './simd';
import { learnSparse, scoreSparse, Sparse } from './sparse';
import { Table } from './table';

/** A sparse head whose slots are the inputs from `from` on, a multiple of four. */
@unmanaged
export class Tail extends Sparse {
  inputs: Table;
  from: i32;
}

function scoreTail(tail: Tail, scores: Table): void {
  const inputs = tail.inputs.data + ((<usize>tail.from) << 2),
    slots = tail.list.values.data,
    values = (tail.values as Table).data;
  let count = 0;
  for (let first = 0, size = tail.weights.rows; first < size; first += 4) {
    for (let on = i32x4.bitmask(f32x4.ne(v128.load(inputs + 4 * first), splat(0))); on !== 0; on &= on - 1) {
      store<i32>(slots + 4 * count, first + ctz(on));
      store<f32>(values + 4 * count++, load<f32>(inputs + 4 * (first + ctz(on))));
    }
  }
  tail.list.count = count;
  scoreSparse(tail, scores);
}

export function bindTail(tail: Tail): void {
  tail.score = scoreTail.index;
  tail.learn = learnSparse.index;
}

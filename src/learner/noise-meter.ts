import type { Arena, Kernels } from '../kernels/arena.ts';
import { NoiseMeterStruct } from '../kernels/binary.ts';
import { statefulFields } from '../kernels/struct.ts';
import { Part } from '../snapshot/state.ts';
import type { Blend } from './blend.ts';

/** The rows of the kernel's per-class table. */
const ROWS = 4;

/** Reads the recent share of wrong labels off the rows of which the blend is surest. */
export class NoiseMeter extends Part {
  readonly struct: NoiseMeterStruct;
  protected readonly state;
  readonly #kernels: Kernels;
  readonly #blend: Blend;

  constructor(arena: Arena, blend: Blend) {
    super();
    const tables = { classes: arena.table(Float64Array, ROWS, 0), counts: arena.table(Float64Array, 0, 0) };
    this.#kernels = arena.kernels;
    this.#blend = blend;
    this.struct = arena.struct(NoiseMeterStruct, {
      ...tables,
    });
    this.state = { ...tables, latest: statefulFields(this.struct, 'rows', 'excess', 'variance', 'proven') };
  }

  resize(classes: number): void {
    this.state.classes.reshape(ROWS, classes);
    this.state.counts.reshape(classes, classes);
  }

  reset(): void {
    this.state.classes.clear();
    this.state.counts.clear();
    Object.assign(this.struct, { rows: 0, excess: 0, variance: 0, proven: 0 });
  }

  classRate(index: number): number {
    if (this.struct.rows === 0) return 0;
    return 1 - this.#kernels.flipRate(this.struct.handle, index, index, this.#blend.evenNoise);
  }

  overallRate(): number {
    let wrong = 0;
    let total = 0;
    for (let index = 0; index < this.state.counts.rows; index++) {
      wrong += this.#blend.share(index) * this.classRate(index);
      total += this.#blend.share(index);
    }
    return total > 0 ? wrong / total : 0;
  }
}

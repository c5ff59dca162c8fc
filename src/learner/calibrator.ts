import type { Arena, Table } from '../kernels/arena.ts';
import { CalibratorStruct } from '../kernels/binary.ts';
import { statefulFields } from '../kernels/struct.ts';
import { Part } from '../snapshot/state.ts';
import { SoftmaxFilter } from './softmax-filter.ts';

/** Recalibrates the blend on trusted labels alone. Without a fair sample of them, it is not in use. */
export class Calibrator extends Part {
  readonly struct: CalibratorStruct;
  readonly filter: SoftmaxFilter;
  protected readonly state;
  readonly #logits: Table;

  constructor(arena: Arena) {
    super();
    const tilt = arena.table(Float64Array, 2, 0);
    this.#logits = arena.floats(0, 4);
    this.filter = new SoftmaxFilter(arena, this.#logits, { looseness: 3e-4, normalises: false });
    this.struct = arena.struct(CalibratorStruct, { filter: this.filter.struct, tilt });
    this.state = {
      filter: this.filter,
      tilt,
      counts: statefulFields(this.struct, 'labels', 'usualConfidence', 'inUse'),
    };
    this.reset();
  }

  resize(classes: number, outputs: number): void {
    this.#logits.reshape(outputs, 4);
    this.filter.resize(classes);
    this.state.tilt.reshape(2, classes + 1);
  }

  reset(): void {
    this.filter.reset();
    this.filter.setPrior(0, { mean: 1, deviation: 0.5, low: 0.1, high: 20 });
    this.state.tilt.clear();
    Object.assign(this.struct, { labels: 0, inUse: false });
  }
}

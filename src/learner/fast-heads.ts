import type { Arena, Table } from '../kernels/arena.ts';
import { FastStruct } from '../kernels/binary.ts';
import { statefulFields } from '../kernels/struct.ts';
import { Part } from '../snapshot/state.ts';
import { resizeOutputs } from './batched-heads.ts';
import { SLOW_LANE } from './lanes.ts';

/**
 * Four heads with short memories, for streams whose neighbouring rows are alike: a leaking correction to a slow head,
 * a head that fits each row at once, and two averages of the latest labels.
 */
export class FastHeads extends Part {
  readonly struct: FastStruct;
  /** Two rows for each output: the correction, then the head of its own. */
  readonly weights: Table;
  protected readonly state;
  readonly #row: Table;
  readonly #own: Table;
  readonly #inputs: Table;

  constructor(arena: Arena, row: Table, inputs: Table, lane: number) {
    super();
    this.#row = row;
    this.#inputs = inputs;
    this.weights = arena.floats(0, 0);
    const tables = { weights: this.weights, recent: arena.floats(0, 4), lastInputs: arena.floats(1, 0) };
    this.#own = arena.floats(0, 4);
    this.struct = arena.struct(FastStruct, {
      row,
      inputs,
      lane,
      baseLane: SLOW_LANE,
      ...tables,
      own: this.#own,
    });
    this.state = {
      ...tables,
      counts: statefulFields(this.struct, 'usualGap', 'awake', 'steps', 'runs', 'runsVariance'),
    };
  }

  resize(outputs: number): void {
    const { weights, recent, lastInputs } = this.state;
    const known = recent.rows;
    resizeOutputs(weights, 2, outputs, this.#row.columns);
    resizeOutputs(recent, 1, outputs, 4);
    this.#own.reshape(outputs, 4);
    lastInputs.reshape(1, this.#inputs.columns);
    if (outputs <= Math.max(known, 2)) return;
    weights.set(2 * outputs - 1, 0, -1);
    recent.row(outputs - 1).fill(-1, 2);
  }

  /** The correction was to a slow head that has been replaced. */
  restart(): void {
    for (let index = 0; index < this.weights.rows; index += 2) this.weights.row(index).fill(0);
  }
}

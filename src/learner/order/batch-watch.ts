import * as v from 'valibot';
import type { Arena, Table } from '../../kernels/arena.ts';
import {
  BatchTuningStruct,
  BatchWatchStruct,
  LikenessRow,
  LikenessStruct,
  LikenessTuningStruct,
} from '../../kernels/binary.ts';
import { countOf } from '../../kernels/enums.ts';
import { fieldsOf, setFields } from '../../kernels/struct.ts';
import { loadRow, loadTable } from '../../snapshot/checks.ts';
import { amount, count, doubles, floatMatrix, real } from '../../snapshot/values.ts';
import type { Tuning } from '../tuning.ts';

const Sums = v.strictObject({
  total: amount,
  runClass: count,
  runEvidence: amount,
  lastLabel: count,
  streakEvidence: amount,
  mistakeEvidence: amount,
  pickedEvidence: real,
  switches: count,
  fairRows: count,
  usualMistakes: amount,
  usualUnsureness: amount,
  trustedShare: amount,
  trustedRun: count,
  turn: count,
});
const SUMS = v.keyof(Sums).options;

const Likeness = v.strictObject({ rows: floatMatrix, samples: count, spread: amount, gap: amount });

export const StoredWatch = v.strictObject({
  version: v.literal(1),
  ...Sums.entries,
  counts: doubles,
  likeness: Likeness,
});
export type StoredWatch = v.InferOutput<typeof StoredWatch>;

/** Watches the order in which labels come, for runs of one class and runs of mistakes. */
export class BatchWatch {
  readonly struct: BatchWatchStruct;
  readonly #counts: Table<Float64Array>;
  readonly #likeness: LikenessStruct;
  readonly #inputs: Table;
  readonly #rows: Table;

  constructor(arena: Arena, inputs: Table, tuning: Tuning) {
    this.#inputs = inputs;
    this.#rows = arena.floats(countOf(LikenessRow), 0);
    const constants = arena.constants(LikenessTuningStruct, tuning.likeness);
    this.#likeness = arena.struct(LikenessStruct, { tuning: constants, inputs, rows: this.#rows });
    this.#counts = arena.table(Float64Array, 1, 0);
    this.struct = arena.struct(BatchWatchStruct, {
      tuning: arena.constants(BatchTuningStruct, tuning.batches),
      likeness: this.#likeness,
      counts: this.#counts,
    });
  }

  resize(classes: number): void {
    this.#counts.reshape(1, classes);
    this.#rows.reshape(this.#rows.rows, this.#inputs.columns);
  }

  dropClass(index: number): void {
    this.struct.total = Math.max(0, this.struct.total - this.countOf(index));
    this.#counts.dropColumn(index);
    this.calm();
  }

  /** Whether the latest batches were runs of events, and not rows that were sorted or picked. */
  get areRuns(): boolean {
    return this.struct.areRuns;
  }

  /** A class's labels over a long time. */
  countOf(label: number): number {
    return this.#counts.values[label];
  }

  shareOf(label: number): number {
    return this.#counts.values[label] / this.struct.total;
  }

  /** Starts from the classes' examples of a model that has learned without this watch. */
  adopt(classExamples: Float64Array): void {
    this.#counts.row(0).set(classExamples);
    this.struct.total = classExamples.reduce((sum, examples) => sum + examples, 0);
  }

  /** Takes the latest labels for no batch. */
  calm(): void {
    setFields(this.struct, { runEvidence: 0, streakEvidence: 0, mistakeEvidence: 0, pickedEvidence: 0, switches: 0 });
  }

  reset(): void {
    this.#counts.clear();
    setFields(this.struct, { total: 0, fairRows: 0 });
    this.calm();
  }

  save(): StoredWatch {
    const likeness = { rows: this.#rows.save(), ...fieldsOf(this.#likeness, 'samples', 'spread', 'gap') };
    return { version: 1, ...fieldsOf(this.struct, ...SUMS), counts: this.#counts.row(0).slice(), likeness };
  }

  load({ version: _version, counts, likeness: { rows, ...distances }, ...sums }: StoredWatch): void {
    setFields(this.#likeness, distances);
    loadTable(this.#rows, rows);
    setFields(this.struct, sums);
    loadRow(this.#counts, 0, counts);
  }
}

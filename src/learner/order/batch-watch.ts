import * as v from 'valibot';
import type { Arena, Table } from '../../kernels/arena.ts';
import {
  BatchTuningStruct,
  BatchWatchStruct,
  LikenessRow,
  LikenessStruct,
  LikenessTuningStruct,
  WatchRow,
} from '../../kernels/binary.ts';
import { countOf } from '../../kernels/enums.ts';
import { fieldsOf, setFields } from '../../kernels/struct.ts';
import { loadRows, loadTable, saveRows } from '../../snapshot/checks.ts';
import { amount, count, doubles, floatMatrix, real } from '../../snapshot/values.ts';
import type { Tuning } from '../tuning.ts';

const Sums = v.strictObject({
  rows: count,
  total: amount,
  runClass: count,
  runEvidence: amount,
  lastLabel: count,
  streakEvidence: amount,
  mistakeEvidence: amount,
  pickedEvidence: real,
  switches: count,
  pickedSpell: count,
  fairRows: count,
  usualMistakes: amount,
  usualUnsureness: amount,
  trustedShare: amount,
  trustedRun: count,
  turn: count,
  areAlike: v.boolean(),
});
const CLASS_ROWS = { counts: WatchRow.Count, runs: WatchRow.Runs, runsAt: WatchRow.RunAt };
const SUMS = v.keyof(Sums).options;

const Likeness = v.strictObject({ rows: floatMatrix, samples: count, spread: amount, gap: amount });

export const StoredWatch = v.strictObject({
  version: v.literal(1),
  ...Sums.entries,
  classes: v.strictObject({ counts: doubles, runs: doubles, runsAt: doubles }),
  likeness: Likeness,
});
export type StoredWatch = v.InferOutput<typeof StoredWatch>;

/** Watches the order in which labels come, for runs of one class and runs of mistakes. */
export class BatchWatch {
  readonly struct: BatchWatchStruct;
  readonly #classes: Table<Float64Array>;
  readonly #likeness: LikenessStruct;
  readonly #manyRuns: number;
  readonly #inputs: Table;
  readonly #rows: Table;

  constructor(arena: Arena, inputs: Table, tuning: Tuning) {
    this.#inputs = inputs;
    this.#manyRuns = tuning.batches.manyRuns;
    this.#rows = arena.floats(countOf(LikenessRow), 0);
    const constants = arena.constants(LikenessTuningStruct, tuning.likeness);
    this.#likeness = arena.struct(LikenessStruct, { tuning: constants, inputs, rows: this.#rows });
    this.#classes = arena.table(Float64Array, countOf(WatchRow), 0);
    this.struct = arena.struct(BatchWatchStruct, {
      tuning: arena.constants(BatchTuningStruct, tuning.batches),
      likeness: this.#likeness,
      classes: this.#classes,
    });
  }

  resize(classes: number): void {
    this.#classes.reshape(this.#classes.rows, classes);
    this.#rows.reshape(this.#rows.rows, this.#inputs.columns);
  }

  dropClass(index: number): void {
    this.struct.total = Math.max(0, this.struct.total - this.countOf(index));
    this.#classes.dropColumn(index);
    this.calm();
  }

  /** A class's labels over a long time. */
  countOf(label: number): number {
    return this.#classes.get(WatchRow.Count, label);
  }

  shareOf(label: number): number {
    return this.countOf(label) / this.struct.total;
  }

  /** Starts from what a model has learned without this watch. */
  adopt(classExamples: Float64Array, leansOnRuns: boolean): void {
    this.#classes.row(WatchRow.Count).set(classExamples);
    this.#classes.row(WatchRow.Runs).fill(leansOnRuns ? 2 * this.#manyRuns : 0);
    this.struct.total = classExamples.reduce((sum, examples) => sum + examples, 0);
  }

  /** Takes the latest labels for no batch. */
  calm(): void {
    setFields(this.struct, { runEvidence: 0, streakEvidence: 0, mistakeEvidence: 0, pickedEvidence: 0, switches: 0 });
  }

  reset(): void {
    this.#classes.clear();
    setFields(this.struct, { rows: 0, total: 0, fairRows: 0 });
    this.calm();
  }

  save(): StoredWatch {
    const likeness = { rows: this.#rows.save(), ...fieldsOf(this.#likeness, 'samples', 'spread', 'gap') };
    return { version: 1, ...fieldsOf(this.struct, ...SUMS), classes: saveRows(this.#classes, CLASS_ROWS), likeness };
  }

  load({ version: _version, classes, likeness: { rows, ...distances }, ...sums }: StoredWatch): void {
    setFields(this.#likeness, distances);
    loadTable(this.#rows, rows);
    setFields(this.struct, sums);
    loadRows(this.#classes, CLASS_ROWS, classes);
  }
}

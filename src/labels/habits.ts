import * as v from 'valibot';
import type { Arena, Table } from '../kernels/arena.ts';
import { check, loadTable } from '../snapshot/checks.ts';
import { floatMatrix } from '../snapshot/values.ts';

export const StoredHabits = v.strictObject({ cells: floatMatrix, answers: floatMatrix, totals: floatMatrix });
export type StoredHabits = v.InferOutput<typeof StoredHabits>;

export interface HabitTuning {
  labelRate: number;
  confusionDeviations: number;
  confusedFrom: number;
  confusedTo: number;
}

/** Each source has a row of each: its labels, the class under watch, that class's excess among them, and its variance. */
const [MASS, RIVAL, EXCESS, VARIANCE, FIELDS] = [0, 1, 2, 3, 4];

/**
 * Finds a source that gives one class another's label. For each source and label it watches one rival class: whether
 * the model takes these rows for the rival more often than it does other sources' rows with that label.
 */
export class Habits {
  readonly #tuning: HabitTuning;
  /** A column for each label. */
  readonly #cells: Table;
  /** Over all sources, as far as they are trusted: for each label, the model's answers by class, and in all. */
  readonly #answers: Table;
  readonly #totals: Table;

  constructor(arena: Arena, tuning: HabitTuning) {
    this.#tuning = tuning;
    this.#cells = arena.floats(0, 0);
    this.#answers = arena.floats(0, 0);
    this.#totals = arena.floats(1, 0);
  }

  resize(sources: number, classes: number): void {
    const size = sources > 0 ? classes : 0;
    this.#cells.reshape(FIELDS * sources, size);
    this.#answers.reshape(size, size);
    this.#totals.reshape(1, size);
  }

  dropClass(index: number): void {
    if (this.#cells.rows === 0) return;
    for (const table of [this.#cells, this.#answers, this.#totals]) table.dropColumn(index);
    this.#answers.dropRow(index);
    for (let at = 0; at < this.#cells.rows; at += FIELDS) {
      const [rivals, excesses] = [this.#cells.row(at + RIVAL), this.#cells.row(at + EXCESS)];
      rivals.forEach((rival, label) => {
        if (rival === index) excesses[label] = 0;
        if (rival >= index) rivals[label] = Math.max(0, rival - 1);
      });
    }
  }

  clear(): void {
    for (const table of [this.#cells, this.#answers, this.#totals]) table.clear();
  }

  forget(source: number): void {
    for (let field = 0; field < FIELDS; field++) this.#cells.row(FIELDS * source + field).fill(0);
  }

  observe(source: number, label: number, favoured: number, trust: number): void {
    const { values, stride } = this.#cells;
    const keep = 1 - this.#tuning.labelRate;
    const at = FIELDS * source * stride + label;
    if (values[at + EXCESS * stride] === 0 && favoured !== label) values[at + RIVAL * stride] = favoured;
    // Sources that share a habit must not set the standard for it.
    const deviations = values[at + EXCESS * stride] / Math.sqrt(values[at + VARIANCE * stride] + 1);
    const rival = values[at + RIVAL * stride];
    const total = this.#totals.values[label];
    if (rival !== label && total > 0) {
      const usual = this.#answers.get(label, rival) / total;
      const excess = Math.max(0, keep * values[at + EXCESS * stride] + Number(favoured === rival) - usual);
      const variance = keep * keep * values[at + VARIANCE * stride] + usual * (1 - usual) + 1 / (total + 1);
      values[at + EXCESS * stride] = excess;
      values[at + VARIANCE * stride] = excess > 0 ? variance : 0;
    }
    values[at] = keep * values[at] + 1;
    this.#count(label, favoured, trust / (1 + deviations ** 4));
  }

  hasGiven(source: number, label: number): boolean {
    return this.#cells.get(FIELDS * source + MASS, label) > 0;
  }

  /** How far to believe the source when it gives this label. */
  trustOf(source: number, label: number): number {
    const { confusionDeviations, confusedFrom, confusedTo } = this.#tuning;
    const field = (name: number): number => this.#cells.get(FIELDS * source + name, label);
    const proven = (field(EXCESS) - confusionDeviations * Math.sqrt(field(VARIANCE) + 1)) / (field(MASS) + 1);
    return Math.min(1, Math.max(0, (confusedTo - proven) / (confusedTo - confusedFrom)));
  }

  /** Of the confusions for which the source is distrusted, that which covers the most labels. */
  worstOf(source: number): { truth: number; given: number; rate: number } | undefined {
    const row = (field: number): Float32Array => this.#cells.row(FIELDS * source + field);
    const excesses = row(EXCESS).map((excess, label) => (this.trustOf(source, label) < 0.5 ? excess : 0));
    const given = excesses.indexOf(Math.max(...excesses));
    if (!(excesses[given] > 0)) return undefined;
    return { truth: row(RIVAL)[given], given, rate: excesses[given] / row(MASS)[given] };
  }

  save(): StoredHabits {
    return { cells: this.#cells.save(), answers: this.#answers.save(), totals: this.#totals.save() };
  }

  load({ cells, answers, totals }: StoredHabits): void {
    loadTable(this.#cells, cells);
    loadTable(this.#answers, answers);
    loadTable(this.#totals, totals);
    const isClass = (rival: number): boolean => Number.isInteger(rival) && rival >= 0 && rival < cells.columns;
    for (let at = RIVAL; at < cells.rows; at += FIELDS)
      check(this.#cells.row(at).every(isClass), 'a rival is no class');
  }

  #count(label: number, favoured: number, trust: number): void {
    const totals = this.#totals.values;
    this.#answers.set(label, favoured, this.#answers.get(label, favoured) + trust);
    totals[label] += trust;
    if (totals[label] * this.#tuning.labelRate < 1) return;
    const answers = this.#answers.row(label);
    for (let i = 0; i < answers.length; i++) answers[i] *= 0.8;
    totals[label] *= 0.8;
  }
}

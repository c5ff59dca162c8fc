import * as v from 'valibot';
import type { Arena, Table } from '../kernels/arena.ts';
import { loadTable } from '../snapshot/checks.ts';
import { amount, count, doubleMatrix, real } from '../snapshot/values.ts';
import type { AuditStats, Interval } from '../types.ts';

const Sums = v.strictObject({
  labels: count,
  /** The audits that the noise rate rests on, and the wrong labels among them. Both fade. */
  mass: amount,
  wrong: amount,
  /**
   * Running means: the share of right answers, and the accuracy against given labels plus what checking them changed.
   * Then the sum of their squared weights.
   */
  right: real,
  implied: real,
  squaredWeights: amount,
});
type Sums = v.InferOutput<typeof Sums>;

export const StoredAudits = v.strictObject({ version: v.literal(1), ...Sums.entries, counts: doubleMatrix });
export type StoredAudits = v.InferOutput<typeof StoredAudits>;

/** Standard deviations either side that hold 95%. */
const Z = 1.96;

export interface AuditTuning {
  least: number;
  memory: number;
  priorAudits: number;
  priorNoise: number;
  accuracyShare: number;
}

export interface Audit {
  /** Classes. A given label that has no class is -1. */
  truth: number;
  given: number;
  predicted: number;
  /** The recent accuracy against the given labels, if the model may have learned this row before it answered. */
  observed: number | undefined;
}

/** Wilson's interval, which keeps its promise near 0 and 1. */
function interval(estimate: number, size: number): Interval {
  const pull = Z ** 2 / size;
  const centre = (estimate + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * estimate * (1 - estimate) + pull ** 2 / 4) / (1 + pull);
  return { estimate, low: Math.max(0, centre - half), high: Math.min(1, centre + half) };
}

/** What randomly checked labels show of the given ones, and of the model. */
export class Audits {
  /** For each true class, its chance of each label. It has no rows until there are enough audits. */
  readonly rates: Table;
  readonly #counts: Table<Float64Array>;
  readonly #tuning: AuditTuning;
  #sums: Sums = { labels: 0, mass: 0, wrong: 0, right: 0, implied: 0, squaredWeights: 0 };

  constructor(arena: Arena, tuning: AuditTuning) {
    this.rates = arena.floats(0, 0);
    this.#counts = arena.table(Float64Array, 0, 0);
    this.#tuning = tuning;
  }

  add({ truth, given, predicted, observed }: Audit, classes: number): void {
    const { memory, least, accuracyShare } = this.#tuning;
    const sums = this.#sums;
    const keep = sums.mass < memory ? 1 : 1 - 1 / memory;
    sums.labels++;
    sums.mass = keep * sums.mass + 1;
    sums.wrong = keep * sums.wrong + Number(given !== truth);
    const isRight = Number(predicted === truth);
    const implied = isRight + (observed === undefined ? 0 : observed - Number(predicted === given));
    const rate = Math.max(1 / Math.min(sums.labels, Math.max(least, accuracyShare * sums.labels)), 1 / memory);
    sums.right += rate * (isRight - sums.right);
    sums.implied += rate * (implied - sums.implied);
    sums.squaredWeights = (1 - rate) ** 2 * sums.squaredWeights + rate ** 2;

    const isFirst = this.rates.rows === 0;
    if (this.#counts.rows !== classes) this.resize(classes);
    const row = this.#counts.row(truth);
    if (row.reduce((sum, own) => sum + own, 0) > memory) row.set(row.map((own) => own * keep));
    if (given >= 0) row[given]++;
    if (isFirst) this.#tabulate();
    else this.#tabulateRow(truth);
  }

  resize(classes: number): void {
    if (this.#sums.labels === 0) return;
    this.#counts.reshape(classes, classes);
    this.#tabulate();
  }

  dropClass(index: number): void {
    if (this.#sums.labels === 0) return;
    this.#counts.dropRow(index);
    this.#counts.dropColumn(index);
  }

  /** The share of a class's members that were given another label, once there are enough audits. */
  classRate(index: number): number | undefined {
    return this.rates.rows > 0 ? 1 - this.rates.get(index, index) : undefined;
  }

  stats(): AuditStats | null {
    const { labels, mass, wrong, right, implied, squaredWeights } = this.#sums;
    if (labels < this.#tuning.least) return null;
    // A model that has already learned the audited rows gets more of them right than it would of new ones.
    const accuracy = Math.max(0, Math.min(1, right, implied));
    return { labels, noiseRate: interval(wrong / mass, mass), accuracy: interval(accuracy, 1 / squaredWeights) };
  }

  save(): StoredAudits {
    return { version: 1, ...this.#sums, counts: this.#counts.save() };
  }

  load({ version: _version, counts, ...sums }: StoredAudits, classes: number): void {
    this.#sums = sums;
    this.resize(classes);
    loadTable(this.#counts, counts);
    this.#tabulate();
  }

  #tabulate(): void {
    if (this.#sums.labels < this.#tuning.least) return;
    this.rates.reshape(this.#counts.rows, this.#counts.rows);
    for (let truth = 0; truth < this.rates.rows; truth++) this.#tabulateRow(truth);
  }

  #tabulateRow(truth: number): void {
    const { priorAudits, priorNoise } = this.#tuning;
    const row = this.#counts.row(truth);
    const total = row.reduce((sum, own) => sum + own, priorAudits);
    row.forEach((own, label) => {
      const prior = priorNoise / row.length + (label === truth ? 1 - priorNoise : 0);
      this.rates.set(truth, label, (own + priorAudits * prior) / total);
    });
  }
}

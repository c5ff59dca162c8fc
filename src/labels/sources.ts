import * as v from 'valibot';
import type { Arena, Table } from '../kernels/arena.ts';
import { check, loadTable } from '../snapshot/checks.ts';
import { amount, count, doubleMatrix, real } from '../snapshot/values.ts';
import type { Label, SourceStats } from '../types.ts';
import { Habits, type HabitTuning, StoredHabits } from './habits.ts';

const MOST_SOURCES = 256;
export const LONGEST_SOURCE = 200;
/** Stands for the labels that name no source, once others do. */
export const UNNAMED = '';

const Source = v.strictObject({
  name: v.pipe(v.string(), v.maxLength(LONGEST_SOURCE)),
  labels: count,
  lastAt: count,
  /** Fading sums over its labels: their number, and each one's chance of being right by luck. */
  mass: amount,
  luck: amount,
  /** How much likelier than their class's share the model found them, the same for the usual source, and the variance. */
  found: real,
  expected: amount,
  variance: amount,
  audits: amount,
  auditedWrong: amount,
});
type Source = v.InferOutput<typeof Source>;

export const StoredSources = v.strictObject({
  version: v.literal(1),
  labels: count,
  sources: v.pipe(v.array(Source), v.maxLength(MOST_SOURCES)),
  usual: doubleMatrix,
  habits: StoredHabits,
});
export type StoredSources = v.InferOutput<typeof StoredSources>;

export interface SourceTuning extends HabitTuning {
  sourceRate: number;
  usualRate: number;
  priorDeviation: number;
  deviations: number;
  trustFrom: number;
  trustTo: number;
  leastTrust: number;
  priorAudits: number;
}

/** The model's answer to a row, made before it learned the label. */
export interface Opinion {
  label: number;
  likeliest: number;
  /** The label's probability, and its class's mean probability. */
  probability: number;
  share: number;
}

/** The rows of the table of what trusted sources' labels usually get: fading sums of the probability, and of the weight. */
const [LIFT, WEIGHT] = [0, 1];
const NO_EVIDENCE = { mass: 0, luck: 0, found: 0, expected: 0, variance: 0 };

/**
 * Learns how far each source of labels can be believed. As Dawid and Skene (1979) do, it judges each against the rest,
 * for which the model stands. It asks how well a source's labels fit the inputs given the label, so a source that only
 * ever reports one class, such as chargebacks, loses nothing by that.
 */
export class Sources {
  readonly #tuning: SourceTuning;
  readonly #sources: Source[] = [];
  readonly #indices = new Map<string, number>();
  readonly #usual: Table<Float64Array>;
  readonly #habits: Habits;
  #labels = 0;

  constructor(arena: Arena, tuning: SourceTuning) {
    this.#tuning = tuning;
    this.#usual = arena.table(Float64Array, 2, 0);
    this.#habits = new Habits(arena, tuning);
  }

  get inUse(): boolean {
    return this.#sources.length > 0;
  }

  resize(classes: number): void {
    this.#usual.reshape(2, classes);
    this.#habits.resize(this.#sources.length, classes);
  }

  dropClass(index: number): void {
    this.#usual.dropColumn(index);
    this.#habits.dropClass(index);
  }

  /** How far to believe this label, from 0 to 1, by the source's earlier ones. It then counts towards later ones. */
  weigh(name: string, { label, likeliest, probability, share }: Opinion): number {
    const { sourceRate, usualRate, leastTrust } = this.#tuning;
    const index = this.#indices.get(name) ?? this.#add(name);
    const source = this.#sources[index];
    const trust = Math.max(leastTrust, this.#trustOf(source) * this.#habits.trustOf(index, label));
    const usual = this.#usual;
    const [lift, weight] = [probability - share, usual.get(WEIGHT, label)];
    const expected = weight > 0 ? usual.get(LIFT, label) / weight : lift;
    const keep = 1 - sourceRate;
    source.labels++;
    source.lastAt = ++this.#labels;
    source.mass = keep * source.mass + 1;
    source.luck = keep * source.luck + share;
    source.found = keep * source.found + lift;
    source.expected = keep * source.expected + Math.max(0, expected);
    source.variance = keep * keep * source.variance + (lift - expected) ** 2;
    usual.set(LIFT, label, (1 - usualRate) * usual.get(LIFT, label) + trust * lift);
    usual.set(WEIGHT, label, (1 - usualRate) * weight + trust);
    this.#habits.observe(index, label, likeliest, trust);
    return trust;
  }

  /** A checker who gives no labels of their own is no source. */
  audit(name: string, wasWrong: boolean): void {
    const source = this.#sources[this.#indices.get(name) ?? -1];
    if (!source) return;
    const keep = 1 - this.#tuning.sourceRate;
    source.audits = keep * source.audits + 1;
    source.auditedWrong = keep * source.auditedWrong + Number(wasWrong);
  }

  /** The model that they were judged against is gone. */
  onDrift(): void {
    for (const source of this.#sources) Object.assign(source, NO_EVIDENCE);
    this.#usual.clear();
    this.#habits.clear();
  }

  /** `noiseRate` is that of all labels, which the sources share out by their worth. */
  stats(noiseRate: number, labels: readonly Label[]): SourceStats[] {
    const { priorAudits, trustTo } = this.#tuning;
    const sum = (of: (source: Source) => number): number => this.#sources.reduce((all, own) => all + of(own), 0);
    const recentShare = ({ labels: given }: Source): number => given / this.#labels;
    const usualLuck = sum((source) => (recentShare(source) * source.luck) / (source.mass || 1));
    const usualWorth = sum((source) => recentShare(source) * this.#worthOf(source).mean);
    const skill = Math.max(0, 1 - noiseRate - usualLuck) / Math.max(usualWorth, 0.1);
    const all = this.#sources.map((source, index) => {
      const { mean, deviation } = this.#worthOf(source);
      const right = Math.min(1, Math.max(0, (source.mass > 0 ? source.luck / source.mass : usualLuck) + skill * mean));
      const habit = this.#habits.worstOf(index);
      return {
        source: source.name,
        labels: source.labels,
        noiseRate: (source.auditedWrong + priorAudits * (1 - right)) / (source.audits + priorAudits),
        isBad: (this.#trustOf(source) < 0.5 && mean + 2 * deviation < trustTo) || habit !== undefined,
        confusion: habit ? { truth: labels[habit.truth], given: labels[habit.given], rate: habit.rate } : null,
      };
    });
    return all.filter(({ source }) => source !== UNNAMED).sort((a, b) => b.labels - a.labels);
  }

  save(): StoredSources {
    const parts = { usual: this.#usual.save(), habits: this.#habits.save() };
    return { version: 1, labels: this.#labels, sources: this.#sources, ...parts };
  }

  load({ labels, sources, usual, habits }: StoredSources): void {
    this.#labels = labels;
    for (const source of sources) this.#indices.set(source.name, this.#sources.push(source) - 1);
    check(this.#indices.size === sources.length, 'a name comes twice');
    this.resize(this.#usual.columns);
    loadTable(this.#usual, usual);
    this.#habits.load(habits);
  }

  /** 1 for labels as telling as the usual trusted ones, and 0 for labels drawn at random. */
  #worthOf({ found, expected, variance }: Source): { mean: number; deviation: number } {
    const [prior, perLift] = [this.#tuning.priorDeviation ** -2, expected / (variance + 0.01)];
    const precision = prior + perLift * expected;
    return { mean: (prior + perLift * found) / precision, deviation: precision ** -0.5 };
  }

  #trustOf(source: Source): number {
    const { deviations, trustFrom, trustTo } = this.#tuning;
    const { mean, deviation } = this.#worthOf(source);
    return Math.min(1, Math.max(0, (mean + deviations * deviation - trustFrom) / (trustTo - trustFrom)));
  }

  /** When the table is full, the source with the fewest labels for its time of silence makes room. */
  #add(name: string): number {
    const sources = this.#sources;
    let index = sources.length;
    if (index === MOST_SOURCES) {
      const claims = sources.map(({ labels, lastAt }) => labels / (this.#labels - lastAt + MOST_SOURCES));
      index = claims.indexOf(Math.min(...claims));
      this.#indices.delete(sources[index].name);
      this.#habits.forget(index);
    }
    sources[index] = { name, labels: 0, lastAt: 0, ...NO_EVIDENCE, audits: 0, auditedWrong: 0 };
    this.#indices.set(name, index);
    this.resize(this.#usual.columns);
    return index;
  }
}

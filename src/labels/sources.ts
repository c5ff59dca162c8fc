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
  /** Its labels among the latest of all sources, as of its last one. */
  volume: amount,
  /** How many labels it had then given in a row, and when it was last blamed for what looked like a drift, or 0. */
  run: count,
  blamedAt: count,
  /** So many of its first labels are believed and not judged, since the model may have yet to learn what they teach. */
  grace: amount,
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
  /** Running means over all labels: their source's worth up to 1, and their chance of being right by luck for the rest. */
  recent: v.strictObject({ worth: real, luck: real }),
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
  leastLift: number;
  badBelow: number;
  graceShare: number;
  longestGrace: number;
  priorAudits: number;
  volumeMemory: number;
  leastBelieved: number;
  loneRun: number;
}

/** The model's answer to a row, made before it learned the label. */
export interface Opinion {
  probability(label: number): number;
  /** A class's recent mean probability. */
  share(label: number): number;
}

/**
 * The rows of a table with a column for each class. A lift is a probability less its class's share, and the favoured
 * class has the greatest. The first two are fading sums over trusted labels of the class: their own lift, and the favoured
 * class's. The third is the class's mean lift where it is favoured.
 */
const [OWN_LIFT, TOP_LIFT, FAVOURED_LIFT, USUAL_ROWS] = [0, 1, 2, 3];
const PROVEN_BAD = { found: 0, expected: 100, variance: 25, grace: 0 };
const POLL_EVERY = 8;
const NO_EVIDENCE = { found: 0, expected: 0, variance: 0 };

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
  #recent: StoredSources['recent'] = { worth: 1, luck: 0 };

  constructor(arena: Arena, tuning: SourceTuning) {
    this.#tuning = tuning;
    this.#usual = arena.table(Float64Array, USUAL_ROWS, 0);
    this.#habits = new Habits(arena, tuning);
  }

  get inUse(): boolean {
    return this.#sources.length > 0;
  }

  resize(classes: number): void {
    this.#usual.reshape(USUAL_ROWS, classes);
    this.#habits.resize(this.#sources.length, classes);
  }

  dropClass(index: number): void {
    this.#usual.dropColumn(index);
    this.#habits.dropClass(index);
  }

  /** How far to believe this label, from 0 to 1, by the source's earlier ones. The model has learned so many `examples`. */
  weigh(name: string, label: number, opinion: Opinion, examples: number): number {
    const { sourceRate, leastTrust } = this.#tuning;
    const index = this.#indices.get(name) ?? this.#add(name, examples);
    const source = this.#sources[index];
    let trust = Math.max(leastTrust, this.#trustOf(index, label));
    if (
      trust <= 0.5 &&
      source.labels % POLL_EVERY === 0 &&
      (this.#seconds(source) || this.#areMostDisbelieved(label))
    ) {
      this.onDrift();
      trust = 1;
    }
    const worth = trust > 0.5 ? 1 : Math.min(1, this.#worthOf(source).mean);
    source.labels++;
    source.volume = this.#volumeOf(source) + 1;
    source.run = source.lastAt === this.#labels ? source.run + 1 : 1;
    source.lastAt = ++this.#labels;
    source.mass = (1 - sourceRate) * source.mass + 1;
    source.luck = (1 - sourceRate) * source.luck + opinion.share(label);
    this.#recent.worth += sourceRate * (worth - this.#recent.worth);
    this.#recent.luck += sourceRate * ((1 - worth) * opinion.share(label) - this.#recent.luck);
    this.#judge(index, label, opinion, trust);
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

  /**
   * What looks like a drift may be one small source's batch. If so, and no other has lately said the same, that source is
   * distrusted and this returns true.
   */
  blameForDrift(): boolean {
    const { loneRun, leastBelieved } = this.#tuning;
    const latest = this.#sources.find(({ lastAt }) => lastAt === this.#labels);
    if (!latest || latest.run < loneRun) return false;
    const all = this.#sources.reduce((sum, source) => sum + this.#volumeOf(source), 0);
    if (this.#seconds(latest) || latest.volume > leastBelieved * all) return false;
    Object.assign(latest, PROVEN_BAD, { blamedAt: this.#labels });
    return true;
  }

  /** The model that they were judged against is gone, or wrong. */
  onDrift(): void {
    for (const source of this.#sources) {
      // Should the drift be false, the good sources must be heard for long enough to undo it.
      if (this.#worthOf(source).mean > this.#tuning.badBelow) source.grace = source.labels + this.#tuning.longestGrace;
      Object.assign(source, NO_EVIDENCE);
    }
    this.#usual.clear();
    this.#habits.clear();
  }

  /** The recent share of wrong labels, given that among the labels which are believed. */
  overallRate(believedRate: number): number {
    const { worth, luck } = this.#recent;
    return Math.max(believedRate, 1 - worth * (1 - believedRate) - luck);
  }

  /** `noiseRate` is that of all recent labels. A source is right by luck alone so far as it falls short of the usual worth. */
  stats(noiseRate: number, labels: readonly Label[]): SourceStats[] {
    const { priorAudits, badBelow } = this.#tuning;
    const usualRight = Math.min(1, (1 - noiseRate - this.#recent.luck) / Math.max(0.1, this.#recent.worth));
    const all = this.#sources.map((source, index) => {
      const { mean, deviation } = this.#worthOf(source);
      const short = Math.max(0, mean * usualRight + ((1 - mean) * source.luck) / source.mass);
      // Above the usual worth, the rate falls towards zero and never reaches it.
      const right = mean < 1 ? short : 1 - (1 - usualRight) / mean ** 2;
      const habit = this.#habits.worstOf(index);
      return {
        source: source.name,
        labels: source.labels,
        noiseRate: (source.auditedWrong + priorAudits * (1 - right)) / (source.audits + priorAudits),
        isBad: mean + 2 * deviation < badBelow || habit !== undefined,
        confusion: habit ? { truth: labels[habit.truth], given: labels[habit.given], rate: habit.rate } : null,
      };
    });
    return all.filter(({ source }) => source !== UNNAMED).sort((a, b) => b.labels - a.labels);
  }

  save(): StoredSources {
    const parts = { usual: this.#usual.save(), habits: this.#habits.save() };
    return { version: 1, labels: this.#labels, recent: this.#recent, sources: this.#sources, ...parts };
  }

  load({ labels, recent, sources, usual, habits }: StoredSources): void {
    this.#recent = recent;
    this.#labels = labels;
    for (const source of sources) this.#indices.set(source.name, this.#sources.push(source) - 1);
    check(this.#indices.size === sources.length, 'a name comes twice');
    this.resize(this.#usual.columns);
    loadTable(this.#usual, usual);
    this.#habits.load(habits);
  }

  #judge(index: number, label: number, opinion: Opinion, trust: number): void {
    const { sourceRate, usualRate, leastLift } = this.#tuning;
    const [source, usual] = [this.#sources[index], this.#usual];
    const liftOf = (own: number): number => opinion.probability(own) - opinion.share(own);
    let favoured = 0;
    for (let own = 1; own < usual.columns; own++) if (liftOf(own) > liftOf(favoured)) favoured = own;
    const [lift, topLift, usualLift] = [liftOf(label), liftOf(favoured), usual.get(FAVOURED_LIFT, favoured)];
    usual.set(FAVOURED_LIFT, favoured, usualLift + usualRate * (topLift - usualLift));
    // Rows that the model knows little about are no evidence, or a source with a field of its own would look bad.
    if (topLift <= leastLift * usualLift || source.labels <= source.grace) return;

    const [ownSum, topSum] = [usual.get(OWN_LIFT, label), usual.get(TOP_LIFT, label)];
    const expected = topSum > 0 ? (topLift * ownSum) / topSum : 0;
    const keep = 1 - sourceRate;
    source.found = keep * source.found + lift;
    source.expected = keep * source.expected + Math.max(0, expected);
    source.variance = keep * keep * source.variance + (lift - expected) ** 2;
    usual.set(OWN_LIFT, label, (1 - usualRate) * ownSum + trust * lift);
    usual.set(TOP_LIFT, label, (1 - usualRate) * topSum + trust * topLift);
    this.#habits.observe(index, label, favoured, trust);
  }

  /** 1 for labels as telling as the usual trusted ones, and 0 for labels drawn at random. */
  #worthOf({ found, expected, variance }: Source): { mean: number; deviation: number } {
    const [prior, perLift] = [this.#tuning.priorDeviation ** -2, expected / (variance + 0.01)];
    const precision = prior + perLift * expected;
    return { mean: (prior + perLift * found) / precision, deviation: precision ** -0.5 };
  }

  #trustOf(index: number, label: number): number {
    const { deviations, trustFrom, trustTo } = this.#tuning;
    const { mean, deviation } = this.#worthOf(this.#sources[index]);
    const overall = Math.min(1, Math.max(0, (mean + deviations * deviation - trustFrom) / (trustTo - trustFrom)));
    return overall * this.#habits.trustOf(index, label);
  }

  #volumeOf({ volume, lastAt }: Source): number {
    return volume * Math.exp((lastAt - this.#labels) / this.#tuning.volumeMemory);
  }

  /** Whether this source, which disagrees with the model, gives a batch soon after another was blamed for one. */
  #seconds(source: Source): boolean {
    const { loneRun, volumeMemory } = this.#tuning;
    const since = Math.max(0, this.#labels - volumeMemory);
    return source.run >= loneRun && this.#sources.some((other) => other !== source && other.blamedAt > since);
  }

  /** When nearly all who give a label disagree with the model, it is the model that is wrong, as after a drift. */
  #areMostDisbelieved(label: number): boolean {
    let [all, believed] = [0, 0];
    this.#sources.forEach((source, index) => {
      const volume = this.#habits.hasGiven(index, label) ? this.#volumeOf(source) : 0;
      all += volume;
      if (this.#trustOf(index, label) > 0.5) believed += volume;
    });
    return believed < this.#tuning.leastBelieved * all;
  }

  /** When the table is full, the source with the fewest labels for its time of silence makes room. */
  #add(name: string, examples: number): number {
    const grace = Math.min(this.#tuning.longestGrace, this.#tuning.graceShare * examples);
    const sources = this.#sources;
    let index = sources.length;
    if (index === MOST_SOURCES) {
      const claims = sources.map(({ labels, lastAt }) => labels / (this.#labels - lastAt + MOST_SOURCES));
      index = claims.indexOf(Math.min(...claims));
      this.#indices.delete(sources[index].name);
      this.#habits.forget(index);
    }
    sources[index] = {
      name,
      labels: 0,
      lastAt: 0,
      volume: 0,
      run: 0,
      blamedAt: 0,
      grace,
      mass: 0,
      luck: 0,
      ...NO_EVIDENCE,
      audits: 0,
      auditedWrong: 0,
    };
    this.#indices.set(name, index);
    this.resize(this.#usual.columns);
    return index;
  }
}

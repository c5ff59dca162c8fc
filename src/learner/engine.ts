import { Encoder } from '../features/encoder.ts';
import { FeatureMap, LENGTH_GAIN } from '../features/feature-map.ts';
import { Arena, type Kernels, type Table } from '../kernels/arena.ts';
import { LabelTuningStruct, LessonStruct, ModelStruct, NO_CLASS, RowEvent } from '../kernels/binary.ts';
import { stepwise } from '../kernels/steps.ts';
import { link } from '../kernels/struct.ts';
import { Admission } from '../labels/admission.ts';
import { Audits } from '../labels/audits.ts';
import { Classes } from '../labels/classes.ts';
import { DecisionRule } from '../labels/decision.ts';
import { Sources } from '../labels/sources.ts';
import type { ResolvedOptions } from '../options/classifier.ts';
import { LOSSES } from '../options/losses.ts';
import type { DriftEvent } from '../types.ts';
import { Calibrator } from './calibrator.ts';
import type { Concept } from './concept.ts';
import { Concepts } from './concepts.ts';
import { DriftDetector } from './drift-detector.ts';
import { tabulateRates } from './flip-rates.ts';
import type { Head } from './heads/head.ts';
import type { Teach } from './order/mixer.ts';
import type { PackedExample } from './order/row-pool.ts';
import type { SoftmaxFilter } from './softmax-filter.ts';
import { Totals } from './totals.ts';
import { TUNING, type Tuning } from './tuning.ts';

/**
 * Puts a model's parts together and runs them on the record that the encoder last read. The kernels do the work of each
 * row; this class does what is rarer. It trusts its caller to have checked the input.
 */
export class Engine {
  readonly arena: Arena;
  readonly options: ResolvedOptions;
  readonly struct: ModelStruct;
  /** The label in hand. */
  readonly lesson: LessonStruct;
  readonly encoder: Encoder;
  readonly map: FeatureMap;
  readonly concepts: Concepts;
  readonly calibrator: Calibrator;
  readonly detector: DriftDetector;
  readonly admission: Admission;
  readonly sources: Sources;
  readonly audits: Audits;
  /** Holds the last prediction. */
  readonly decision: DecisionRule;
  readonly classes = new Classes();
  readonly classExamples: Table<Float64Array>;
  readonly keepChances: Table<Float64Array>;
  readonly totals: Totals;
  /** Drifts that nobody has been told of yet. */
  readonly newDrifts: DriftEvent[] = [];
  readonly #kernels: Kernels;
  readonly #statedRates: Table;
  readonly #truths: Table;

  constructor(options: ResolvedOptions, tuning: Tuning = TUNING, arena: Arena = new Arena()) {
    this.arena = arena;
    this.#kernels = arena.kernels;
    const { a, epsilon, oneSided } = options;
    const isPlain = options.heads === 'plain';
    this.options = options;
    this.struct = arena.struct(ModelStruct, { correctsFlips: options.flipRates !== undefined });
    this.encoder = new Encoder(arena, options);
    this.map = new FeatureMap(arena, this.encoder, options);
    this.map.struct.lengthGain = isPlain ? 0 : LENGTH_GAIN;
    const context = { arena, options, tuning, classes: this.classes, encoder: this.encoder, map: this.map };
    this.concepts = new Concepts(context, this.struct);
    this.calibrator = new Calibrator(context);
    this.detector = new DriftDetector(arena, tuning.drift);
    this.admission = new Admission(tuning.admission);
    this.sources = new Sources(arena, tuning.sources);
    this.audits = new Audits(arena, tuning.audits);
    this.decision = new DecisionRule(arena, options);
    this.totals = new Totals(arena);
    this.classExamples = arena.table(Float64Array, 1, 0);
    this.keepChances = arena.table(Float64Array, 1, 0);
    this.#truths = arena.floats(1, 0);
    this.#statedRates = arena.floats(0, 0);
    const loss = LOSSES.indexOf(options.loss);
    this.lesson = arena.struct(LessonStruct, { loss, a, epsilon, oneSided, truths: this.#truths });
    link(this.struct, {
      tuning: arena.constants(LabelTuningStruct, tuning.labels),
      scaling: this.encoder.scaler.struct,
      mapping: this.map.struct,
      calibrator: this.calibrator.struct,
      statedRates: this.#statedRates,
      auditedRates: this.audits.rates,
      keepChances: this.keepChances,
      decision: this.decision.struct,
      tally: this.totals.struct,
      lesson: this.lesson,
      classExamples: this.classExamples,
    });
    if (!isPlain) link(this.struct, { detector: this.detector.struct });
    stepwise(() => this.resize());
  }

  get concept(): Concept {
    return this.concepts.current;
  }

  /** The filter that has the last word on logits. */
  get answer(): SoftmaxFilter {
    return this.calibrator.struct.inUse ? this.calibrator.filter : this.concept.blended;
  }

  /** Of every concept, and of the calibrator. */
  get allHeads(): Head[] {
    return [...this.concepts.all.flatMap(({ heads }) => heads.all), ...(this.calibrator.heads?.all ?? [])];
  }

  /** Predicts without counting the answer. */
  peek(): void {
    this.#kernels.predictRow(this.struct.handle);
  }

  predict(): void {
    this.#kernels.runRow(this.struct.handle, NO_CLASS, 0, false, false, false);
  }

  /** Does what the kernels have left for the host after a label. The record in hand may then be another. */
  handleEvents(events: number): void {
    const { concepts, concept } = this;
    if (events & (RowEvent.Keep | RowEvent.Turn)) {
      const { label } = this.lesson;
      const { turn } = concept.watch.struct;
      if (events & RowEvent.Keep) this.keepChances.values[label] = concept.mixer.keep(label, this.#pack());
      if (events & RowEvent.Turn && concepts.follow(turn, label) && this.struct.detector) events |= RowEvent.Drift;
      this.#serveHeads(events);
      if (events & RowEvent.Turn && concept === this.concept)
        concept.mixer.follow(turn, label, this.#pack, this.#teach);
    } else this.#serveHeads(events);
    this.struct.callsHost = this.#wantsEveryLabel;
  }

  /** Fits every part to the classes, inputs and tokens. */
  resize(): void {
    const { size, labels } = this.classes;
    for (const part of [...this.concepts.all, this.calibrator]) part.resize();
    this.seat();
    if (size > 0 && size === this.#truths.columns) return;
    const known = this.keepChances.columns;
    for (const part of [this.totals, this.sources, this.audits]) part.resize(size);
    for (const table of [this.classExamples, this.keepChances, this.#truths]) table.reshape(1, size);
    this.keepChances.row(0).fill(1, known);
    this.decision.setClasses(labels);
    const { flipRates } = this.options;
    if (typeof flipRates === 'object') tabulateRates(this.#statedRates, flipRates, labels);
  }

  /** Forgets a class. The later ones move up. */
  retire(index: number): void {
    const leaving = { index, of: this.classes.size };
    for (const part of [...this.concepts.all, this.calibrator]) part.dropClass(leaving);
    for (const part of [this.totals, this.sources, this.audits]) part.dropClass(index);
    for (const table of [this.classExamples, this.keepChances]) table.dropColumn(index);
    this.classes.remove(index);
    this.resize();
  }

  /** Points the row cycle at the current concept and its active heads. */
  seat(): void {
    this.concept.seatIn(this.struct);
    this.encoder.grams.isWanted = this.allHeads.some(({ readsGrams, struct }) => readsGrams && !struct.asleep);
    this.struct.callsHost = this.#wantsEveryLabel;
  }

  get #wantsEveryLabel(): boolean {
    const { current, trialRows, changedRows } = this.concepts;
    return current.mixer.waiting + trialRows + changedRows > 0;
  }

  readonly #pack = (): PackedExample => {
    const { givenWeight: weight, trusted } = this.lesson;
    return { row: this.encoder.pack(), weight, trusted };
  };

  readonly #teach: Teach = (label, { row, weight, trusted }, isFair, isFresh) => {
    this.encoder.unpack(row);
    const events = this.#kernels.rehearseRow(this.struct.handle, label, weight, trusted, isFair, isFresh);
    // A drift waits for a label that has just come, since the mixer is in the middle of its work.
    if (events !== 0) this.#serveHeads(events & ~RowEvent.Drift);
  };

  #serveHeads(events: number): void {
    const { concept, calibrator } = this;
    if (events & RowEvent.Head) for (const heads of [concept.heads, calibrator.heads]) heads?.handleEvents();
    if (events & RowEvent.Review) {
      const hasStrings = this.encoder.tokens.vocabulary.size > 0;
      concept.rests.review(this.detector.struct.mistakeRate, hasStrings, concept.horizons.inUse);
    }
    if (events & RowEvent.Alarm) {
      for (const head of concept.heads.all) head.onAlarm?.();
      for (const blend of concept.blends) blend.suspectNoise();
      this.concepts.startTrial();
    }
    if (events & (RowEvent.Head | RowEvent.Review) && concept.arrangeLanes()) this.seat();
    if (events & RowEvent.Drift) this.#drift();
  }

  #drift(): void {
    if (this.sources.blameForDrift()) {
      this.detector.reset();
      this.concept.watch.calm();
      this.concepts.changedRows = 0;
      return;
    }
    this.concepts.replace();
    for (const part of [this.detector, this.calibrator]) part.reset();
    this.sources.onDrift();
    this.keepChances.row(0).fill(1);
    this.seat();
    this.totals.drifts++;
    this.newDrifts.push({ examples: this.struct.examples, drifts: ++this.detector.drifts });
  }
}

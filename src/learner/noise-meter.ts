import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { NoiseMeterStruct, NoiseRow, NoiseTuningStruct } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { fieldsOf, setFields } from '../kernels/struct.ts';
import { loadRows, loadTable, saveRows } from '../snapshot/checks.ts';
import type { NoiseTrainer } from '../snapshot/online-schemas.ts';
import type { Blend } from './blend.ts';
import type { Tuning } from './tuning.ts';

const CLASS_ROWS = {
  cutoffs: NoiseRow.Cutoff,
  predicted: NoiseRow.Predicted,
  anchors: NoiseRow.Anchors,
  masses: NoiseRow.Mass,
};

/** Reads the recent share of wrong labels off the rows of which the blend is surest. */
export class NoiseMeter {
  readonly struct: NoiseMeterStruct;
  readonly #classes: Table<Float64Array>;
  readonly #counts: Table<Float64Array>;
  readonly #kernels: Kernels;
  readonly #blend: Blend;
  readonly #tuning: Tuning['noise'];

  constructor(arena: Arena, tuning: Tuning['noise'], blend: Blend) {
    this.#classes = arena.table(Float64Array, countOf(NoiseRow), 0);
    this.#counts = arena.table(Float64Array, 0, 0);
    this.#kernels = arena.kernels;
    this.#blend = blend;
    this.#tuning = tuning;
    const { leastCorrected: _least, evenShare: _share, provenShare: _proven, ...constants } = tuning;
    this.struct = arena.struct(NoiseMeterStruct, {
      tuning: arena.constants(NoiseTuningStruct, constants),
      classes: this.#classes,
      counts: this.#counts,
    });
  }

  resize(classes: number): void {
    this.#classes.reshape(this.#classes.rows, classes);
    this.#counts.reshape(classes, classes);
  }

  dropClass(index: number): void {
    const counts = this.#counts;
    counts.dropRow(index);
    counts.dropColumn(index);
    this.#classes.dropColumn(index);
    for (let truth = 0; truth < counts.rows; truth++) {
      this.#classes.set(
        NoiseRow.Mass,
        truth,
        counts.row(truth).reduce((sum, count) => sum + count, 0),
      );
    }
  }

  reset(): void {
    this.#classes.clear();
    this.#counts.clear();
    setFields(this.struct, {
      rows: 0,
      excess: 0,
      variance: 0,
      confirmedNoise: 0,
      hiddenNoise: 0,
      agreement: 0,
      agreementVariance: 0,
      skill: 0,
    });
  }

  /** Whether the answers agree with the labels beyond chance. */
  get hasSkill(): boolean {
    const { agreement, agreementVariance } = this.struct;
    return agreement > this.#tuning.skillFrom * Math.sqrt(agreementVariance);
  }

  /**
   * The share of labels that are shown to be wrong evenly, if that is most of what the anchors show. It errs on the low
   * side, since their rate takes in the classes' overlap.
   */
  get provenRate(): number | undefined {
    const { confirmedNoise, skill } = this.struct;
    const { leastCorrected, evenShare, provenShare } = this.#tuning;
    const [even, rate] = [confirmedNoise * skill * (1 - 1 / this.#counts.rows), this.overallRate()];
    return even > leastCorrected && even > evenShare * rate ? provenShare * Math.min(even, rate) : undefined;
  }

  /** Takes a fitted model's noise as confirmed, and its answers as agreeing with the labels by ten standard errors. */
  adopt(confirmedNoise: number): void {
    setFields(this.struct, { confirmedNoise, agreement: 100, agreementVariance: 100, skill: 1 });
  }

  classRate(index: number): number {
    if (this.struct.rows === 0) return 0;
    return 1 - this.#kernels.flipRate(this.struct.handle, index, index, this.#blend.evenNoise);
  }

  overallRate(): number {
    let wrong = 0;
    let total = 0;
    for (let index = 0; index < this.#counts.rows; index++) {
      wrong += this.#blend.share(index) * this.classRate(index);
      total += this.#blend.share(index);
    }
    return total > 0 ? wrong / total : 0;
  }

  save(): NoiseTrainer {
    const latest = fieldsOf(this.struct, 'rows', 'excess', 'variance', 'agreement', 'agreementVariance');
    return { version: 1, ...latest, classes: saveRows(this.#classes, CLASS_ROWS), anchorLabels: this.#counts.save() };
  }

  load(stored: NoiseTrainer): void {
    const { version: _version, classes, anchorLabels, ...sums } = stored;
    setFields(this.struct, sums);
    loadRows(this.#classes, CLASS_ROWS, classes);
    loadTable(this.#counts, anchorLabels);
  }
}

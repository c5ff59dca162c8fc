import type { Table } from '../kernels/arena.ts';
import { CalibratorStruct, CalibratorTuningStruct, Selection } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { stepwise } from '../kernels/steps.ts';
import { fieldsOf, setFields } from '../kernels/struct.ts';
import { outputsFor } from '../labels/classes.ts';
import { check, loadRows, saveRows } from '../snapshot/checks.ts';
import type { CalibratorModel, CalibratorTrainer } from '../snapshot/online-schemas.ts';
import type { HeadContext } from './heads/head.ts';
import { HeadSet } from './heads/head-set.ts';
import type { LeavingClass } from './heads/outputs.ts';
import { SoftmaxFilter } from './softmax-filter.ts';

const SELECTION_ROWS = { selectionExcess: Selection.Excess, selectionVariance: Selection.Variance };

/** Corrects the blend on trusted labels alone. Without a fair sample of them, it is not in use. */
export class Calibrator {
  readonly struct: CalibratorStruct;
  readonly filter: SoftmaxFilter;
  /** From the first audit on: heads that learn from trusted labels alone, and so what the given ones get wrong. */
  heads: HeadSet | undefined;
  readonly #context: HeadContext;
  readonly #selection: Table<Float64Array>;

  constructor(context: HeadContext) {
    const { arena, tuning } = context;
    const { calibratorForgetting: forgetting, recentRate, sizeFloor, shareFloor } = tuning.blend;
    const { youngForgetting } = tuning.checked;
    this.#context = context;
    this.filter = new SoftmaxFilter(arena, { forgetting, youngForgetting, recentRate, sizeFloor, shareFloor });
    this.#selection = arena.table(Float64Array, countOf(Selection), 0);
    this.struct = arena.struct(CalibratorStruct, {
      tuning: arena.constants(CalibratorTuningStruct, tuning.calibrator),
      filter: this.filter.struct,
      selection: this.#selection,
    });
    this.#setLanes();
  }

  /** What one unit of the blend's logits adds to its own. */
  get temperature(): number {
    return this.filter.weight(this.struct.lane);
  }

  addHeads(): HeadSet {
    this.heads = new HeadSet(this.#context, 'checked');
    this.struct.heads = this.heads.base.handle;
    this.resize();
    return this.heads;
  }

  resize(): void {
    const { size } = this.#context.classes;
    for (const head of this.heads?.all ?? []) head.resize(outputsFor(size));
    this.arrangeLanes();
    this.filter.resize(size, outputsFor(size));
    this.#selection.reshape(this.#selection.rows, size + 1);
  }

  dropClass(leaving: LeavingClass): void {
    for (const head of this.heads?.all ?? []) head.dropClass(leaving);
    this.filter.dropClass(leaving.index);
    this.#selection.dropColumn(leaving.index + 1);
  }

  arrangeLanes(): void {
    if (this.heads?.hasChanged) this.#setLanes();
  }

  reset(): void {
    for (const head of this.heads?.all ?? []) {
      head.onAlarm?.();
      head.onDrift?.();
    }
    this.filter.reset();
    this.#selection.clear();
    setFields(this.struct, { labels: 0, audits: 0, misses: 0, sameClass: 0, inUse: false });
  }

  saveModel(): CalibratorModel {
    return { inUse: this.struct.inUse, filter: this.filter.saveModel(), heads: this.heads?.saveModel() ?? null };
  }

  saveTrainer(): CalibratorTrainer {
    const counts = fieldsOf(this.struct, 'labels', 'audits', 'misses', 'lastLabel', 'sameClass', 'usualConfidence');
    const parts = { filter: this.filter.saveTrainer(), heads: this.heads?.saveTrainer() ?? null };
    return { version: 1, ...counts, ...saveRows(this.#selection, SELECTION_ROWS), ...parts };
  }

  load(model: CalibratorModel, trainer: CalibratorTrainer | undefined): void {
    check(!trainer || !trainer.heads === !model.heads, 'only one of its layers has heads');
    this.struct.inUse = model.inUse;
    if (model.heads) this.addHeads().load(model.heads, trainer?.heads ?? undefined);
    stepwise(() => {
      this.arrangeLanes();
      this.filter.load(model.filter, trainer?.filter);
    });
    if (!trainer) return;
    loadRows(this.#selection, SELECTION_ROWS, trainer);
    const { labels, audits, misses, lastLabel, sameClass, usualConfidence } = trainer;
    setFields(this.struct, { labels, audits, misses, lastLabel, sameClass, usualConfidence });
  }

  #setLanes(): void {
    const { checked, temperaturePrior } = this.#context.tuning;
    const lanes = (this.heads?.arrange() ?? []).map((lane) => {
      const { mean, deviation } = lane.prior;
      return { ...lane, prior: { ...lane.prior, mean: checked.mean * mean, deviation: checked.deviation * deviation } };
    });
    this.struct.lane = lanes.length;
    this.filter.setLanes([...lanes, { name: 'temperature', prior: temperaturePrior, isLogit: true }]);
  }
}

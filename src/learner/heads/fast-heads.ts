import * as v from 'valibot';
import type { Table } from '../../kernels/arena.ts';
import { FastRow, FastStruct, FastTuningStruct, Lead, Recent, Role } from '../../kernels/binary.ts';
import { countOf } from '../../kernels/enums.ts';
import { fieldsOf, setFields } from '../../kernels/struct.ts';
import type { TablePart } from '../../kernels/table.ts';
import { loadRow, loadTable } from '../../snapshot/checks.ts';
import { amount, count, floatMatrix, floats, real } from '../../snapshot/values.ts';
import type { Attribution } from '../attribution.ts';
import type { Lane } from '../softmax-filter.ts';
import type { BatchedHeads } from './batched-heads.ts';
import { type Head, type HeadContext, lanePrior } from './head.ts';
import { dropOutput, type LeavingClass, resizeOutputs, rowsOfHead } from './outputs.ts';

const LANES = ['correction', 'instant', 'lastLabel', 'labelAverage'];
const WEIGHTED = countOf(FastRow);

const Model = v.strictObject({
  awake: v.boolean(),
  correction: floatMatrix,
  instant: floatMatrix,
  lastLabel: floats,
  labelAverage: floats,
  lastInputs: floats,
  usualGap: amount,
});
type Model = v.InferOutput<typeof Model>;

const Trainer = v.strictObject({
  version: v.literal(1),
  residuals: floats,
  usualResiduals: floats,
  steps: count,
  runs: real,
  runsVariance: amount,
});
type Trainer = v.InferOutput<typeof Trainer>;

/**
 * Four heads with short memories, for streams whose neighbouring rows are alike: a leaking correction to the steady head,
 * a head that fits each row at once, and two averages of the latest labels.
 */
export class FastHeads implements Head<Model, Trainer> {
  readonly name = 'fast';
  readonly lanes: readonly Lane[];
  readonly struct: FastStruct;
  readonly inUse = true;
  readonly schemas = { model: Model, trainer: Trainer };
  readonly #context: HeadContext;
  readonly #tables: Record<'weights' | 'recent' | 'own' | 'lastInputs', Table>;

  constructor(context: HeadContext, base: BatchedHeads) {
    const { arena, tuning, map, encoder } = context;
    const prior = lanePrior(tuning, tuning.priors.fastMean, tuning.priors.fastLow);
    const [weights, recent, own] = [0, 1, 2].map(() => arena.floats(0, 0));
    this.lanes = LANES.map((name) => ({ name, prior }));
    this.#context = context;
    this.#tables = { weights, recent, own, lastInputs: arena.floats(1, 0) };
    this.struct = arena.struct(FastStruct, {
      tuning: arena.constants(FastTuningStruct, tuning.fast),
      role: Role.Fast,
      row: map.rows[0],
      inputs: encoder.inputs,
      base: base.struct,
      asleep: true,
      ...this.#tables,
    });
    arena.kernels.bindFast(this.struct.handle);
  }

  resize(outputs: number): void {
    const { weights, recent, own, lastInputs } = this.#tables;
    const known = recent.rows;
    resizeOutputs(weights, WEIGHTED, outputs, this.#context.map.width);
    resizeOutputs(recent, 1, outputs, countOf(Recent));
    own.reshape(outputs, LANES.length);
    lastInputs.reshape(1, this.#context.encoder.inputs.columns);
    if (outputs <= Math.max(known, 2)) return;
    weights.set(WEIGHTED * (outputs - 1) + FastRow.Instant, Lead.Constant, -1);
    recent.row(outputs - 1).fill(-1, Recent.LastLabel);
  }

  dropClass(leaving: LeavingClass): void {
    dropOutput(this.#tables.weights, WEIGHTED, leaving);
    dropOutput(this.#tables.recent, 1, leaving);
  }

  inherit(old: this): void {
    for (const name of ['weights', 'recent', 'lastInputs'] as const) this.#tables[name].copyFrom(old.#tables[name]);
    setFields(this.struct, fieldsOf(old.struct, 'asleep', 'usualGap', 'steps', 'runs', 'runsVariance'));
  }

  /** The correction was to a head that has been replaced. */
  onDrift(): void {
    const { weights } = this.#tables;
    for (const row of rowsOfHead(weights, WEIGHTED, FastRow.Correction)) weights.row(row).fill(0);
  }

  explain(attribution: Attribution, laneWeights: readonly number[]): void {
    for (const head of Object.values(FastRow)) {
      const rowOf = (output: number): Float32Array => this.#tables.weights.row(WEIGHTED * output + head);
      attribution.addFeatureWeights(0, this.struct.nearness * laneWeights[head], rowOf);
    }
  }

  saveModel(): Model {
    const { weights, lastInputs } = this.#tables;
    return {
      awake: !this.struct.asleep,
      correction: weights.save(this.#weightsOf(FastRow.Correction)),
      instant: weights.save(this.#weightsOf(FastRow.Instant)),
      lastLabel: this.#saveRecent(Recent.LastLabel),
      labelAverage: this.#saveRecent(Recent.LabelAverage),
      lastInputs: lastInputs.row(0).slice(),
      usualGap: this.struct.usualGap,
    };
  }

  loadModel(model: Model): void {
    const { weights, lastInputs } = this.#tables;
    loadTable(weights, model.correction, this.#weightsOf(FastRow.Correction));
    loadTable(weights, model.instant, this.#weightsOf(FastRow.Instant));
    this.#loadRecent(Recent.LastLabel, model.lastLabel);
    this.#loadRecent(Recent.LabelAverage, model.labelAverage);
    loadRow(lastInputs, 0, model.lastInputs);
    setFields(this.struct, { asleep: !model.awake, usualGap: model.usualGap });
  }

  saveTrainer(): Trainer {
    return {
      version: 1,
      residuals: this.#saveRecent(Recent.Residual),
      usualResiduals: this.#saveRecent(Recent.UsualResidual),
      ...fieldsOf(this.struct, 'steps', 'runs', 'runsVariance'),
    };
  }

  loadTrainer({ residuals, usualResiduals, steps, runs, runsVariance }: Trainer): void {
    this.#loadRecent(Recent.Residual, residuals);
    this.#loadRecent(Recent.UsualResidual, usualResiduals);
    setFields(this.struct, { steps, runs, runsVariance });
  }

  #weightsOf(head: number): TablePart {
    return { rows: rowsOfHead(this.#tables.weights, WEIGHTED, head), columns: this.#context.map.featureColumns };
  }

  #saveRecent(column: number): Float32Array {
    return this.#tables.recent.save({ columns: [column] }).values;
  }

  #loadRecent(column: number, values: Float32Array): void {
    loadTable(this.#tables.recent, { rows: values.length, columns: 1, values }, { columns: [column] });
  }
}

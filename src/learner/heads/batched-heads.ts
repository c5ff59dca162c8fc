import * as v from 'valibot';
import type { Kernels, Table } from '../../kernels/arena.ts';
import { BankStruct, Lead, Role, SIMD_WIDTH } from '../../kernels/binary.ts';
import { indices, type Matrix, type TablePart } from '../../kernels/table.ts';
import { check, checkNames, loadTable } from '../../snapshot/checks.ts';
import { amount, count, floatMatrix, floats } from '../../snapshot/values.ts';
import type { Attribution } from '../attribution.ts';
import type { Lane, Prior } from '../softmax-filter.ts';
import type { FittedWeights, Head, HeadContext } from './head.ts';
import { dropOutput, dropScore, type LeavingClass, resizeOutputs, rowsOfHead } from './outputs.ts';

/** A matrix for each head of the bank. That of the weights has a row for each output and a column for each feature. */
export const BankModel = v.record(v.string(), floatMatrix);
type ByHead = Record<string, Matrix>;

/** The part-filled mini-batch, which is full at `size` rows, and the momentum. */
export const BatchTrainer = v.strictObject({
  size: count,
  mass: amount,
  rows: floatMatrix,
  rowWeights: floats,
  slopes: BankModel,
  velocities: BankModel,
});
type BatchTrainer = v.InferOutput<typeof BatchTrainer>;

export interface BankMember {
  name: string;
  /** Its multiple of the loss's shape. */
  shape: number;
  /** For its weight in the blend, if the model has only one bank. */
  prior: Prior;
}

/** One linear head, or as many as fill a vector, on a feature row. They learn by mini-batch NAG; subclasses choose the step. */
export abstract class BatchedHeads<Trainer = unknown> implements Head<ByHead, Trainer> {
  readonly name: string;
  readonly lanes: readonly Lane[];
  readonly struct: BankStruct;
  readonly inUse = true;
  abstract readonly schemas: Head<ByHead, Trainer>['schemas'];
  protected readonly context: HeadContext;
  protected readonly kernels: Kernels;
  protected readonly heads: number;
  /** The L2 penalty, against a loss of unit curvature: 2/(Cλa²). */
  protected readonly ridge: number;
  /** The NAG look-ahead point, and the velocities: a row for each output and head, output by output. */
  protected readonly weights: Table;
  protected readonly velocities: Table;
  protected readonly batch: Record<'rows' | 'slopes' | 'rowWeights', Table>;
  /** A row for each head. */
  protected readonly gradients: Table;
  readonly #members: readonly string[];
  readonly #layer: number;

  constructor(context: HeadContext, layer: number, name: string, members: readonly BankMember[]) {
    const { arena, options, map } = context;
    const ofLayer = (own: string): string => (layer === 0 ? own : `${own}:${layer + 1}`);
    const banks = map.rows.length;
    const heads = members.length;
    this.name = ofLayer(name);
    this.lanes = members.map(({ name: own, prior }) => ({
      name: ofLayer(own),
      prior: { ...prior, mean: prior.mean / banks, deviation: prior.deviation / Math.sqrt(banks) },
    }));
    this.context = context;
    this.kernels = arena.kernels;
    this.heads = heads;
    this.ridge = 2 / (options.C * options.lambda * options.a ** 2);
    this.weights = arena.floats(0, 0);
    this.velocities = arena.floats(0, 0);
    this.batch = { rows: arena.floats(1, 0), slopes: arena.floats(1, 0), rowWeights: arena.floats(1, 1) };
    this.gradients = arena.floats(heads, 0);
    this.#members = members.map((member) => member.name);
    this.#layer = layer;
    const shapes = arena.floats(1, heads);
    shapes.values.set(members.map(({ shape }) => shape));
    this.struct = arena.struct(BankStruct, {
      role: Role.Bank,
      row: map.rows[layer],
      heads,
      shapes,
      weights: this.weights,
      ...this.batch,
    });
    this.kernels.bindBank(this.struct.handle);
  }

  /** Other long work had better wait for the next row, unless every row brings a step. */
  get hasJustStepped(): boolean {
    const { rows } = this.batch.rows;
    return rows > 1 && this.struct.size % rows === 0;
  }

  resize(outputs: number): void {
    const { weights, heads } = this;
    const { rows, slopes } = this.batch;
    const { width } = this.context.map;
    const known = weights.rows / heads;
    for (const table of [weights, this.velocities]) resizeOutputs(table, heads, outputs, width);
    // A new class starts from "not this one", not from the undecided score of zero.
    if (outputs > Math.max(known, 2)) {
      for (let head = 1; head <= heads; head++) weights.set(weights.rows - head, Lead.Constant, -1);
    }
    this.gradients.reshape(heads, width);
    rows.reshape(rows.rows, width);
    slopes.reshape(slopes.rows, SIMD_WIDTH * outputs);
  }

  dropClass(leaving: LeavingClass): void {
    const { values, stride } = this.batch.slopes;
    for (const table of [this.weights, this.velocities]) dropOutput(table, this.heads, leaving);
    for (let row = 0; row < this.struct.size; row++) {
      for (let head = 0; head < SIMD_WIDTH; head++) dropScore(values, row * stride + head, SIMD_WIDTH, leaving);
    }
  }

  /** The batch is full. */
  handleEvent(): void {
    if (this.step()) this.startBatch();
  }

  explain(attribution: Attribution, laneWeights: readonly number[]): void {
    laneWeights.forEach((weight, head) => this.explainHead(attribution, head, weight));
  }

  explainHead(attribution: Attribution, head: number, weight: number): void {
    attribution.addFeatureWeights(this.#layer, weight, (output) => this.weights.row(output * this.heads + head));
  }

  /** Every head starts from the same weights, and those with a vote share it evenly. */
  adopt({ weights, scale }: FittedWeights): Record<string, number> {
    const { columns, rows } = this.weights;
    for (let index = 0; index < rows; index++) {
      const from = Math.floor(index / this.heads) * columns;
      this.weights.row(index).set(weights[this.#layer].subarray(from, from + columns));
    }
    const voters = this.lanes.filter(({ prior }) => prior.deviation > 0);
    return Object.fromEntries(voters.map(({ name }) => [name, scale / weights.length / voters.length]));
  }

  saveModel(): ByHead {
    return this.#saveByHead(this.weights, this.#weightsOf);
  }

  loadModel(model: ByHead): void {
    this.#loadByHead(this.weights, model, this.#weightsOf);
  }

  abstract saveTrainer(): Trainer;

  abstract loadTrainer(trainer: Trainer): void;

  /** Returns whether it is done with the batch. If not, it is called again after the next row, which the batch misses. */
  protected abstract step(): boolean;

  protected abstract nextBatchSize(): number;

  protected startBatch(size = this.nextBatchSize()): void {
    const { rows, slopes, rowWeights } = this.batch;
    rows.reshape(size, rows.columns);
    slopes.reshape(size, slopes.columns);
    rowWeights.reshape(1, size);
    this.struct.size = 0;
    this.struct.mass = 0;
  }

  /** Steps one row of the weights along its head's direction. Momentum carries the rest of `size` into later steps. */
  protected descend(index: number, directions: Table, size: number): void {
    const { momentum } = this.context.options;
    const step = size * (1 - momentum);
    this.kernels.nesterovStep(this.weights.handle, this.velocities.handle, index, directions.handle, step, momentum);
  }

  protected saveBatch(): BatchTrainer {
    const { rows, slopes, rowWeights } = this.batch;
    const { size: filled, mass } = this.struct;
    return {
      size: rows.rows,
      mass,
      rows: rows.save({ rows: indices(filled), columns: this.context.map.featureColumns }),
      rowWeights: rowWeights.row(0).slice(0, filled),
      slopes: this.#saveByHead(slopes, this.#slopesOf),
      velocities: this.#saveByHead(this.velocities, this.#weightsOf),
    };
  }

  protected loadBatch({ size, mass, rows, rowWeights, slopes, velocities }: BatchTrainer): void {
    const { options, map } = this.context;
    const filled = rowWeights.length;
    check(filled <= size && size > 0 && size <= options.batchSize, `a batch of ${size} cannot hold ${filled} rows`);
    this.startBatch(size);
    this.struct.size = filled;
    this.struct.mass = mass;
    this.batch.rowWeights.values.set(rowWeights);
    loadTable(this.batch.rows, rows, { rows: indices(filled), columns: map.featureColumns });
    this.#loadByHead(this.batch.slopes, slopes, this.#slopesOf);
    this.#loadByHead(this.velocities, velocities, this.#weightsOf);
  }

  readonly #weightsOf = (head: number): TablePart => ({
    rows: rowsOfHead(this.weights, this.heads, head),
    columns: this.context.map.featureColumns,
  });

  readonly #slopesOf = (head: number): TablePart => ({
    rows: indices(this.struct.size),
    columns: indices(this.weights.rows / this.heads, head, SIMD_WIDTH),
  });

  #saveByHead(table: Table, partOf: (head: number) => TablePart): ByHead {
    return Object.fromEntries(this.#members.map((name, head) => [name, table.save(partOf(head))]));
  }

  #loadByHead(table: Table, saved: ByHead, partOf: (head: number) => TablePart): void {
    checkNames(Object.keys(saved), this.#members);
    this.#members.forEach((name, head) => loadTable(table, saved[name], partOf(head)));
  }
}

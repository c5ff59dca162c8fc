import * as v from 'valibot';
import type { Table } from '../../kernels/arena.ts';
import type { SparseStruct } from '../../kernels/binary.ts';
import { setFields } from '../../kernels/struct.ts';
import { indices, type TablePart } from '../../kernels/table.ts';
import { loadTable } from '../../snapshot/checks.ts';
import { floatMatrix, floats } from '../../snapshot/values.ts';
import type { Attribution } from '../attribution.ts';
import type { Lane } from '../softmax-filter.ts';
import type { BatchedHeads } from './batched-heads.ts';
import { type Head, type HeadContext, lanePrior } from './head.ts';
import { dropScore, type LeavingClass } from './outputs.ts';

/** A row for each slot, and a column for each output. */
const Model = v.strictObject({ weights: floatMatrix });
type Model = v.InferOutput<typeof Model>;

const Trainer = v.strictObject({ version: v.literal(1), precisions: floats });
type Trainer = v.InferOutput<typeof Trainer>;

const PRECISIONS: TablePart = { columns: [0] };

interface SparseSettings {
  name: string;
  /** Already says where its slots come from. */
  struct: SparseStruct;
  /** The bank that it corrects, and which of its heads. */
  base: BatchedHeads;
  baseLane: number;
  ridge: number;
}

/** A linear correction to a slow head, from features that are too many to precondition. Its lane carries their sum. */
export abstract class SparseHead implements Head<Model, Trainer> {
  readonly name: string;
  readonly lanes: readonly Lane[];
  readonly struct: SparseStruct;
  readonly schemas = { model: Model, trainer: Trainer };
  protected readonly context: HeadContext;
  /** A row for each slot: its precision, then its weight for each output. */
  protected readonly weights: Table;
  readonly #base: BatchedHeads;
  readonly #work: Table;

  constructor(context: HeadContext, { name, struct, base, baseLane, ridge }: SparseSettings) {
    const { arena, tuning } = context;
    this.name = name;
    this.lanes = [{ name, prior: lanePrior(tuning, tuning.priors.sparseMean) }];
    this.struct = struct;
    this.context = context;
    this.weights = arena.floats(0, 1);
    this.#base = base;
    this.#work = arena.floats(1, 1);
    const handles = { weights: this.weights.handle, work: this.#work.handle, base: base.struct.handle };
    setFields(struct, { ...handles, baseLane, ridge, mostPrecision: tuning.sparse.mostPrecision });
  }

  get inUse(): boolean {
    return this.weights.rows > 0;
  }

  abstract resize(outputs: number): void;

  dropClass(leaving: LeavingClass): void {
    const { values, rows, stride } = this.weights;
    for (let slot = 0; slot < rows; slot++) dropScore(values, slot * stride + 1, 1, leaving);
  }

  onDrift(): void {
    this.weights.clear();
  }

  explain(attribution: Attribution, [weight]: readonly number[]): void {
    this.#base.explainHead(attribution, this.struct.baseLane, weight);
  }

  saveModel(): Model {
    return { weights: this.weights.save(this.#outputColumns()) };
  }

  loadModel({ weights }: Model): void {
    loadTable(this.weights, weights, this.#outputColumns());
  }

  saveTrainer(): Trainer {
    return { version: 1, precisions: this.weights.save(PRECISIONS).values };
  }

  loadTrainer({ precisions }: Trainer): void {
    loadTable(this.weights, { rows: precisions.length, columns: 1, values: precisions }, PRECISIONS);
  }

  protected reshape(slots: number, outputs: number): void {
    const { weights } = this;
    const mirrored = weights.columns === 2 && outputs > 1 ? Math.min(slots, weights.rows) : 0;
    weights.reshape(slots, 1 + outputs);
    this.#work.reshape(1, 1 + outputs);
    for (let slot = 0; slot < mirrored; slot++) weights.set(slot, 2, -weights.get(slot, 1));
  }

  /** What one unit of a slot's feature adds to the log-odds that are being explained. */
  protected slotEffect(attribution: Attribution, slot: number): number {
    return attribution.contrast((output) => this.weights.get(slot, 1 + output));
  }

  /** Starts from these weights, given output by output, which a logit takes `scale` times. */
  protected adoptWeights(values: Float32Array, scale: number): Record<string, number> {
    const { weights } = this;
    for (let slot = 0; slot < weights.rows; slot++) {
      weights.set(slot, 0, this.context.tuning.sparse.adoptedPrecision);
      for (let output = 1; output < weights.columns; output++) {
        weights.set(slot, output, values[(output - 1) * weights.rows + slot]);
      }
    }
    // The lane brings the corrected head's score with it, which must not count twice.
    return { [this.name]: scale, [this.#base.lanes[this.struct.baseLane].name]: -scale };
  }

  #outputColumns(): TablePart {
    return { columns: indices(this.weights.columns - 1, 1) };
  }
}

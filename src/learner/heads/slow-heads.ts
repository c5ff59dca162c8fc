import * as v from 'valibot';
import { LEAD } from '../../features/feature-map.ts';
import type { Table } from '../../kernels/arena.ts';
import { SlowLane } from '../../kernels/binary.ts';
import { namesOf } from '../../kernels/enums.ts';
import { amount, count } from '../../snapshot/values.ts';
import { NO_VOTE } from '../softmax-filter.ts';
import type { Tuning } from '../tuning.ts';
import { BankModel, BatchedHeads, BatchTrainer } from './batched-heads.ts';
import { type FittedWeights, type HeadContext, lanePrior } from './head.ts';
import { Preconditioner, PreconditionerTrainer } from './preconditioner.ts';

const NAMES = namesOf(SlowLane);
/** A step is done in pieces of this many outputs, so that no call stalls, but in no more than one for so many rows. */
const OUTPUTS_A_PIECE = 32;
const ROWS_A_PIECE = 48;

const Trainer = v.strictObject({
  version: v.literal(1),
  batch: BatchTrainer,
  preconditioner: PreconditionerTrainer,
  /** Rows since the last restart, and their weight; then the same for the young head. */
  seen: count,
  age: amount,
  youngSeen: count,
  youngAge: amount,
  nextRefresh: amount,
  /** The outputs that have been stepped on a full batch. */
  stepped: count,
  adopted: v.boolean(),
});
type Trainer = v.InferOutput<typeof Trainer>;

/** Four heads with long memories, preconditioned by the rows' second moment. */
export class SlowHeads extends BatchedHeads<Trainer> {
  readonly schemas = { model: BankModel, trainer: Trainer };
  readonly #settings: Tuning['steady'][];
  readonly #tuning: Tuning['slow'];
  readonly #preconditioner: Preconditioner;
  readonly #directions: Table;
  readonly #curvatures: Table;
  #progress: Omit<Trainer, 'version' | 'batch' | 'preconditioner'>;

  constructor(context: HeadContext, layer: number) {
    const { arena, tuning, map } = context;
    const usual = lanePrior(tuning, tuning.priors.slowMean);
    // The young head is only there to detect drift.
    const priors = {
      steady: usual,
      supple: usual,
      robust: lanePrior(tuning, tuning.priors.robustMean),
      young: NO_VOTE,
    };
    const members = NAMES.map((name) => ({ name, shape: tuning[name].shape, prior: priors[name] }));
    super(context, layer, 'slow', members);
    this.#settings = NAMES.map((name) => tuning[name]);
    this.#tuning = tuning.slow;
    this.#directions = arena.floats(this.heads, 0);
    this.#curvatures = arena.floats(1, this.heads);
    this.#preconditioner = new Preconditioner(arena, {
      heads: this.heads,
      tuning: tuning.moment,
      featureColumns: () => map.featureColumns,
      fillRidges: (head, ridges) => {
        const { ridge, linkRidge } = this.#settings[head];
        ridges.fill(this.ridge * linkRidge).fill(this.ridge * ridge, LEAD, map.linksAt);
      },
    });
    const nextRefresh = tuning.slow.firstRefresh;
    this.#progress = { seen: 0, age: 0, youngSeen: 0, youngAge: 0, nextRefresh, stepped: 0, adopted: false };
  }

  override resize(outputs: number): void {
    const progress = this.#progress;
    const { width } = this.context.map;
    if (width > this.weights.columns) {
      progress.nextRefresh = Math.min(progress.nextRefresh, progress.seen + this.#tuning.widenedRefresh);
    }
    super.resize(outputs);
    this.#directions.reshape(this.heads, width);
  }

  override adopt(fitted: FittedWeights): Record<string, number> {
    const { examples } = fitted;
    const nextRefresh = this.#tuning.adoptedRefresh;
    this.#progress = { ...this.#progress, age: examples, youngAge: examples, nextRefresh, adopted: true };
    return super.adopt(fitted);
  }

  /** Makes the young head forget all that it knew, to see whether a fresh start would do better. */
  onAlarm(): void {
    for (let index = SlowLane.Young; index < this.weights.rows; index += this.heads) {
      this.weights.row(index).fill(0);
      this.velocities.row(index).fill(0);
    }
    this.#progress.youngAge = 0;
    this.#progress.youngSeen = 0;
    // The part-filled batch goes too: its slopes belong to weights that are gone.
    this.startBatch();
  }

  inherit(old: this): void {
    this.weights.copyFrom(old.weights);
    this.#preconditioner.copyFrom(old.#preconditioner);
    this.#progress = { ...old.#progress };
  }

  /** Makes every head carry on from the young one. */
  onDrift(): void {
    const progress = this.#progress;
    const { weights, heads } = this;
    for (let index = 0; index < weights.rows; index++) {
      weights.row(index).set(weights.row(index - (index % heads) + SlowLane.Young));
      // The robust head hardly moves its hidden units' weights, so it could never shed the young head's noise in them.
      if (index % heads === SlowLane.Robust) weights.row(index).fill(0, LEAD, this.context.map.linksAt);
    }
    this.velocities.clear();
    const rows = Math.max(1, Math.min(progress.youngSeen, this.#settings[SlowLane.Young].window));
    progress.age = (progress.youngAge * rows) / Math.max(1, progress.youngSeen);
    progress.seen = progress.nextRefresh = Math.ceil(rows);
    this.startBatch();
  }

  saveTrainer(): Trainer {
    return { version: 1, batch: this.saveBatch(), preconditioner: this.#preconditioner.save(), ...this.#progress };
  }

  loadTrainer({ version: _version, batch, preconditioner, ...progress }: Trainer): void {
    this.loadBatch(batch);
    this.#preconditioner.load(preconditioner);
    this.#progress = progress;
  }

  protected step(): boolean {
    const { kernels, gradients, struct, heads } = this;
    const progress = this.#progress;
    const directions = this.#directions;
    const outputs = this.weights.rows / heads;
    const from = progress.stepped;
    const to = Math.min(
      outputs,
      from + Math.max(OUTPUTS_A_PIECE, Math.ceil(outputs / Math.ceil(struct.size / ROWS_A_PIECE))),
    );
    if (from === 0) this.#countBatch();
    const rates = this.#settings.map((_, head) => this.#rate(head));
    const descents = rates.slice();
    const boldGain = this.#tuning.boldGain + this.#tuning.boldGainARow * struct.mass;
    for (let first = from * heads; first < to * heads; first += heads) {
      kernels.batchGradients(gradients.handle, struct.handle, first / heads, 0);
      for (let head = 0; head < heads; head++) {
        const beyond = 1 / (this.ridge * this.#settings[head].ridge);
        descents[head] = this.#preconditioner.apply(directions, gradients, head, beyond);
      }
      // A step that promises so much may rest on one odd row, which a sample of the batch would miss.
      const isBold = descents.some((descent, head) => head !== SlowLane.Young && rates[head] * descent > boldGain);
      kernels.batchCurvatures(this.#curvatures.handle, struct.handle, directions.handle, isBold);
      for (let head = 0; head < heads; head++) {
        // The batch's own curvature shortens the step, so that a stale preconditioner cannot overshoot.
        const size = rates[head] / (1 + (rates[head] * this.#curvatures.values[head]) / descents[head]);
        this.descend(first + head, directions, descents[head] > 0 ? size : 0);
      }
    }
    progress.stepped = to;
    return to === outputs;
  }

  protected override startBatch(size?: number): void {
    super.startBatch(size);
    this.#progress.stepped = 0;
  }

  protected nextBatchSize(): number {
    const { seen, youngSeen } = this.#progress;
    const { renewedRows, regrowth, batchShare } = this.#tuning;
    const size = 1 + Math.floor(Math.min(seen, renewedRows + regrowth * youngSeen) * batchShare);
    return Math.min(this.context.options.batchSize, size);
  }

  /** The head's gain, corrected for how much it has aged since its factor was made. */
  #rate(head: number): number {
    const progress = this.#progress;
    const { gain, window } = this.#settings[head];
    const factored = this.#preconditioner.ageOf(head);
    if (factored === 0) return progress.adopted ? 0 : gain;
    const age = Math.min(window, head === SlowLane.Young ? progress.youngAge : progress.age);
    return (gain * factored) / Math.max(age, factored / this.#tuning.mostSpeedUp);
  }

  #countBatch(): void {
    const { size, mass } = this.struct;
    const progress = this.#progress;
    progress.seen += size;
    progress.youngSeen += size;
    progress.age += mass;
    progress.youngAge += mass;
    this.#updatePreconditioner();
  }

  #updatePreconditioner(): void {
    const progress = this.#progress;
    const preconditioner = this.#preconditioner;
    const { refreshGrowth, longestRefresh } = this.#tuning;
    preconditioner.observe(this.batch.rows, this.batch.rowWeights, progress.seen);
    if (!preconditioner.busy && progress.seen >= progress.nextRefresh) {
      preconditioner.refresh(this.#settings.map(({ window }) => Math.min(window, progress.age)));
      progress.nextRefresh = progress.seen + Math.min(Math.ceil(progress.seen * refreshGrowth), longestRefresh);
    }
    if (preconditioner.busy) preconditioner.advance();
  }
}

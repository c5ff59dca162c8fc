import * as v from 'valibot';
import type { Encoder } from '../../features/encoder.ts';
import { Turn } from '../../kernels/binary.ts';
import { mix } from '../../random.ts';
import { check } from '../../snapshot/checks.ts';
import { count, doubles, real } from '../../snapshot/values.ts';
import type { Tuning } from '../tuning.ts';
import type { BatchWatch } from './batch-watch.ts';
import { type PackedExample, RowPool, StoredPool } from './row-pool.ts';

export const StoredMixer = v.strictObject({
  version: v.literal(1),
  kept: StoredPool,
  waiting: StoredPool,
  owed: doubles,
  credit: real,
  draws: count,
});
export type StoredMixer = v.InferOutput<typeof StoredMixer>;

/** Teaches an example. `isFair` says that it is part of a fair mix, and `isFresh` that it was never taught before. */
export type Teach = (label: number, example: PackedExample, isFair: boolean, isFresh: boolean) => void;

/** No class is ever owed more rows than this, or has been taught more than this too many. */
const MOST_OWED = 2;

/**
 * Turns batches back into a fair stream. A row of a run waits, and is taught when its class is due by its long-run
 * share. Where a class is due and none of its rows waits, a past one is rehearsed.
 */
export class Mixer {
  readonly #tuning: Tuning['mixing'];
  readonly #encoder: Encoder;
  readonly #watch: BatchWatch;
  /** A sample of the past rows of each class. */
  readonly #kept = new RowPool();
  readonly #waiting = new RowPool();
  /** For each class, how many rows short of its share it has been taught. */
  #owed: number[] = [];
  /** The rows that may be taught for the labels so far. */
  #credit = 0;
  #draws = 0;

  constructor(encoder: Encoder, watch: BatchWatch, tuning: Tuning['mixing']) {
    this.#tuning = tuning;
    this.#encoder = encoder;
    this.#watch = watch;
  }

  get waiting(): number {
    return this.#waiting.rows;
  }

  resize(classes: number): void {
    while (this.#owed.length < classes) this.#owed.push(0);
    this.#kept.resize(classes);
    this.#waiting.resize(classes);
  }

  dropClass(index: number): void {
    this.#owed.splice(index, 1);
    this.#kept.dropClass(index);
    this.#waiting.dropClass(index);
  }

  clear(): void {
    this.#owed.fill(0);
    this.dropKept();
    this.dropWaiting();
  }

  dropKept(): void {
    this.#kept.clear();
  }

  dropWaiting(): void {
    this.#waiting.clear();
  }

  /** Adds an example to the sample. Returns the chance with which the class's next one should be. */
  keep(label: number, example: PackedExample): number {
    const { keptRows, keptValues, fewestKept, leastKeepChance } = this.#tuning;
    const kept = this.#kept;
    kept.add(label, example);
    const room = Math.min(keptRows, (keptValues * kept.rows) / (kept.values + 1));
    // Half of the room goes by the classes' shares, and half evenly.
    const own = Math.max(fewestKept, (room * (this.#watch.shareOf(label) + 1 / this.#owed.length)) / 2);
    if (kept.sizeOf(label) > own) kept.take(label, this.#draw());
    while (kept.rows > room) kept.take(kept.fullest, this.#draw());
    return Math.max(leastKeepChance, own / this.#watch.countOf(label));
  }

  /** Follows each label. `example` packs its record, which the heads have learned unless the turn is Sorted. */
  follow(turn: number, label: number, example: () => PackedExample, teach: Teach): void {
    const { correctionPartners, taughtShare, rowsALabel, runPartners, firstRows } = this.#tuning;
    const waiting = this.#waiting;
    if (turn === Turn.Changed) return;
    if (turn !== Turn.Sorted) {
      this.#account(label);
      if (turn === Turn.Selected) this.#teachDue(correctionPartners, teach, false);
      else this.#catchUp(teach);
    } else if (this.#watch.countOf(label) - waiting.sizeOf(label) <= firstRows) {
      teach(label, example(), false, true);
      this.#account(label);
      this.#teachDue(Math.min(rowsALabel, this.#owed.length), teach, false);
    } else {
      waiting.add(label, example());
      const others = (1 / this.#watch.shareOf(label) - 1) * taughtShare;
      const rows = taughtShare + Math.min(rowsALabel, others) * (this.#watch.struct.areAlike ? runPartners : 1);
      this.#teachDue(this.#isFull ? 2 * rows : rows, teach, true);
      while (this.#isFull) this.#teachOne(waiting.fullest, teach, true);
    }
  }

  save(): StoredMixer {
    const pools = { kept: this.#kept.save(), waiting: this.#waiting.save() };
    const counts = { credit: this.#credit, draws: this.#draws };
    return { version: 1, ...pools, owed: Float64Array.from(this.#owed), ...counts };
  }

  load({ kept, waiting, owed, credit, draws }: StoredMixer): void {
    const checkRow = (row: Int32Array): void => this.#encoder.checkPacked(row);
    check(owed.length === this.#owed.length && Math.abs(credit) < 1, 'its debts do not fit the classes');
    this.#kept.load(kept, checkRow);
    this.#waiting.load(waiting, checkRow);
    this.#owed = [...owed];
    this.#credit = credit;
    this.#draws = draws;
  }

  get #isFull(): boolean {
    return this.#waiting.rows > this.#tuning.waitingRows || this.#waiting.values > this.#tuning.waitingValues;
  }

  #teachDue(rows: number, teach: Teach, isFair: boolean): void {
    for (this.#credit += rows; this.#credit >= 1; this.#credit--) {
      const label = this.#mostOwed((own) => this.#waiting.sizeOf(own) + this.#kept.sizeOf(own) > 0);
      if (label >= 0) this.#teachOne(label, teach, isFair);
    }
  }

  /** In a fair stream, rows that wait are taught as far as their class falls short. */
  #catchUp(teach: Teach): void {
    for (let rows = 0; rows < this.#tuning.rowsALabel; rows++) {
      const label = this.#mostOwed((own) => this.#waiting.sizeOf(own) > 0 && this.#owed[own] >= 1);
      if (label < 0) return;
      this.#teachOne(label, teach, true);
    }
  }

  #teachOne(label: number, teach: Teach, isFair: boolean): void {
    const isFresh = this.#waiting.sizeOf(label) > 0;
    const example = isFresh ? this.#waiting.take(label, this.#draw()) : this.#kept.peek(label, this.#draw());
    this.#account(label);
    teach(label, example, isFair, isFresh);
  }

  #mostOwed(isAtHand: (label: number) => boolean): number {
    let best = -1;
    this.#owed.forEach((owed, label) => {
      if (isAtHand(label) && (best < 0 || owed > this.#owed[best])) best = label;
    });
    return best;
  }

  /** One row of this class has been taught, which brings every class's next nearer. */
  #account(label: number): void {
    const owed = this.#owed;
    owed[label]--;
    for (let own = 0; own < owed.length; own++) {
      const share = this.#watch.shareOf(own);
      const hurry = this.#waiting.sizeOf(own) > 0 ? this.#tuning.hurry * share * (1 - share) : 0;
      owed[own] = Math.max(-MOST_OWED, Math.min(MOST_OWED, owed[own] + share + hurry));
    }
  }

  #draw(): number {
    return (mix(++this.#draws) >>> 0) / 2 ** 32;
  }
}

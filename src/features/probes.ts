import type { Observation } from '../health/observation.ts';
import { check } from '../snapshot/checks.ts';
import type { EncoderTrainer } from '../snapshot/feature-schemas.ts';
import { MOST_CODES } from './codes.ts';
import { Probe } from './probe.ts';
import { Reading } from './readings.ts';
import type { Schema } from './schema.ts';

/** In learned events. A probe lasts an eighth of the stream so far, within these bounds. */
const [SHORTEST, LONGEST] = [4096, 16_384];
/** Every column is probed again each time the stream is four times as long, and at least this often. */
const LONGEST_REST = 2 ** 20;
/** Shared among the open probes. */
const MOST_LABELS = 2 ** 17;

/** Probes each column when it first comes and now and then after, and gives the schema the readings that they find. */
export class Probes {
  readonly #schema: Schema;
  readonly #open = new Map<number, Probe>();
  /** The columns that have had their probe in this round. */
  #done = new Set<number>();
  #nextRound = 4 * SHORTEST;

  constructor(schema: Schema) {
    this.#schema = schema;
  }

  /** While any is open, they need every learned event. */
  get areOpen(): boolean {
    return this.#open.size > 0;
  }

  /** Verdicts wait for the end of a batch: a column that began within one would pass for the mark of its class. */
  add(event: number, seen: Observation, label: number, isBatch: boolean): void {
    if (event >= this.#nextRound) {
      this.#nextRound = event + Math.min(3 * event, LONGEST_REST);
      this.#done.clear();
    }
    const mostLabels = MOST_LABELS / this.#open.size;
    for (let i = 0; i < seen.length; i++) {
      const probe = this.#probeOf(this.#schema.columnNamed(seen.inputs[i]), event);
      if (probe?.add(seen.kinds[i], seen.values[i], label) && !isBatch) this.#review(probe, !probe.isUndecided);
    }
    for (const probe of this.#open.values()) {
      if (event >= probe.until + (isBatch ? LONGEST : 0) || probe.size >= mostLabels) this.#review(probe, true);
    }
  }

  /** Takes the verdicts on the values so far. */
  close(): void {
    for (const probe of this.#open.values()) this.#review(probe, true);
  }

  save(): EncoderTrainer['probes'] {
    const open = Array.from(this.#open.values(), (probe) => probe.save()).sort((a, b) => a.column - b.column);
    const done = Uint8Array.from(this.#schema.keys, (_, column) => Number(this.#done.has(column)));
    return { open, done, nextRound: this.#nextRound };
  }

  load({ open, done, nextRound }: EncoderTrainer['probes']): void {
    for (const saved of open) {
      check(saved.column < this.#schema.keys.length, 'a probe has no column');
      this.#open.set(saved.column, Probe.load(saved));
    }
    check(done.length === this.#schema.keys.length, 'the probes do not agree with the columns');
    this.#done = new Set([...done.keys()].filter((column) => done[column]));
    this.#nextRound = nextRound;
  }

  #probeOf(column: number, event: number): Probe | undefined {
    if (column < 0 || column >= MOST_CODES || this.#done.has(column)) return undefined;
    if (!this.#open.has(column)) {
      this.#open.set(column, new Probe(column, event + Math.min(LONGEST, Math.max(SHORTEST, event >> 3))));
    }
    return this.#open.get(column);
  }

  #review(probe: Probe, isLast: boolean): void {
    const key = this.#schema.keys[probe.column];
    const readings = probe.verdict(key);
    this.#schema.addReadings(key, readings);
    if (!isLast && !(readings & Reading.Code)) return;
    this.#open.delete(probe.column);
    this.#done.add(probe.column);
  }
}

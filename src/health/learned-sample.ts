import { mix } from '../random.ts';
import { check } from '../snapshot/checks.ts';
import type { EncoderTrainer, Profile } from '../snapshot/feature-schemas.ts';
import type { Observation } from './observation.ts';
import { profileOf } from './profile.ts';
import { rounded, Tally } from './tally.ts';

const SIZE = 512;
/** The mean step between sampled events grows to this, after which the oldest fade out. */
const LONGEST_STEP = 64;
/** The latest events are those under suspicion, and so no part of what they are compared with. */
const LAG = 1000;

interface Row {
  /** Its number among the learned events. */
  event: number;
  kinds: Uint8Array;
  values: Float32Array;
}

/** A sample of the events that a model has learned, which depends on nothing but those events. */
export class LearnedSample {
  /** Stands in for the rows until there are enough, in a model that was fitted or saved without them. */
  inherited: Profile | undefined;
  /** Oldest first. */
  #rows: Row[] = [];
  /** A model that only predicts needs no other. */
  #latest: { events: number; profile: Profile } | undefined;

  /** The number of the next event to take. */
  get due(): number {
    const last = this.#rows.at(-1)?.event ?? 0;
    const step = Math.min(LONGEST_STEP, last / SIZE);
    return last + 1 + (step > 1 ? Math.round(((mix(last) >>> 0) / 2 ** 31) * (step - 1)) : 0);
  }

  /** `columnOf` gives an input's column, below `width`, or else -1. */
  add(event: number, seen: Observation, width: number, columnOf: (input: string) => number): void {
    const row = { event, kinds: new Uint8Array(width), values: new Float32Array(width) };
    for (let i = 0; i < seen.length; i++) {
      const column = columnOf(seen.inputs[i]);
      if (column < 0) continue;
      row.kinds[column] = seen.kinds[i];
      row.values[column] = rounded(seen.values[i]);
    }
    if (this.#rows.length === SIZE) this.#rows.splice((mix(~event) >>> 0) % SIZE, 1);
    this.#rows.push(row);
    if (event >= LAG) this.inherited = undefined;
  }

  /** Of a model that has learned this many events. */
  profile(events: number): Profile {
    if (this.inherited) return this.inherited;
    if (this.#latest?.events !== events) {
      const rows = this.#rows.filter(({ event }) => event <= Math.max(events - LAG, events / 2));
      this.#latest = { events, profile: summarise(rows) };
    }
    return this.#latest.profile;
  }

  /** Keeps the profile of all the rows, and none of the rows. */
  settle(): void {
    this.inherited = summarise(this.#rows.splice(0));
    this.#latest = undefined;
  }

  save(): EncoderTrainer['sample'] {
    const rows = this.#rows;
    const columns = rows.at(-1)?.kinds.length ?? 0;
    const [kinds, values] = [new Uint8Array(rows.length * columns), new Float32Array(rows.length * columns)];
    rows.forEach((row, at) => {
      kinds.set(row.kinds, at * columns);
      values.set(row.values, at * columns);
    });
    const widths = Int32Array.from(rows, (row) => row.kinds.length);
    return {
      inherits: this.inherited !== undefined,
      events: Float64Array.from(rows, ({ event }) => event),
      widths,
      kinds,
      values,
    };
  }

  load({ inherits, events, widths, kinds, values }: EncoderTrainer['sample'], mostColumns: number): void {
    const columns = widths.at(-1) ?? 0;
    const ascend = widths.every((width, at) => width >= (widths[at - 1] ?? 0)) && columns <= mostColumns;
    const fit = [kinds, values].every(({ length }) => length === events.length * columns);
    check(ascend && fit && widths.length === events.length && events.length <= SIZE, 'the sample has the wrong shape');
    if (!inherits) this.inherited = undefined;
    this.#rows = Array.from(events, (event, at) => {
      const [from, to] = [at * columns, at * columns + widths[at]];
      return { event, kinds: new Uint8Array(kinds.subarray(from, to)), values: values.slice(from, to) };
    });
  }
}

function summarise(rows: readonly Row[]): Profile {
  const tallies = Array.from({ length: rows.at(-1)?.kinds.length ?? 0 }, () => new Tally());
  for (const { kinds, values } of rows) {
    for (let column = 0; column < kinds.length; column++) tallies[column].add(kinds[column], values[column]);
  }
  return profileOf(tallies, rows.length);
}

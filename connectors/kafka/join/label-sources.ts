// The router's inputs, a partition each, and the order in which it takes from them.
import type { Reader } from '../client/reader.ts';
import type { KafkaRecord } from '../client/types.ts';

/** Where a source stood when the round began, and where its partition ended then. */
interface Round {
  start: number;
  end: number;
}

/** How many labels are in view beyond the next, where the partition has them. */
const LABELS_AHEAD = 5000;
const MOST_LABEL_FETCHES = 4;

/**
 * For each record, the earliest time of it and those after it; 0 if one has none. A record that is stamped ahead of its
 * neighbours thus neither holds them up nor moves the join's time.
 */
export function earliestFromEach(times: number[]): number[] {
  let earliest = Number.POSITIVE_INFINITY;
  for (let index = times.length - 1; index >= 0; index--)
    times[index] = earliest = Math.min(earliest, Math.max(0, times[index]));
  return times;
}

export class LabelSource {
  readonly reader: Reader;
  round: Round = { start: 0, end: 0 };
  #records: KafkaRecord[] = [];
  #times: number[] = [];
  #taken = 0;
  /** Where each of the fetches in hand ended. */
  #fetchEnds: number[] = [];

  constructor(reader: Reader) {
    this.reader = reader;
  }

  get position(): number {
    return this.#records[this.#taken]?.offset ?? this.reader.position;
  }

  get isDone(): boolean {
    return this.position >= this.round.end;
  }

  get shareTaken(): number {
    return (this.position - this.round.start) / (this.round.end - this.round.start);
  }

  /** The time of the next record, or undefined if the source must fetch first. */
  get nextTime(): number | undefined {
    const isShort = this.#records.length - this.#taken < LABELS_AHEAD && this.reader.position < this.round.end;
    // Of large records, fewer must do.
    const hasRoom = isShort && this.position >= (this.#fetchEnds.at(-MOST_LABEL_FETCHES) ?? 0);
    return hasRoom ? undefined : this.#times[this.#taken];
  }

  /** Gives whether it got anywhere. */
  async fetch(wait?: number): Promise<boolean> {
    const from = this.reader.position;
    await this.reader.fill(wait);
    this.#records = this.#records.slice(this.#taken).concat(this.reader.take());
    [this.#times, this.#taken] = [earliestFromEach(this.#records.map(({ timestamp }) => timestamp)), 0];
    if (this.reader.position === from) return false;
    this.#fetchEnds = [...this.#fetchEnds, this.reader.position].slice(-MOST_LABEL_FETCHES);
    return true;
  }

  take(): KafkaRecord {
    return this.#records[this.#taken++];
  }
}

/**
 * The source to turn to, or undefined when all have reached the round's end. That is one that must fetch before the order
 * can be known, or else the one whose next record is oldest. Without timestamps, the partitions are kept level.
 */
export function nextSource(sources: LabelSource[]): LabelSource | undefined {
  let next: LabelSource | undefined;
  let oldest = Number.POSITIVE_INFINITY;
  for (const source of sources) {
    if (source.isDone) continue;
    const time = source.nextTime;
    if (time === undefined) return source;
    if (time > oldest || (time === oldest && source.shareTaken >= (next as LabelSource).shareTaken)) continue;
    next = source;
    oldest = time;
  }
  return next;
}

import type { Connection } from '../client/connection.ts';
import { Reader } from '../client/reader.ts';
import { type Edge, offsetAt } from '../client/topics.ts';
import { type KafkaRecord, nameOf, type Position, type TopicPartition } from '../client/types.ts';
import { SetupError } from '../errors.ts';

/** The version of everything that the pipeline keeps in its own topics. */
const FORMAT = 1;

export function encodeStored(state: object): string {
  return JSON.stringify({ format: FORMAT, ...state });
}

export function decodeStored<T>(text: Buffer | string | null, at: Position): T {
  let state: { format?: unknown } | null = null;
  try {
    state = JSON.parse(String(text));
  } catch {}
  if (state?.format === FORMAT) return state as T;
  const cause =
    typeof state?.format === 'number'
      ? `has format ${state.format}, and this release reads ${FORMAT}. Upgrade hrvfl`
      : 'was not written by hrvfl. Choose another app name';
  throw new SetupError(`The record at offset ${at.offset} of ${nameOf(at)} ${cause}.`);
}

/** Refuses state that was saved for another input topic, where its offsets would mean something else. */
export function checkSameTopic(saved: string, given: string): void {
  if (saved === given) return;
  throw new SetupError(`This app has been reading "${saved}", not "${given}". Use a new app name for a new topic.`);
}

/**
 * Reads ever more of a partition's tail until `interpret` finds what it needs, so that the time taken does not depend
 * on how much compaction has yet to remove. `whole` tells it that there is no more to be had.
 */
export async function readTail<T>(
  connection: Connection,
  place: TopicPartition,
  edge: Edge,
  interpret: (records: KafkaRecord[], whole: boolean) => T | undefined,
): Promise<{ found: T | undefined; reader: Reader }> {
  const start = await offsetAt(connection, 'start', place);
  const end = await offsetAt(connection, edge, place);
  for (let length = 8; ; length *= 4) {
    const from = Math.max(start, end - length);
    const reader = new Reader(connection, place, from);
    const fetches: KafkaRecord[][] = [];
    for await (const records of reader.until(end)) fetches.push(records);
    const found = interpret(fetches.flat(), from === start);
    if (found !== undefined || from === start) return { found, reader };
  }
}

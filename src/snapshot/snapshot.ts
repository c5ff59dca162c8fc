import * as v from 'valibot';
import { BatchSnapshot } from './batch-schemas.ts';
import { parse, within } from './checks.ts';
import { decodeTree, encodeTree, FORMAT } from './container.ts';
import { fromFormat1 } from './format-1.ts';
import { OnlineSnapshot } from './online-schemas.ts';

const Snapshot = v.variant('kind', [OnlineSnapshot, BatchSnapshot]);
export type Snapshot = v.InferOutput<typeof Snapshot>;

/** For each older format, the function that turns its tree into that of the next. */
const MIGRATIONS: Record<number, (tree: unknown) => unknown> = { 1: fromFormat1 };

export function encodeSnapshot(snapshot: Snapshot): Uint8Array {
  return encodeTree(snapshot);
}

/** The contents of a snapshot of any format, in today's schema. */
export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  let { format, tree } = decodeTree(bytes);
  for (; format < FORMAT; format++) tree = within(`its format ${format} contents`, () => MIGRATIONS[format](tree));
  return within('its contents', () => parse(Snapshot, tree));
}

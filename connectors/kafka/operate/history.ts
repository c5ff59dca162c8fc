import type { Connection } from '../client/connection.ts';
import { countPartitions, partitionsOf } from '../client/topics.ts';
import { SetupError } from '../errors.ts';
import { type History, NO_HISTORY, readHistory } from '../stored/history-log.ts';
import type { Outcome } from '../stored/model-schemas.ts';
import { type App, type AppOptions, resolveApp, withApp } from './app.ts';

/** A model that the app has kept. A rollback can also go to any time between two of them. */
export interface KeptModel {
  time: Date;
  examples: number;
  /** Recent accuracy against the labels as given, and the share of them that looked wrong. */
  accuracy: number | null;
  noiseRate: number;
  bytes: number;
}

export interface ModelChange {
  time: Date;
  description: string;
  /** Why the app refused it, or null. */
  refusal: string | null;
  /** A rollback to this time undoes it. Null if it was refused. */
  undo: Date | null;
}

export interface ModelHistory {
  models: KeptModel[];
  changes: ModelChange[];
}

/** The models that an app has kept and the changes that it was asked for, oldest first. */
export async function modelHistory(options: AppOptions): Promise<ModelHistory> {
  const app = resolveApp(options);
  const { checkpoints, changes } = await withApp(app, (connection) => historyOf(connection, app));
  const models = checkpoints.map(({ at, examples, accuracy, noiseRate, bytes }) => ({
    time: new Date(at),
    examples,
    accuracy,
    noiseRate,
    bytes,
  }));
  return { models, changes: changes.map(changeOf) };
}

export async function historyOf(connection: Connection, { app, topics }: App): Promise<History> {
  await partitionsOf(connection, topics.model);
  const exists = (await countPartitions(connection, topics.history)) > 0;
  const history = exists ? await readHistory(connection, topics.history, 'committed') : NO_HISTORY;
  if (history.checkpoints.length > 0) return history;
  throw new SetupError(`The app "${app}" has no history yet. It begins when a worker of this release has started.`);
}

export function changeOf({ at, description, refusal, undo }: Outcome): ModelChange {
  return { time: new Date(at), description, refusal, undo: undo === null ? null : new Date(undo) };
}

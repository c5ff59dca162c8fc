import { type AnyTable, resolveTable } from '../../../src/options/table.ts';
import { Connection } from '../client/connection.ts';
import type { ClientOptions } from '../client/types.ts';
import type { Log } from '../log.ts';
import { aTopicName, type MemberOptions } from '../options.ts';
import { PIPELINE_OPTIONS } from '../pipeline/option-table.ts';
import { type ModelTopics, modelTopics } from '../stored/model-topics.ts';
import { retryAtStart } from '../waiting.ts';

/** Names an app from outside. A worker's own options will do. */
export interface AppOptions extends ClientOptions, Pick<MemberOptions, 'signal' | 'log' | 'skipLost'> {
  app: string;
}

export interface App extends AppOptions {
  log: Log;
  topics: ModelTopics;
}

const APP_OPTIONS: AnyTable = {
  ...PIPELINE_OPTIONS,
  events: { check: aTopicName },
  predictions: { check: aTopicName },
};

export function resolveApp(options: AppOptions): App {
  const resolved = resolveTable<Omit<App, 'topics'>>(APP_OPTIONS, options);
  return { ...resolved, topics: modelTopics(resolved.app) };
}

/** For work that is short, and should report a cluster that does not answer. */
export function withApp<T>(app: App, work: (connection: Connection) => Promise<T>): Promise<T> {
  return retryAtStart(() => Connection.with(app, app.signal, work), app.signal);
}

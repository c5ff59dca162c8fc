import type { OnlineClassifier } from '../../../src/index.ts';
import { Reader } from '../client/reader.ts';
import { partitionsOf } from '../client/topics.ts';
import { SetupError } from '../errors.ts';
import { Draft } from '../pipeline/draft.ts';
import { EXAMPLES_FETCH_BYTES, recordsBefore } from '../pipeline/replay.ts';
import { readSavedState } from '../pipeline/saved-state.ts';
import { isParcel } from '../stored/example-log.ts';
import { type AppOptions, resolveApp, withApp } from './app.ts';

/**
 * The model that an app last published, with its trainer: the last checkpoint, and the examples since. If those are
 * lost, `skipLost` gives the model as far as they go. It only reads, so the workers may run on.
 */
export async function exportModel(options: AppOptions): Promise<OnlineClassifier> {
  const app = resolveApp(options);
  const { topics } = app;
  return withApp(app, async (connection) => {
    await partitionsOf(connection, topics.model);
    const saved = await readSavedState(connection, topics, 'committed');
    if (!saved) throw new SetupError(`The app "${app.app}" has not published a model yet`);
    const draft = new Draft(saved.checkpoint.snapshot);
    const reader = new Reader(connection, { topic: topics.examples, partition: 0 }, saved.position, {
      fetchBytes: EXAMPLES_FETCH_BYTES,
      topicId: saved.manifest.topicIds[topics.examples],
    });
    try {
      for await (const records of recordsBefore(reader, saved.manifest.position))
        draft.replay(records.filter(isParcel));
    } catch (cause) {
      if (!(cause instanceof SetupError)) throw cause;
      const loss = `Cannot read what the model has learned since its last checkpoint, which "${topics.examples}" held`;
      if (!app.skipLost) throw new SetupError(`${loss}. --skip-lost exports it without. ${cause.message}`, { cause });
      app.log({ level: 'error', message: loss, cause: cause.message });
    }
    return draft.model;
  });
}

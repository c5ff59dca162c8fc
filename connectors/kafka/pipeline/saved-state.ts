import type { Connection } from '../client/connection.ts';
import { countPartitions, type Edge } from '../client/topics.ts';
import { BrokerError, SetupError, START_ANEW } from '../errors.ts';
import {
  type CheckpointContents,
  type History,
  NO_HISTORY,
  readCheckpoint,
  readHistory,
} from '../stored/history-log.ts';
import { applyUpdates, lastManifest, type Manifest, openModelLog } from '../stored/model-log.ts';
import type { ModelTopics } from '../stored/model-topics.ts';

/** The model that was last published is the checkpoint, and the examples from its position up to the manifest's. */
export interface SavedState {
  manifest: Manifest;
  history: History;
  checkpoint: CheckpointContents;
  position: number;
}

/** Undefined for an app that has published nothing yet. */
export async function readSavedState(
  connection: Connection,
  topics: ModelTopics,
  edge: Edge,
): Promise<SavedState | undefined> {
  const manifest = await lastManifest(connection, topics.model, edge);
  if (!manifest) return undefined;
  const hasHistory = (await countPartitions(connection, topics.history)) > 0;
  const history = hasHistory ? await readHistory(connection, topics.history, edge) : NO_HISTORY;
  const last = history.checkpoints.at(-1);
  if (last) {
    const checkpoint = await readCheckpoint(connection, topics.history, last);
    return { manifest, history, checkpoint, position: last.position };
  }
  if (!manifest.snapshot.hasTrainer) {
    // One transaction reaches its topics at slightly different times, which only a bystander can see.
    const Fault = edge === 'end' ? SetupError : BrokerError;
    throw new Fault(`"${topics.history}" was deleted or emptied, and the app's checkpoints with it. ${START_ANEW}`);
  }
  const { published } = await openModelLog(connection, topics.model, edge);
  if (!published) throw new SetupError(`The last model in "${topics.model}" has parts missing`);
  const checkpoint = { snapshot: applyUpdates(published.updates), review: null };
  return { manifest: published.manifest, history, checkpoint, position: published.manifest.position };
}

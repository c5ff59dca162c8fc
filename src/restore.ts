import { openFittedModel } from './batch/fitted-model.ts';
import { SnapshotError } from './errors.ts';
import { Arena } from './kernels/arena.ts';
import { inSteps } from './kernels/steps.ts';
import { FrozenClassifier } from './learner/frozen-classifier.ts';
import { classifierOn } from './learner/online-classifier.ts';
import { loadEngine } from './learner/stored-engine.ts';
import { decodeSnapshot, type Snapshot } from './snapshot/snapshot.ts';
import type { Label, Predictor } from './types.ts';

/** The model that a snapshot holds: a `FittedModel`, an `OnlineClassifier`, or without a trainer a `FrozenClassifier`. */
export function restoreModel<L extends Label = Label>(snapshot: Uint8Array): Predictor<L> {
  const stored = decodeSnapshot(snapshot);
  if (stored.kind === 'batch') return openFittedModel(stored);
  const classifier = classifierOn<L>(loadEngine(stored));
  return stored.trainer ? classifier : new FrozenClassifier(classifier);
}

/** An online model's snapshot without its trainer, which takes most of the time to open. */
export function restoreFrozen(snapshot: Uint8Array): FrozenClassifier {
  return openFrozen(decodeSnapshot(snapshot));
}

/**
 * The same for a decoded snapshot, in steps so short that an event loop can have its turns between them. It takes over the
 * memory of `spent`, an arena that it gave before.
 */
export function* openFrozenInSteps(
  stored: Snapshot,
  spent?: Arena,
): Generator<void, { model: FrozenClassifier; arena: Arena }> {
  let arena!: Arena;
  let model!: FrozenClassifier;
  yield* inSteps(() => void (arena = new Arena(spent)));
  yield* inSteps(() => void (model = openFrozen(stored, arena)));
  return { model, arena };
}

function openFrozen(stored: Snapshot, arena?: Arena): FrozenClassifier {
  if (stored.kind === 'batch') throw new SnapshotError('the snapshot holds a batch model, not an online one');
  return new FrozenClassifier(classifierOn(loadEngine({ ...stored, trainer: null }, arena)));
}

import { readFile } from 'node:fs/promises';
import { SnapshotError } from '../../src/errors.ts';
import { OnlineClassifier, restoreModel } from '../../src/index.ts';
import type { Predictor } from '../../src/types.ts';
import { replaceFile } from './replace-file.ts';

/** Replaces the file atomically with the model's snapshot. */
export function saveModel(path: string, model: Pick<Predictor, 'snapshot'>): Promise<void> {
  return replaceFile(path, model.snapshot());
}

/** Opens an online or a batch model, to predict with. */
export function loadModel(path: string): Promise<Predictor> {
  return load(path, restoreModel);
}

/** Opens an online model, to carry on learning. */
export function loadClassifier(path: string): Promise<OnlineClassifier> {
  return load(path, (bytes) => OnlineClassifier.restore(bytes));
}

async function load<Model>(path: string, restore: (bytes: Uint8Array) => Model): Promise<Model> {
  const bytes = await readFile(path);
  try {
    return restore(bytes);
  } catch (error) {
    if (!(error instanceof SnapshotError)) throw error;
    throw new SnapshotError(`${path}: ${error.message}`, { cause: error });
  }
}

import { Observable } from 'rxjs';
import type { DriftEvent } from '../types.ts';

export interface DriftSource {
  onDrift(listener: (event: DriftEvent) => void): () => void;
}

/** Emits each drift that the model confirms from now on, whoever is teaching it. It never completes. */
export function drifts(model: DriftSource): Observable<DriftEvent> {
  if (typeof model?.onDrift !== 'function') throw new TypeError('drifts needs an OnlineClassifier');
  return new Observable((subscriber) => model.onDrift((event) => subscriber.next(event)));
}

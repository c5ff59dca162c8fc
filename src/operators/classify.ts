import type { OperatorFunction } from 'rxjs';
import type { Features, Label, Predictor } from '../types.ts';
import type { Predicted, Rejected, Rejection } from './events.ts';
import { extend } from './extend.ts';
import { modelOperator } from './model-operator.ts';

/**
 * Emits a copy of each event with its `prediction`, synchronously. It never changes the model, so any number of
 * subscribers can share one. A bad event is emitted with `prediction: null` and an `error`, and the stream goes on.
 */
export function classify<E extends { features: Features } | Rejection, L extends Label = Label>(
  model: Pick<Predictor<L>, 'predict'>,
): OperatorFunction<E, Predicted<E, L> | Rejected<E>> {
  if (typeof model?.predict !== 'function') throw new TypeError('classify needs a model, such as an OnlineClassifier');
  return modelOperator(model, (event: E) => {
    const prediction = model.predict((event as { features: Features }).features);
    return extend(event, { prediction }) as Predicted<E, L>;
  });
}

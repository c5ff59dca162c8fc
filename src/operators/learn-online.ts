import type { OperatorFunction } from 'rxjs';
import { checkTrusted } from '../stream/join-checks.ts';
import type { Features, Label, LearnOptions, LearnResult, Prediction, Predictor } from '../types.ts';
import type { Learned, Rejected, Rejection, StreamEvent } from './events.ts';
import { answerOf, givenLabel } from './given-label.ts';
import { modelOperator } from './model-operator.ts';

export interface LearningModel<L extends Label = Label> extends Pick<Predictor<L>, 'predict'> {
  learn(features: Features, label: L, options?: LearnOptions<L>): LearnResult<L>;
}

/**
 * Predicts every event, learns from those with a label, and emits a copy with its `prediction` and `suspicion`,
 * synchronously. An event from `joinLabels` keeps the prediction made at the time. A bad event is emitted with
 * `prediction: null` and an `error`; the model is untouched and the stream goes on.
 *
 * The model is the caller's and outlives the subscription, part-filled batch included. Each subscriber trains it, so
 * `share()` the result rather than subscribing twice.
 */
export function learnOnline<E extends StreamEvent<L> | Rejection, L extends Label = Label>(
  model: LearningModel<L>,
): OperatorFunction<E, Learned<E, L> | Rejected<E>> {
  if (typeof model?.learn !== 'function') {
    throw new TypeError('learnOnline needs an OnlineClassifier; use classify with a model that only predicts');
  }
  return modelOperator(model, (event: E) => {
    const { prediction, suspicion } = predictAndLearn(model as LearningModel, event as StreamEvent);
    // As `extend`, but naming the fields saves a second spread for every event.
    return { __proto__: Object.prototype, ...event, prediction, suspicion } as unknown as Learned<E, L>;
  });
}

function predictAndLearn(
  model: LearningModel,
  event: StreamEvent & { prediction?: Prediction | null },
): { prediction: Prediction; suspicion: number | null } {
  const { features, late } = event;
  const given = givenLabel(event);
  if (given.label == null) return { prediction: model.predict(features), suspicion: null };
  const { label, weight, trusted, source, auditOf } = given;
  if ((weight ?? trusted ?? source ?? auditOf) === undefined && !late) return model.learn(features, label);
  checkTrusted(trusted);
  const options = { weight, trusted, source, auditOf, answered: answerOf(event), late: late === true };
  const result = model.learn(features, label, options);
  return options.late && event.prediction ? { prediction: event.prediction, suspicion: result.suspicion } : result;
}

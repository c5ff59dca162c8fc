import { OnlineClassifier } from '../../../src/index.ts';
import { checkValue } from '../../../src/options/checks.ts';
import { checkNames, resolveTable } from '../../../src/options/table.ts';
import { checkDefaultLabel } from '../../../src/stream/join-options.ts';
import { resolveReviewOptions } from '../../../src/stream/review-options.ts';
import { joinTopics } from '../join/partitions.ts';
import { aTopicName } from '../options.ts';
import { checkRegistry } from '../registry/options.ts';
import { modelTopics } from '../stored/model-topics.ts';
import { HOOKS } from './hooks.ts';
import { PIPELINE_OPTIONS } from './option-table.ts';
import type { PipelineOptions, Settings } from './options.ts';

/** Fills in the defaults, and refuses options that do not go together. */
export function resolveOptions(options: PipelineOptions): Settings {
  const resolved = resolveTable<Omit<Settings, 'own'>>(PIPELINE_OPTIONS, options);
  const { app, follow = app, codec } = resolved;
  const own = Object.freeze({
    ...modelTopics(app),
    model: modelTopics(follow).model,
    start: `${app}.start`,
    offsets: `${app}.offsets`,
    ...joinTopics(app),
  });
  const settings: Settings = Object.freeze({ ...resolved, own });
  // A module or an instance may hold other things, but in a literal another name is a slip.
  if (Object.getPrototypeOf(codec) === Object.prototype) checkNames(codec, HOOKS, 'codec.');
  checkTopics(settings);
  checkMode(settings);
  checkModel(settings);
  checkRegistry(settings.schemaRegistry);
  if (settings.review.budget !== undefined) resolveReviewOptions(settings.review);
  return settings;
}

function checkTopics({ events, predictions, labels, suspects, drift, reviewQueue, deadLetters, own }: Settings): void {
  const topics = {
    events,
    predictions,
    ...(labels === undefined ? {} : { labels }),
    suspects,
    drift,
    reviewQueue,
    deadLetters,
  };
  const uses = new Map(Object.values(own).map((name) => [name, "the pipeline's own state"]));
  for (const [option, name] of Object.entries(topics)) {
    checkValue(option, name, aTopicName);
    if (uses.has(name)) throw new TypeError(`The topic "${name}" cannot serve both ${uses.get(name)} and ${option}`);
    uses.set(name, option);
  }
}

function checkMode({ predictOnly, frozen, labels, model, follow, fields, join, review }: Settings): void {
  if (predictOnly && labels !== undefined) {
    throw new TypeError('A predict-only pipeline has no use for labels; a frozen one is scored against them');
  }
  if (frozen && (predictOnly || !model))
    throw new TypeError('A frozen pipeline needs a model, and is not predict-only');
  if (review.budget !== undefined && (predictOnly || frozen)) {
    throw new TypeError('Only a pipeline that learns has a review queue');
  }
  if (join.defaultLabel !== undefined && labels === undefined)
    throw new TypeError('A default label needs a labels topic');
  checkDefaultLabel(join);
  if (follow !== undefined && (!predictOnly || model)) {
    throw new TypeError('Only a predict-only pipeline without a model of its own can follow another');
  }
  if (fields.flat && fields.features !== undefined) throw new TypeError('A flat event has no features field');
  if (fields.idFromKey && fields.id !== undefined) throw new TypeError('The id is either the key or a field, not both');
}

function checkModel({ predictOnly, frozen, model, modelOptions = {}, reasons }: Settings): void {
  if (Object.keys(modelOptions).length > 0 && (model || predictOnly)) {
    throw new TypeError('Model options are for a new model; a saved or followed one has its own');
  }
  if (model && !predictOnly && !frozen && !(model instanceof OnlineClassifier)) {
    throw new TypeError('A batch model cannot learn: run it predict-only or frozen, or pass its toOnline()');
  }
  if (model && reasons > 0 && !('explain' in model)) throw new TypeError('A batch model gives no reasons');
}

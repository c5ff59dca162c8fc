import * as v from 'valibot';
import {
  type ClassifierOptions,
  type Explanation,
  OnlineClassifier,
  type Prediction,
  type Predictor,
} from '../../../src/index.ts';
import {
  aBoolean,
  aFunction,
  aName,
  aRecord,
  checkValue,
  listOf,
  mustBe,
  numberIn,
  objectWith,
  wholeNumberIn,
  wordOr,
} from '../../../src/options/checks.ts';
import { checkNames, Derived, type Option, type OptionTable, resolveTable } from '../../../src/options/table.ts';
import { checkDefaultLabel } from '../../../src/stream/join-options.ts';
import type { EventId, JoinLimits } from '../../../src/stream/join-types.ts';
import { REVIEW_OPTIONS, type ReviewOptions, resolveReviewOptions } from '../../../src/stream/review-options.ts';
import type { ClientOptions, KafkaRecord } from '../client/types.ts';
import { DISK_JOIN_LIMITS } from '../join/options.ts';
import { type JoinTopics, joinTopics } from '../join/partitions.ts';
import { aTime, aTopicName, CLIENT_OPTIONS, MEMBER_OPTIONS, type MemberOptions } from '../options.ts';
import { checkRegistry, REGISTRY_OPTIONS, type RegistryOptions } from '../registry/options.ts';
import { MAX_FAILURES } from './hooks.ts';

/** Where a record keeps each part; by default, under the part's own name. A dot reaches into a nested object. */
export interface Fields {
  id?: string;
  features?: string;
  label?: string;
  weight?: string;
  trusted?: string;
  source?: string;
  auditOf?: string;
  flat?: boolean;
  idFromKey?: boolean;
}

export interface Output {
  /** Null for an event without one. */
  id: EventId | null;
  prediction: Prediction;
  /** With the option `reasons`: the inputs that moved the prediction most, as `explain` gives them. */
  reasons?: Pick<Explanation, 'against' | 'inputs'>;
  /** With the option `carry`: the event's values by their paths, null where it has none. */
  fields?: Record<string, unknown>;
}

/**
 * Hooks for other formats; any may be async. When one throws, the record becomes a dead letter, unless the error has
 * `retriable: true` or is an outage, or `maxFailures` records in a row fail: then the batch is tried again.
 */
export interface Codec {
  /** Gives the object that `fields` describes. */
  decodeEvent?: (record: KafkaRecord) => unknown;
  decodeLabel?: (record: KafkaRecord) => unknown;
  encodePrediction?: (output: Output, event: KafkaRecord) => Uint8Array | string | Promise<Uint8Array | string>;
}

/** `hrvfl help kafka` and docs/kafka.md give each one's meaning and default. Times are in milliseconds. */
export interface PipelineOptions extends ClientOptions, MemberOptions {
  app: string;
  events: string;
  predictions: string;
  labels?: string;
  suspects?: string;
  drift?: string;
  reviewQueue?: string;
  deadLetters?: string;
  startFrom?: 'beginning' | 'end' | Date | number;
  /** What a new application starts from, or, with `predictOnly` or `frozen`, the model to serve. It is not changed. */
  model?: Predictor;
  /** The options of a new application's model. */
  modelOptions?: ClassifierOptions;
  predictOnly?: boolean;
  frozen?: boolean;
  follow?: string;
  reasons?: number;
  carry?: string[];
  /** There is a review queue only if this has a budget. */
  review?: ReviewOptions;
  historyBytes?: number;
  fields?: Fields;
  codec?: Codec;
  schemaRegistry?: RegistryOptions;
  maxFailures?: number;
  join?: JoinLimits;
  stateDir?: string;
  suspectAbove?: number;
  maxLead?: number;
  commitInterval?: number;
}

type Optional = keyof ClientOptions | 'labels' | 'model' | 'modelOptions' | 'follow' | 'signal' | 'stateDir';

export interface Settings extends Required<Omit<PipelineOptions, Optional>>, Pick<PipelineOptions, Optional> {
  /** The pipeline's own topics. */
  own: ModelTopics & { start: string; offsets: string } & JoinTopics;
}

export type ModelTopics = Record<'model' | 'history' | 'examples', string>;

export function modelTopics(app: string): ModelTopics {
  return { model: `${app}.model`, history: `${app}.history`, examples: `${app}.examples` };
}

export const HOOKS = ['decodeEvent', 'decodeLabel', 'encodePrediction'] as const;

const SHAPES = 'Other shapes of record (a dot reaches into a nested object):';

function field(part: string, exception: string = ''): Option<string> {
  const help = `(default: ${part}${exception})`;
  return { check: aName, flag: `--${part.replace('Of', '-of')}-field <name>`, help, heading: SHAPES };
}

const FIELD_OPTIONS: OptionTable<Fields> = {
  flat: { check: aBoolean, flag: '--flat', help: 'everything but the id and the label is a feature', heading: SHAPES },
  id: field('id'),
  idFromKey: { check: aBoolean, flag: '--id-from-key', help: "the id is the record's key", heading: SHAPES },
  features: field('features'),
  label: field('label'),
  weight: field('weight', ', except in a flat event'),
  trusted: field('trusted', ', except in a flat event'),
  source: field('source', ', except in a flat event'),
  auditOf: field('auditOf', ', except in a flat event'),
};

const REVIEWS = 'The review queue:';

const REVIEW_QUEUE_OPTIONS: OptionTable<ReviewOptions> = {
  budget: {
    ...REVIEW_OPTIONS.budget,
    check: wholeNumberIn(1, 10_000),
    default: undefined,
    help: 'queue this many rows for review out of each round of labels',
    heading: REVIEWS,
  },
  outOf: {
    ...REVIEW_OPTIONS.outOf,
    default: new Derived('20 times the budget', ({ budget = 1 }: ReviewOptions) => 20 * budget),
    flag: '--out-of <labels>',
    help: 'how many labels make a round',
    heading: REVIEWS,
  },
  auditShare: { ...REVIEW_OPTIONS.auditShare, heading: REVIEWS },
  seed: REVIEW_OPTIONS.seed,
};

function topic(flag: string, help: string): Option<string> {
  return { check: aTopicName, flag, help, heading: 'Topics:' };
}

function sideTopic(suffix: string, help: string, flag: string = suffix): Option<string, PipelineOptions> {
  const name = new Derived(`APP.${suffix}`, ({ app }: PipelineOptions) => `${app}.${suffix}`);
  return { ...topic(`--${flag} <topic>`, help), default: name };
}

const aHook = v.optional(aFunction());

export const PIPELINE_OPTIONS: OptionTable<PipelineOptions> = {
  ...CLIENT_OPTIONS,
  app: {
    ...topic('--app <name>', "names the group and the pipeline's own topics; workers with one name share one model"),
    required: true,
  },
  events: { ...topic('--events <topic>', 'JSON { id?, features, label? }'), required: true },
  predictions: {
    ...topic('--predictions <topic>', "JSON { id, prediction }, with the event's key; created if missing"),
    required: true,
  },
  labels: topic('--labels <topic>', 'late labels, JSON { id, label }'),
  suspects: sideTopic('suspects', 'labels that look wrong'),
  drift: sideTopic('drift', 'drift events'),
  reviewQueue: sideTopic('review', 'rows to check, with --budget', 'review-queue'),
  deadLetters: sideTopic('dead-letters', 'records that cannot be used'),
  startFrom: {
    check: wordOr('beginning', wordOr('end', aTime)),
    default: 'beginning',
    flag: '--start-from <when>',
    help: 'where a new app starts to read: beginning, end or a time',
    heading: 'Topics:',
  },
  model: { check: objectWith('a model', 'predict'), byReference: true },
  modelOptions: { check: aRecord() },
  predictOnly: {
    check: aBoolean,
    default: false,
    flag: '--predict-only',
    help: 'learn nothing; without --model, serve the last model of the app',
    heading: 'Modes:',
  },
  frozen: {
    check: aBoolean,
    default: false,
    flag: '--frozen',
    help: 'serve --model and score it against the labels, but learn nothing',
    heading: 'Modes:',
  },
  follow: {
    check: aTopicName,
    flag: '--follow <app>',
    help: "with --predict-only, serve another app's live model",
    heading: 'Modes:',
  },
  reasons: {
    check: wholeNumberIn(0, 1000),
    default: 0,
    flag: '--reasons <n>',
    help: 'add the inputs that moved each prediction most',
    heading: 'Predictions:',
  },
  carry: {
    check: listOf('field names', aName),
    default: [],
    flag: '--carry <fields>',
    help: 'copy these fields of each event to its prediction, like features.amount',
    heading: 'Predictions:',
  },
  review: { options: REVIEW_QUEUE_OPTIONS },
  fields: { options: FIELD_OPTIONS },
  codec: {
    check: v.object(Object.fromEntries(HOOKS.map((hook) => [hook, aHook])), mustBe('an object with hooks')),
    default: {},
    byReference: true,
  },
  join: { options: DISK_JOIN_LIMITS },
  stateDir: {
    check: aName,
    flag: '--state-dir <folder>',
    help: "where the join keeps its copy of the waiting events (default: in the system's temporary folder)",
  },
  schemaRegistry: { options: REGISTRY_OPTIONS },
  maxFailures: {
    check: wholeNumberIn(1, 1_000_000),
    default: MAX_FAILURES,
    flag: '--max-failures <records>',
    help: 'pause when a codec or the registry fails on this many in a row',
  },
  historyBytes: {
    check: numberIn(0),
    default: 500_000_000,
    flag: '--history-bytes <size>',
    help: 'the room for earlier models to roll back to, like 2GB',
  },
  suspectAbove: {
    check: numberIn(0, 1),
    default: 0.5,
    flag: '--suspect-above <p>',
    help: 'report labels that are this likely to be wrong',
  },
  maxLead: {
    check: numberIn(1),
    default: 20_000,
    flag: '--max-lead <events>',
    help: 'how far a partition is scored ahead of the model',
  },
  commitInterval: {
    check: numberIn(0, 60_000),
    default: 50,
    flag: '--commit-interval <time>',
    help: 'the least time between commits',
  },
  ...MEMBER_OPTIONS,
  // The least that Kafka allows by default. A takeover by mistake costs little, since nothing is repeated.
  sessionTimeout: { ...MEMBER_OPTIONS.sessionTimeout, default: 6000 },
};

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

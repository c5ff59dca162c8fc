import { checkRange } from '../../../src/check-range.ts';
import { type ClassifierOptions, OnlineClassifier, type Prediction, type Predictor } from '../../../src/index.ts';
import { resolveLimits } from '../../../src/stream/join-checks.ts';
import type { EventId, JoinLimits } from '../../../src/stream/join-types.ts';
import { checkSessionTimeout } from '../checks.ts';
import { checkClientOptions } from '../client/connection.ts';
import { checkTopicName } from '../client/topics.ts';
import type { ClientOptions, KafkaRecord } from '../client/types.ts';
import { DEFAULT_SESSION_TIMEOUT_MS } from '../group.ts';
import { type Log, silent } from '../log.ts';

/** Where a record keeps each part. A dot reaches into a nested object. */
export interface Fields {
  /** Default `id`. */
  id?: string;
  /** Default `features`. */
  features?: string;
  /** Default `label`. */
  label?: string;
  /** Default `weight` and `trusted`. In a flat event those are features unless they are named here. */
  weight?: string;
  trusted?: string;
  /** Everything in an event but its id and label is a feature. */
  flat?: boolean;
  /** The id is the record's key. */
  idFromKey?: boolean;
}

export interface Output {
  /** Null for an event without one. */
  id: EventId | null;
  prediction: Prediction;
}

/**
 * Hooks for formats other than JSON; any may be async. When one throws, the record becomes a dead letter, unless the
 * error has `retriable: true` or is a failed system call: then the batch is tried again.
 */
export interface Codec {
  /** Gives the object that `fields` describes. */
  decodeEvent?: (record: KafkaRecord) => unknown;
  decodeLabel?: (record: KafkaRecord) => unknown;
  encodePrediction?: (output: Output, event: KafkaRecord) => Uint8Array | string | Promise<Uint8Array | string>;
}

export interface PipelineOptions extends ClientOptions {
  /** Names the consumer group, the transactional ids and the pipeline's own topics. */
  app: string;
  events: string;
  /** Created if it is missing. */
  predictions: string;
  /** Late labels, with any keys and any number of partitions. */
  labels?: string;
  /** Default `<app>.suspects`, `<app>.drift` and `<app>.dead-letters`. */
  suspects?: string;
  drift?: string;
  deadLetters?: string;
  /** What a new application starts from, or, with `predictOnly`, the model to serve. It is not changed. */
  model?: Predictor;
  /** The options of a new application's model. */
  modelOptions?: ClassifierOptions;
  /** Learn nothing. Without `model`, serve the live model of the application `follow`, by default this one. */
  predictOnly?: boolean;
  follow?: string;
  fields?: Fields;
  codec?: Codec;
  join?: JoinLimits;
  /** A label goes to the suspects topic when the chance that it is wrong is above this. Default 0.5. */
  suspectAbove?: number;
  /** The most events of one partition that are scored ahead of the served model. Default 20,000. */
  maxLead?: number;
  /** The least milliseconds between a task's commits while it is caught up. Default 50. */
  commitInterval?: number;
  /** Milliseconds of silence after which a worker's tasks go to the others. Default 10,000. */
  sessionTimeout?: number;
  /** Carry on when retention has deleted records that were not read yet. By default that is an error. */
  skipLost?: boolean;
  /** Aborting it is the same as `stop()`, and also ends a start that is still waiting for the cluster. */
  signal?: AbortSignal;
  log?: Log;
}

type Optional = keyof ClientOptions | 'labels' | 'model' | 'modelOptions' | 'follow' | 'signal';

export interface Settings extends Required<Omit<PipelineOptions, Optional>>, Pick<PipelineOptions, Optional> {
  /** The pipeline's own topics. */
  own: { offsets: string; model: string; examples: string; pending: string; join: string };
}

export const PIPELINE_DEFAULTS = {
  suspectAbove: 0.5,
  maxLead: 20_000,
  commitInterval: 50,
  sessionTimeout: DEFAULT_SESSION_TIMEOUT_MS,
};

export function resolveOptions(options: PipelineOptions): Settings {
  const { app, follow = app } = options;
  checkClientOptions(options);
  checkTopicName('app', app);
  checkTopicName('follow', follow);
  const defaults = {
    ...PIPELINE_DEFAULTS,
    suspects: `${app}.suspects`,
    drift: `${app}.drift`,
    deadLetters: `${app}.dead-letters`,
    predictOnly: false,
    skipLost: false,
    fields: {},
    codec: {},
    log: silent,
  };
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const settings: Settings = {
    ...defaults,
    ...(given as unknown as PipelineOptions),
    join: resolveLimits(options.join ?? {}),
    own: {
      offsets: `${app}.offsets`,
      model: `${follow}.model`,
      examples: `${app}.examples`,
      pending: `${app}.pending`,
      join: `${app}.join`,
    },
  };
  checkRange('suspectAbove', settings.suspectAbove, 0, 1);
  checkRange('maxLead', settings.maxLead, 1);
  checkRange('commitInterval', settings.commitInterval, 0, 60_000);
  checkSessionTimeout(settings.sessionTimeout);
  checkTopics(settings);
  checkMode(settings);
  return settings;
}

function checkTopics({ events, predictions, labels, suspects, drift, deadLetters, own }: Settings): void {
  const topics = { events, predictions, ...(labels === undefined ? {} : { labels }), suspects, drift, deadLetters };
  const uses = new Map(Object.values(own).map((name) => [name, "the pipeline's own state"]));
  for (const [option, name] of Object.entries(topics)) {
    checkTopicName(option, name);
    if (uses.has(name)) throw new TypeError(`The topic "${name}" cannot serve both ${uses.get(name)} and ${option}`);
    uses.set(name, option);
  }
}

function checkMode({ predictOnly, labels, model, modelOptions, follow, fields }: Settings): void {
  const hasModelOptions = Object.keys(modelOptions ?? {}).length > 0;
  if (predictOnly && labels !== undefined) throw new TypeError('A predict-only pipeline has no use for labels');
  if (follow !== undefined && (!predictOnly || model)) {
    throw new TypeError('Only a predict-only pipeline without a model of its own can follow another');
  }
  if (hasModelOptions && (model || predictOnly)) {
    throw new TypeError('Model options are for a new model; a saved or followed one has its own');
  }
  if (model && !predictOnly && !(model instanceof OnlineClassifier)) {
    throw new TypeError('A batch model cannot learn: run it predict-only, or pass its toOnline()');
  }
  if (fields.flat && fields.features !== undefined) throw new TypeError('A flat event has no features field');
  if (fields.idFromKey && fields.id !== undefined) throw new TypeError('The id is either the key or a field, not both');
}

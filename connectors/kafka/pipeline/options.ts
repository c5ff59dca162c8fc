import type { ClassifierOptions, Explanation, Prediction, Predictor } from '../../../src/index.ts';
import type { EventId, JoinLimits } from '../../../src/stream/join-types.ts';
import type { ReviewOptions } from '../../../src/stream/review-options.ts';
import type { ClientOptions, KafkaRecord } from '../client/types.ts';
import type { JoinTopics } from '../join/partitions.ts';
import type { MemberOptions } from '../options.ts';
import type { RegistryOptions } from '../registry/options.ts';
import type { ModelTopics } from '../stored/model-topics.ts';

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

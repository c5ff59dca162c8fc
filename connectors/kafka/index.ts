export type { ClientOptions, KafkaRecord } from './client/types.ts';
export { BrokerError, SetupError } from './errors.ts';
export { fromKafka, type SourceOptions } from './from-kafka.ts';
export type { Log, LogEntry } from './log.ts';
export { exportModel } from './pipeline/export.ts';
export type { Codec, Fields, Output, PipelineOptions } from './pipeline/options.ts';
export { type Pipeline, runPipeline } from './pipeline/run.ts';
export type * from './stats.ts';
export { type KafkaMessage, type SinkOptions, toKafka } from './to-kafka.ts';

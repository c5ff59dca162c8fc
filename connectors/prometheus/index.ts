export type { MetricsOptions, MetricsRegistry } from './collector.ts';
export { type MeasuredJoin, registerJoinMetrics } from './join.ts';
export { type MeasuredModel, registerMetrics } from './model.ts';
export { type MeasuredPipeline, registerPipelineMetrics } from './pipeline.ts';
export { type MetricsServer, type ServeOptions, serveMetrics } from './server.ts';

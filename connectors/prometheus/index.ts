export { type MetricsServer, type ServeOptions, serveMetrics } from './server.ts';

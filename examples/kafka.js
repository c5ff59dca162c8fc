// Run the exactly-once pipeline inside your own service, with metrics. In three terminals:
//
//   npm run broker                           prints HOST:PORT
//   npm start -- --brokers HOST:PORT --loop  creates and feeds the topic demo-events
//   node examples/kafka.js HOST:PORT         start it again for a second worker
import { runPipeline } from 'hrvfl/kafka';
import { registerPipelineMetrics, serveMetrics } from 'hrvfl/prometheus';

const [brokers] = process.argv.slice(2);
if (!brokers) throw new Error('Usage: node examples/kafka.js HOST:PORT');

const pipeline = await runPipeline({
  brokers: brokers.split(','),
  app: 'demo',
  events: 'demo-events',
  predictions: 'demo-predictions',
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void pipeline.stop());

registerPipelineMetrics(pipeline, { name: 'demo' });
const server = await serveMetrics({
  port: 0,
  healthy: () => pipeline.health().healthy,
  ready: () => pipeline.health().ready,
});
console.log(`metrics at ${server.url}/metrics`);

try {
  await pipeline.done;
} finally {
  await server.close();
}
const { events, learned } = pipeline.stats();
console.log(`predicted ${events} events and learned ${learned} labels`);

// Runs a throw-away Kafka on loopback until interrupted: npm run broker [-- --port 9092 --nodes 3 --topic events:6]
import { parseArgs } from 'node:util';
import { startCluster } from './broker/cluster.ts';
import { createTopics } from './broker/topics.ts';

const { values } = parseArgs({
  options: { port: { type: 'string' }, nodes: { type: 'string' }, topic: { type: 'string', multiple: true } },
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));

const { brokers } = await startCluster({
  nodes: Number(values.nodes ?? 1),
  port: values.port === undefined ? undefined : Number(values.port),
});
const topics = (values.topic ?? []).map((topic) => topic.split(':'));
await createTopics(brokers, Object.fromEntries(topics.map(([name, partitions = 1]) => [name, Number(partitions)])));
console.log(brokers.join(','));

import { expect, it, onTestFinished } from 'vitest';
import { followModel, runPipeline } from '../../connectors/kafka/index.ts';
import { startCluster } from '../../scripts/broker/cluster.ts';
import { describeKafka } from './support/broker.ts';
import { newApp, sendJson, until } from './support/kafka.ts';

describeKafka('followModel', () => {
  it('answers while Kafka is down, says so, and catches up afterwards', async () => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const app = await newApp(cluster.brokers);
    const teach = (label) => sendJson(app.brokers, app.events, [{ features: { x: 1 }, label }]);
    const pipeline = await runPipeline(app);
    onTestFinished(() => pipeline.stop());
    const live = await followModel(app);
    onTestFinished(() => live.close());
    await teach('first');
    await until('the first label', () => live.version === 1);

    await cluster.kill(0, 'SIGTERM');
    const { age } = live;
    await until('the follower to notice', () => !live.isCurrent);
    await cluster.revive(0);
    expect(live.predict({ x: 1 }).label).toBe('first');
    expect(live.age).toBeGreaterThan(age);
    await teach('second');
    await until('the second label', () => live.version === 2 && live.isCurrent);
  });
});

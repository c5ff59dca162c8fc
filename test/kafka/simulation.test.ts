// Real workers on the stand-ins of simulation/driver.ts. SCHEDULES and FIRST_SEED choose other schedules.
import { it, vi } from 'vitest';
import { Disk } from '../../connectors/kafka/join/disk.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { MemoryDisk, World } from './simulation/driver.ts';
import { runSchedule } from './simulation/schedule.ts';
import { EPOCH } from './simulation/time.ts';

const [SCHEDULES, FIRST_SEED] = [Number(process.env.SCHEDULES ?? 1000), Number(process.env.FIRST_SEED ?? 1)];

vi.mock('node:timers/promises', async () => {
  const { World } = await import('./simulation/driver.ts');
  const setTimeout = (milliseconds, _value, { signal }) => World.current.time.sleep(milliseconds, signal);
  return { setTimeout, setImmediate: async () => {} };
});
vi.mock('../../connectors/kafka/client/connection.ts', async () => ({
  Connection: (await import('./simulation/driver.ts')).MemoryConnection,
}));
vi.mock('../../connectors/kafka/client/fetch.ts', () => ({ fetchBatches: (broker, request) => broker.fetch(request) }));
vi.mock('../../connectors/kafka/client/read-batches.ts', () => ({ readBatches: (fetched) => fetched }));
vi.mock('../../connectors/kafka/client/produce.ts', async (original) => ({
  ...(await original()),
  produce: (connection, writes, options) => connection.produce(writes, options),
}));
vi.mock('../../connectors/kafka/client/topics.ts', async (original) => ({
  ...(await original()),
  createTopic: async (connection, topic) => connection.createTopic(topic),
}));
vi.mock('../../connectors/kafka/pipeline/learner.ts', () => ({
  runLearner: ({ claim }) =>
    new Promise((resolve) => (claim.signal.aborted ? resolve() : (claim.signal.onabort = resolve))),
}));
vi.mock('../../connectors/kafka/pipeline/served-model.ts', () => ({
  ServedModel: class {
    predictor = { predict: () => ({ label: 'given', confidence: 1, probabilities: { given: 1 }, modelVersion: 0 }) };
    seen = {};
    async watch() {}
  },
}));

// Spies would remember every call.
const replacements = [
  [Date, 'now', () => EPOCH + World.current.time.now],
  [performance, 'now', () => World.current.time.now],
  [Math, 'random', () => World.current.random()],
  [Disk, 'open', (machine, identity) => MemoryDisk.open(machine, identity)],
];

it(`does everything exactly once under ${SCHEDULES} seeded schedules of crashes, partitions and bad disks`, {
  tags: 'slow',
  timeout: 600_000,
}, async () => {
  const model = new OnlineClassifier({ hidden: 8 });
  const bytes = model.snapshot();
  model.snapshot = () => bytes;
  const originals = replacements.map(([owner, name]) => owner[name]);
  try {
    for (const [owner, name, standIn] of replacements) owner[name] = standIn;
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++) await runSchedule(seed, model);
  } finally {
    for (const [index, [owner, name]] of replacements.entries()) owner[name] = originals[index];
  }
});

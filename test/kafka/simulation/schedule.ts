import assert from 'node:assert/strict';
import { runPipeline } from '../../../connectors/kafka/index.ts';
import { joinTaskOf } from '../../../connectors/kafka/join/partitions.ts';
import { unpackParcel } from '../../../connectors/kafka/stored/parcels.ts';
import { Killed, World } from './driver.ts';
import { EPOCH } from './time.ts';

const [EVENTS, TRAFFIC_MS, TTL, SESSION_MS, PATIENCE_MS] = [24, 1200, 800, 2000, 60_000];

const FAULTS = {
  kill: ({ anyWorker, addWorker }) => ((anyWorker().isDead = true), addWorker()),
  stop: ({ anyWorker, addWorker, stop }) => (stop(anyWorker()), addWorker()),
  join: ({ addWorker }) => addWorker(),
  cutOff: ({ world, anyWorker }) => (anyWorker().cutOffUntil = world.time.now + world.below(2 * SESSION_MS)),
  compact: ({ world }) => world.log.compact(),
  loseDisks: ({ world }) => world.files.clear(),
  /** Some of a file goes back to what it was, as after a power cut, or another task's file takes its place. */
  muddleDisk({ world }) {
    const [file, other] = [0, 1].map(() => world.pick([...world.files.values()]));
    if (!file) return;
    const earlier = [...other.values].filter(() => world.random() < 0.7);
    world.time.after(world.below(500), () => (file.values = new Map([...file.values, ...earlier])));
  },
};

/** Runs workers through the traffic and the faults that the seed gives, and throws unless all was done exactly once. */
export async function runSchedule(seed, model) {
  const world = new World(seed);
  const partitions = 1 + world.below(3);
  const join = {
    ttl: TTL,
    defaultLabel: world.pick([undefined, 'silent']),
    maxPending: world.pick([undefined, undefined, 4]),
  };
  for (const name of ['events', 'labels']) world.log.create({ name, partitions: name === 'events' ? partitions : 2 });
  const sent = sendTraffic(world);
  const [failures, faults] = [[], []];
  const endings: Promise<unknown>[] = [];
  const alive = () => [...world.workers.values()].filter(({ isDead, stopping }) => !isDead && !stopping.signal.aborted);
  const scene = {
    world,
    anyWorker: () => world.pick(alive()),
    stop: (worker) => worker.stopping.abort(),
    addWorker() {
      const [clientId, stopping] = [`worker-${world.workers.size}`, new AbortController()];
      world.workers.set(clientId, { isDead: false, cutOffUntil: 0, stopping });
      const topics = { app: 'app', events: 'events', labels: 'labels', predictions: 'predictions' };
      const own = { clientId, signal: stopping.signal, stateDir: world.pick(['here', 'there']) };
      const running = runPipeline({
        brokers: ['memory:1'],
        ...topics,
        ...own,
        join,
        model,
        sessionTimeout: SESSION_MS,
      });
      // A worker that is stopped before it has reached the cluster reports the last fault.
      const started = running.catch((error) => (stopping.signal.aborted ? {} : Promise.reject(error)));
      endings.push(started.then(({ done }) => done).catch((error) => error instanceof Killed || failures.push(error)));
    },
  };

  async function play() {
    for (let count = 1 + world.below(2); count > 0; count--) scene.addWorker();
    world.faultRate = world.pick([0, 0.003, 0.02]);
    for (let count = 2 + world.below(4); count > 0; count--) {
      await world.time.sleep(world.below(900));
      faults.push(world.pick(Object.keys(FAULTS)));
      FAULTS[faults.at(-1)](scene);
    }
    world.faultRate = 0;
    const isWaiting = () => failures.length === 0 && world.time.now < PATIENCE_MS;
    while (isWaiting() && !isDrained(world, sent, join, partitions)) await world.time.sleep(300);
    for (const worker of alive()) scene.stop(worker);
    await Promise.all(endings);
  }

  try {
    await world.time.run(play());
    if (failures.length > 0) throw failures[0];
    assert.ok(world.time.now < PATIENCE_MS, 'the workers catch up');
    judge(world, sent, join, partitions);
  } catch (error) {
    error.message = `Seed ${seed}, ${JSON.stringify(join)}, faults ${faults.join()}: ${error.message}`;
    throw error;
  }
}

/** Each event carries a label, gets one early, late or twice, or gets none. A label for no event and poison come too. */
function sendTraffic(world) {
  const send = (topic, at, value) =>
    world.time.after(at, () => world.pick(world.log.topics.get(topic)).append({ value }, EPOCH + at));
  const events = Array.from({ length: EVENTS }, (_, id) => ({
    id,
    at: world.below(TRAFFIC_MS / 100) * 100,
    kind: world.pick(['carried', 'late', 'late', 'twice', 'none', 'none']),
  }));
  for (const { id, at, kind } of events) {
    send('events', at, JSON.stringify({ id, features: { x: id }, label: kind === 'carried' ? 'given' : undefined }));
    const labelAt = Math.max(0, at + world.pick([-TTL / 16, 0, world.below(TTL - 2)]));
    for (let count = { late: 1, twice: 2 }[kind]; count > 0; count--)
      send('labels', labelAt + count, JSON.stringify({ id, label: 'given' }));
  }
  send('labels', world.below(TRAFFIC_MS), JSON.stringify({ id: 'orphan', label: 'given' }));
  for (const topic of ['events', 'labels']) send(topic, world.below(TRAFFIC_MS), 'poison');
  return events;
}

/** Every input is read, and nothing waits that will still be learned or be a dead letter. */
function isDrained({ log, time }, events, { defaultLabel }, partitions) {
  if (time.now < TRAFFIC_MS + TTL || log.read('predictions').length < events.length) return false;
  const isAtEnd = ({ progress }, topic) =>
    log.topics.get(topic).every(({ entries }, partition) => (progress[partition] ?? 0) === entries.length);
  const isOver = (partition) => {
    const last = log.at({ topic: 'app.join-state', partition }).committed().at(-1);
    const checkpoint = last && JSON.parse(last.value);
    return last && isAtEnd(checkpoint.events, 'events') && isAtEnd(checkpoint.labels, 'labels');
  };
  if (![...Array(partitions).keys()].every(isOver)) return false;
  const summaries = new Map(
    log.read('app.join-state').map(({ partition, key, value }) => [`${key} ${partition}`, value]),
  );
  // A summary starts with its state: 0 for waiting events, and 1 for early labels.
  const states = defaultLabel ? [0, 1] : [1];
  return ![...summaries].some(([key, value]) => key.startsWith('-') && states.includes(value[0]));
}

function judge({ log }, events, { defaultLabel, maxPending }, partitions) {
  const json = (topic) => log.read(topic).map(({ value }) => JSON.parse(value));
  const predicted = json('predictions').map(({ id }) => id);
  assert.deepEqual(
    predicted.toSorted((a, b) => a - b),
    [...events.keys()],
    'one prediction for each event',
  );

  const examples = log.read('app.examples').flatMap((record) => unpackParcel(record).items);
  const letters = json('app.dead-letters');
  const places = new Set(letters.map(({ topic, partition, offset }) => `${topic} ${partition} ${offset}`));
  assert.equal(places.size, letters.length, 'no dead letter twice');
  const lost = letters.map(({ value }) => (value === 'poison' ? value : JSON.parse(value).id));
  const isLost = (id) => maxPending !== undefined && lost.includes(String(id));
  const unexplained = lost.filter((id) => !(id in events && isLost(id)));
  assert.deepEqual(unexplained.toSorted(), ['orphan', 'poison', 'poison'], 'the dead letters');

  for (const { id, kind } of events) {
    const taught = examples.filter((each) => each.id === id).map(({ given }) => given.label);
    const expected = kind !== 'none' ? ['given'] : defaultLabel ? [defaultLabel] : [];
    const mayBeLeftOut = kind === 'none' ? maxPending !== undefined : isLost(id);
    assert.deepEqual(taught, mayBeLeftOut ? expected.slice(0, taught.length) : expected, `event ${id} (${kind})`);
  }
  for (let task = 0; defaultLabel && task < partitions; task++) {
    const times = examples.filter(({ id }) => joinTaskOf(id, partitions) === task).map(({ id }) => events[id].at);
    assert.deepEqual(
      times,
      times.toSorted((a, b) => a - b),
      'events mature in the order of their times',
    );
  }
}

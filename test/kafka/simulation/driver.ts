// Stands in for the network, the cluster, the disks and the clock, so that real workers can run without any of them. The
// learner is not run, and nor are the wire formats, SQLite, replicas or retention: the tests with a broker have those.
import { BrokerError } from '../../../connectors/kafka/errors.ts';
import { READ_COMMITTED } from '../../../connectors/kafka/client/wire.ts';
import { Coordinator } from './coordinator.ts';
import { Log } from './log.ts';
import { VirtualTime } from './time.ts';

export class Killed extends Error {}

export class World {
  /** The one that the stand-ins belong to for now. */
  static current;
  time = new VirtualTime();
  log = new Log(this.time);
  group = new Coordinator(this.time);
  /** By client id: `{ isDead, cutOffUntil }`. */
  workers = new Map();
  files = new Map();
  /** The share of requests, and of their answers, that are lost, and of writes to disk that fail. */
  faultRate = 0;
  #state;

  constructor(seed) {
    this.#state = seed;
    World.current = this;
  }

  random() {
    let mixed = (this.#state = (this.#state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.random() * limit);
  }

  pick(list) {
    return list[this.below(list.length)];
  }
}

const GROUP_REQUESTS = ['joinGroup', 'syncGroup', 'heartbeat', 'leaveGroup', 'offsetCommit', 'offsetFetch'];

/** A `Connection`, and every broker that it leads to. */
export class MemoryConnection {
  versions = {};
  #world = World.current;
  #worker;
  #isClosed = false;

  static {
    for (const name of GROUP_REQUESTS) {
      this.prototype[name] = function (request) {
        return this.#exchange(() => this.#world.group[name](request));
      };
    }
  }

  constructor({ clientId }) {
    this.#worker = this.#world.workers.get(clientId);
  }

  static with(options, _signal, work) {
    return work(new MemoryConnection(options));
  }

  close() {
    this.#isClosed = true;
  }

  request(_action, send) {
    return send();
  }

  query(_action, send) {
    return send();
  }

  lookUp(topic) {
    const partitions = this.#world.log.topics.get(topic)?.map(() => ({ replicas: 1 }));
    return { errorCode: partitions ? 0 : 3, id: topic, partitions };
  }

  topicId(topic) {
    return topic;
  }

  leader() {
    return this;
  }

  coordinator() {
    return this;
  }

  controller() {
    return this;
  }

  byLeader(places) {
    return [[this, places]];
  }

  createTopic(topic) {
    this.#world.log.create(topic);
  }

  describeConfigs({ resources: [{ name }] }) {
    const configValue = this.#world.log.topics.get(name).policy;
    return { resources: [{ configEntries: [{ configName: 'cleanup.policy', configValue }] }] };
  }

  listOffsets({ isolationLevel, topics }) {
    const offsetOf = (partition, timestamp) =>
      timestamp === -2 ? 0 : isolationLevel === READ_COMMITTED ? partition.stable : partition.entries.length;
    return this.#exchange(() => ({
      responses: topics.map(({ topic, partitions }) => ({
        topic,
        partitions: partitions.map(({ partition, timestamp }) => ({
          partition,
          offset: offsetOf(this.#world.log.at({ topic, partition }), timestamp),
        })),
      })),
    }));
  }

  fetch({ offset, maxWaitMs, ...place }) {
    const world = this.#world;
    const partition = world.log.at(place);
    return this.#exchange(async () => {
      if (partition.stable <= offset && maxWaitMs > 0) {
        await new Promise((resolve) => {
          const cancel = world.time.after(maxWaitMs, wake);
          partition.readers.add(wake);
          function wake() {
            cancel();
            partition.readers.delete(wake);
            resolve();
          }
        });
      }
      const next = Math.max(offset, Math.min(partition.stable, offset + 1 + world.below(40)));
      return { records: partition.committed(offset, next), next, lastStableOffset: partition.stable };
    });
  }

  initProducerId({ transactionalId }) {
    return this.#exchange(() => this.#world.log.fence(transactionalId));
  }

  addPartitionsToTxn() {}

  produce(writes, { producer }) {
    return this.#exchange(
      () => new Map(writes.map((write) => [write, this.#world.log.write(producer.identity, write)])),
    );
  }

  endTxn({ transactionResult, ...identity }) {
    return this.#exchange(() => this.#world.log.end(identity, transactionResult));
  }

  /** A fault may strike before the broker acts, or after. */
  async #exchange(act) {
    await this.#travel(this.#world.random() < 0.5 ? 0 : 1 + this.#world.below(30));
    const answer = await act();
    await this.#travel(0);
    return answer;
  }

  async #travel(milliseconds) {
    const [world, worker] = [this.#world, this.#worker];
    const delay = Math.max(milliseconds, worker.cutOffUntil - world.time.now);
    if (delay > 0) await world.time.sleep(delay);
    if (worker.isDead) throw new Killed();
    if (this.#isClosed || world.random() < world.faultRate) throw new BrokerError('The connection broke');
  }
}

/** A `Disk`. Its file is `{ values, next, isOpen }`. */
export class MemoryDisk {
  freeBytes = { shared: 2 ** 40, own: 0 };
  #file;

  static open(machine, identity) {
    const { files } = World.current;
    let copy = 0;
    while (files.get(`${machine} ${identity} ${copy}`)?.isOpen) copy++;
    const name = `${machine} ${identity} ${copy}`;
    if (!files.has(name)) files.set(name, { values: new Map(), next: 0 });
    return new MemoryDisk(files.get(name));
  }

  constructor(file) {
    this.#file = Object.assign(file, { isOpen: true });
  }

  get next() {
    return this.#file.next;
  }

  get(key) {
    return this.#file.values.get(key);
  }

  below(limit) {
    return [...this.#file.values].filter(([key]) => key < limit).sort(([a], [b]) => b - a);
  }

  write(changes, next) {
    if (World.current.random() < World.current.faultRate) throw new BrokerError('The disk is full');
    for (const [key, value] of changes) {
      if (value.length > 0) this.#file.values.set(key, value);
      else this.#file.values.delete(key);
    }
    this.#file.next = next;
  }

  clear() {
    Object.assign(this.#file, { values: new Map(), next: 0 });
  }

  discard() {
    this.clear();
  }

  close() {
    this.#file.isOpen = false;
  }
}

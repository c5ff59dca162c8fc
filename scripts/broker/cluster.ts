import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { kafkaClassPath } from './jars.ts';

type Properties = Record<string, string | number>;

export interface ClusterOptions {
  /** How many brokers. Default 1. */
  nodes?: number;
  /** The first broker's port. Default: a free one. */
  port?: number;
  /** One more broker, after the others, that has no vote among the controllers and so can be lost freely. */
  spareBroker?: boolean;
  /** A folder of further classes, such as a policy. */
  classPath?: string;
  /** Changes to the settings of each broker but the spare. */
  configure?: (properties: Properties) => Properties;
}

export interface Cluster {
  /** `host:port` of each broker; a broker's node id is its index here. */
  brokers: string[];
  /** Ends one broker by default with SIGKILL, keeping its data. */
  kill(node: number, signal?: NodeJS.Signals): Promise<void>;
  /** Starts a killed broker again, on the same data and port. */
  revive(node: number): Promise<void>;
  /** Stops one broker's process for a while, so that it takes connections but answers nothing. */
  freeze(node: number, milliseconds: number): Promise<void>;
  /** Ends every broker and deletes the data. */
  stop(): Promise<void>;
}

/** A small heap, and the compiler and collector that cost least on a few cores. */
export const JAVA_FLAGS: string[] = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

const START_TIMEOUT_MS = 180_000;

/** Starts Apache Kafka in KRaft mode on loopback, with its data in a temporary folder. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const { nodes = 1, port, spareBroker = false, classPath, configure } = options;
  const java = [...JAVA_FLAGS, '-cp', [await kafkaClassPath(), classPath ?? []].flat().join(delimiter)];
  const folder = await mkdtemp(join(tmpdir(), 'hrvfl-kafka-'));
  const addresses = (await freePorts(2 * nodes + Number(spareBroker))).map(
    (free, i) => `127.0.0.1:${i === 0 ? (port ?? free) : free}`,
  );
  const [brokers, controllers] = [addresses.slice(0, -nodes), addresses.slice(-nodes)];
  const clusterId = `A${randomBytes(16).toString('base64url').slice(1)}`;
  const running = new Map<number, ChildProcess>();
  const file = (node: number, ending: string): string => join(folder, `${node}.${ending}`);

  async function format(node: number): Promise<void> {
    const defaults = brokerProperties(node, brokers, controllers, file(node, 'data'));
    const settings = { ...defaults, ...(node < nodes && configure?.(defaults)) };
    const lines = Object.entries(settings).map(([key, value]) => `${key}=${value}\n`);
    await writeFile(file(node, 'properties'), lines.join(''));
    const command = ['kafka.tools.StorageTool', 'format', '-t', clusterId, '-c', file(node, 'properties')];
    await promisify(execFile)('java', [...java, ...command]);
  }

  async function revive(node: number): Promise<void> {
    const log = openSync(file(node, 'log'), 'w');
    const child = spawn('java', [...java, 'kafka.Kafka', file(node, 'properties')], { stdio: ['ignore', log, log] });
    closeSync(log);
    running.set(node, child);
    for (const deadline = Date.now() + START_TIMEOUT_MS; ; await sleep(100)) {
      const text = readFileSync(file(node, 'log'), 'utf8');
      if (text.includes('Kafka Server started')) return;
      if (hasEnded(child) || Date.now() > deadline) throw new Error(`Kafka did not start:\n${text.slice(-3000)}`);
    }
  }

  async function kill(node: number, signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    const child = running.get(node);
    if (!child || hasEnded(child)) return;
    child.kill(signal);
    await once(child, 'exit');
  }

  async function freeze(node: number, milliseconds: number): Promise<void> {
    running.get(node)?.kill('SIGSTOP');
    await sleep(milliseconds);
    running.get(node)?.kill('SIGCONT');
  }

  function cleanUp(): void {
    process.off('exit', cleanUp);
    for (const child of running.values()) child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async function stop(): Promise<void> {
    await Promise.all([...running.keys()].map((node) => kill(node)));
    cleanUp();
  }

  process.on('exit', cleanUp);
  try {
    await Promise.all(brokers.map((_, node) => format(node)));
    await Promise.all(brokers.map((_, node) => revive(node)));
  } catch (error) {
    await stop();
    throw error;
  }
  return { brokers, kill, revive, freeze, stop };
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function brokerProperties(node: number, brokers: string[], controllers: string[], data: string): Properties {
  const replicas = Math.min(controllers.length, 3);
  const inSync = Math.min(controllers.length, 2);
  const votes = node < controllers.length;
  return {
    'process.roles': votes ? 'broker,controller' : 'broker',
    'node.id': node,
    'controller.quorum.voters': controllers.map((address, id) => `${id}@${address}`).join(','),
    listeners: `PLAINTEXT://${brokers[node]}${votes ? `,CONTROLLER://${controllers[node]}` : ''}`,
    'advertised.listeners': `PLAINTEXT://${brokers[node]}`,
    'controller.listener.names': 'CONTROLLER',
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL',
    'log.dirs': data,
    'default.replication.factor': replicas,
    'min.insync.replicas': inSync,
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': inSync,
    'share.coordinator.state.topic.replication.factor': replicas,
    'share.coordinator.state.topic.min.isr': inSync,
    // The rest only makes a small cluster start, and notice faults, sooner.
    'offsets.topic.num.partitions': 3,
    'transaction.state.log.num.partitions': 3,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    'transaction.abort.timed.out.transaction.cleanup.interval.ms': 1000,
    'log.cleaner.backoff.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 16 * 2 ** 20,
    'log.index.size.max.bytes': 2 ** 20,
  };
}

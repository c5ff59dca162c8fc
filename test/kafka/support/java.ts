// Kafka's own console tools, as a witness that shares no code with hrvfl.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Connection } from '../../../connectors/kafka/client/connection.ts';
import { partitionsOf } from '../../../connectors/kafka/client/topics.ts';
import { JAVA_FLAGS } from '../../../scripts/broker/cluster.ts';
import { KAFKA_VERSION, kafkaClassPath } from '../../../scripts/broker/jars.ts';
import { sendRecords, uniqueName } from './kafka.ts';

async function tool(name, brokers, flags, stderr = 'ignore') {
  const command = [name, '--bootstrap-server', brokers.join(','), ...flags];
  return spawn('java', [...JAVA_FLAGS, '-cp', await kafkaClassPath(), ...command], {
    stdio: ['pipe', 'pipe', stderr],
  });
}

/** The lines of every record in these topics. It marks the end of each partition with a record, so call it last. */
export async function javaConsume(brokers, topics, isolation = 'read_committed') {
  const end = uniqueName('end');
  let open = 0;
  for (const topic of topics) {
    const places = await Connection.with({ brokers }, undefined, (connection) => partitionsOf(connection, topic));
    await sendRecords(
      brokers,
      topic,
      places.map(() => ({ key: end, value: end })),
    );
    open += places.length;
  }
  const flags = [
    '--include',
    topics.join('|'),
    '--from-beginning',
    '--isolation-level',
    isolation,
    '--timeout-ms',
    '100000',
  ];
  const consumer = await tool('org.apache.kafka.tools.consumer.ConsoleConsumer', brokers, flags);
  try {
    const lines = [];
    for await (const line of createInterface({ input: consumer.stdout })) {
      if (line === end && --open === 0) return lines;
      if (line !== '' && !line.startsWith('end-')) lines.push(line);
    }
    throw new Error(`Java's consumer did not reach the end of ${topics.join(', ')}`);
  } finally {
    consumer.kill('SIGKILL');
  }
}

/** A consumer with Kafka 4's group protocol, which runs until it is killed. */
export async function javaJoinGroup(brokers, group, topic) {
  const flags = [
    '--topic',
    topic,
    '--group',
    group,
    '--from-beginning',
    '--consumer-property',
    'group.protocol=consumer',
  ];
  const child = await tool('org.apache.kafka.tools.consumer.ConsoleConsumer', brokers, flags, 'pipe');
  const consumer = { output: '', errors: '', kill: () => child.kill('SIGKILL') };
  child.stdout.on('data', (text) => (consumer.output += text));
  child.stderr.on('data', (text) => (consumer.errors += text));
  return consumer;
}

export async function javaProduce(brokers, topic, lines, flags = []) {
  const name = KAFKA_VERSION.startsWith('3.')
    ? 'kafka.tools.ConsoleProducer'
    : 'org.apache.kafka.tools.ConsoleProducer';
  const producer = await tool(name, brokers, ['--topic', topic, ...flags]);
  producer.stdin.end(`${lines.join('\n')}\n`);
  const [status] = await once(producer, 'exit');
  if (status !== 0) throw new Error(`Java's producer exited with ${status}`);
}

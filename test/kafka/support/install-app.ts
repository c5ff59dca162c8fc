import { Connection } from '../../../connectors/kafka/client/connection.ts';
import { produce } from '../../../connectors/kafka/client/produce.ts';
import { STATE_DIR } from '../../../scripts/broker/state-dir.ts';
import { createTopics } from '../../../scripts/broker/topics.ts';
import { uniqueName } from './kafka.ts';

const EMPTY_PARCEL = { value: '{"format":1,"topic":"none","joined":false,"progress":{}}\n' };
/** Checkpoints hold offsets into these topics, so these records take the places of their transaction markers. */
const FILLERS = {
  'app.pending': EMPTY_PARCEL,
  'app.examples': EMPTY_PARCEL,
  'app.events-by-id': EMPTY_PARCEL,
  'app.labels-by-id': { value: '{"format":2,"progress":{},"reached":0}\n[]' },
  'app.history': { key: 'filler', value: '' },
};
const COMPACTED = /^app\.(model|history|offsets|label-offsets|join|join-state)$/;

/** Writes a fixture's topics under the name of a new app, and gives that app's options. */
export async function installApp(brokers, topics) {
  const app = uniqueName('app');
  const rename = (name) => (name.startsWith('app.') ? app + name.slice(3) : `${app}-${name}`);
  const relocate = (text) =>
    text.replace(/(?<=opic":")(events|labels)(?=")/g, rename).replace(/"topicIds":{.*?}/, '"topicIds":{}');

  for (const [name, records] of Object.entries(topics)) {
    const [topic, filler] = [rename(name), FILLERS[name]];
    const length = 1 + Math.max(...records.map(({ partition }) => partition));
    await createTopics(brokers, { [topic]: length }, { 'cleanup.policy': COMPACTED.test(name) ? 'compact' : 'delete' });
    const writes = Array.from({ length }, (_, partition) => ({ topic, partition, records: [] }));
    // The fixtures of format 1 have a snapshot's chunks in base64 under `value`.
    for (const {
      partition,
      offset,
      key,
      snapshot,
      headers = { snapshot },
      value,
      base64 = snapshot && value,
    } of records) {
      const bytes = base64 === undefined ? Buffer.from(value) : Buffer.from(base64, 'base64');
      const isText = !headers.snapshot && headers.blob === undefined;
      while (filler && writes[partition].records.length < offset) writes[partition].records.push(filler);
      writes[partition].records.push({
        key,
        headers,
        value: isText ? Buffer.from(relocate(bytes.toString('latin1')), 'latin1') : bytes,
      });
    }
    if (filler) for (const write of writes) write.records.push(filler, filler);
    await Connection.with({ brokers }, undefined, (connection) => produce(connection, writes));
  }
  const [events, labels, predictions] = ['events', 'labels', 'predictions'].map(rename);
  // The fixtures grow older, and what waits in them must not run out of time.
  return { brokers, app, events, labels, predictions, stateDir: STATE_DIR, join: { ttl: Infinity } };
}

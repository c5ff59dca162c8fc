// Avro in Schema Registry framing: a zero byte, the schema's id as four bytes, then the record.
//
//   npm install avsc
//   SCHEMA_REGISTRY_URL=http://localhost:8081 hrvfl kafka --codec examples/avro/codec.js ...
//
// Events and labels may have any registered schema with the usual fields. The predictions' schema is registered here.
import avro from 'avsc';

const REGISTRY = process.env.SCHEMA_REGISTRY_URL;
const SUBJECT = process.env.PREDICTIONS_SUBJECT ?? 'predictions-value';
if (!REGISTRY) throw new Error('Set SCHEMA_REGISTRY_URL');

const Prediction = avro.Type.forSchema({
  type: 'record',
  name: 'Prediction',
  fields: [
    { name: 'id', type: ['null', 'string'] },
    { name: 'label', type: ['null', 'string'] },
    { name: 'confidence', type: 'double' },
    { name: 'probabilities', type: { type: 'map', values: 'double' } },
    { name: 'modelVersion', type: 'long' },
  ],
});

const types = new Map();
let predictionSchemaId;

async function askRegistry(path, init) {
  const response = await fetch(REGISTRY + path, { ...init, signal: AbortSignal.timeout(5000) });
  if (response.ok) return response.json();
  // Only an unknown schema is the record's fault. On anything else hrvfl waits and tries the record again.
  throw Object.assign(new Error(`The registry answered ${response.status}`), { retriable: response.status !== 404 });
}

async function decode({ value }) {
  if (value.length < 5 || value[0] !== 0) throw new Error('Not in Schema Registry framing');
  const id = value.readInt32BE(1);
  if (!types.has(id)) {
    const { schema } = await askRegistry(`/schemas/ids/${id}`);
    types.set(id, avro.Type.forSchema(JSON.parse(schema)));
  }
  return types.get(id).fromBuffer(value.subarray(5));
}

export { decode as decodeEvent, decode as decodeLabel };

export async function encodePrediction({ id, prediction }) {
  if (predictionSchemaId === undefined) {
    const headers = { 'content-type': 'application/vnd.schemaregistry.v1+json' };
    const body = JSON.stringify({ schema: JSON.stringify(Prediction.schema()) });
    predictionSchemaId = (await askRegistry(`/subjects/${SUBJECT}/versions`, { method: 'POST', headers, body })).id;
  }
  const frame = Buffer.alloc(5);
  frame.writeInt32BE(predictionSchemaId, 1);
  const text = (value) => (value === null ? null : String(value));
  return Buffer.concat([frame, Prediction.toBuffer({ ...prediction, id: text(id), label: text(prediction.label) })]);
}

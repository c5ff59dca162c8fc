// This folder is loaded only when a registry is named, since its packages are optional.
import { SchemaId, type SchemaInfo, VALUE_SCHEMA_ID_HEADER } from '@confluentinc/schemaregistry';
import type { KafkaRecord } from '../client/types.ts';
import { messageOf } from '../errors.ts';
import { jsonOf, parse } from '../pipeline/decoder.ts';
import type { Codec, Settings } from '../pipeline/options.ts';
import { avroReader } from './avro.ts';
import { PREDICTION_FORMATS, type PredictionFormat } from './predictions.ts';
import { protobufReader } from './protobuf.ts';
import { outage, Registry, type SchemaKey } from './registry.ts';

type Read = (bytes: Buffer, gaps: ReadonlySet<string>) => unknown;

/** A frame starts with 0 and an id, or with 1 and a GUID. */
const FRAME_BYTES = [5, 17];

export function registryCodec({ schemaRegistry: options, fields, predictions }: Settings): Codec {
  const registry = new Registry(options);
  const readers = new Map<SchemaKey, Read>();

  async function decode({ value, headers }: KafkaRecord, gaps: ReadonlySet<string>): Promise<unknown> {
    const header = [headers[VALUE_SCHEMA_ID_HEADER] ?? []].flat().at(-1);
    const [frame, bytes] = [header ?? (value as Buffer), value as Buffer];
    const length = FRAME_BYTES[frame[0]];
    // Labels, and the review queue's records among them, may be JSON beside events that are not.
    if (length === undefined && jsonOf(bytes).startsWith('{')) return parse(jsonOf(bytes));
    if (!(frame.length >= length)) throw new Error("The record has neither the Schema Registry's frame nor JSON");
    const named = new SchemaId('AVRO');
    named.fromBytes(frame);
    const key = (named.id ?? named.guid) as SchemaKey;
    const read = readers.get(key) ?? (await readerOf(registry, await registry.schema(key), key));
    readers.set(key, read);
    return read(header ? Buffer.concat([header.subarray(length), bytes]) : bytes.subarray(length), gaps);
  }

  const { weight, auditOf, flat } = fields;
  const inLabels = new Set([weight ?? 'weight', auditOf ?? 'auditOf']);
  const inEvents = flat ? new Set([weight, auditOf].filter((path) => path !== undefined)) : inLabels;
  const format =
    options.predictions === 'json' ? undefined : options.predictions && PREDICTION_FORMATS[options.predictions];
  return {
    decodeEvent: (record) => decode(record, inEvents),
    decodeLabel: (record) => decode(record, inLabels),
    encodePrediction: format && encoderOf(registry, format, `${predictions}-value`),
  };
}

/** A schema that cannot be used is no fault of the records. */
async function readerOf(registry: Registry, info: SchemaInfo, key: SchemaKey): Promise<Read> {
  try {
    if (info.schemaType === 'JSON') return (bytes) => parse(jsonOf(bytes));
    return await (info.schemaType === 'PROTOBUF' ? protobufReader : avroReader)(registry, info);
  } catch (error) {
    throw outage(`Cannot use the schema ${key}: ${messageOf(error)}`);
  }
}

function encoderOf(
  registry: Registry,
  { schema, write }: PredictionFormat,
  subject: string,
): Codec['encodePrediction'] {
  let frame: Buffer | undefined;
  return async (output) => {
    frame ??= new SchemaId('AVRO', await registry.register(subject, schema)).idToBytes();
    return Buffer.concat([frame, write(output)]);
  };
}

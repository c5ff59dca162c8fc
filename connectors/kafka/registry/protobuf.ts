import { type DescField, fromBinary, type Message, toJson } from '@bufbuild/protobuf';
import { isReflectMessage, type ReflectMessage, reflect } from '@bufbuild/protobuf/reflect';
import { FeatureSet_FieldPresence, isWrapperDesc } from '@bufbuild/protobuf/wkt';
import {
  type Client,
  file_confluent_types_decimal,
  ProtobufDeserializer,
  SchemaId,
  type SchemaInfo,
  SerdeType,
} from '@confluentinc/schemaregistry';
import { decimalOf } from '../../../src/features/values/integers.ts';
import type { Registry } from './registry.ts';

// oxlint-disable-next-line typescript/no-explicit-any
type Known = Record<string, any>;

// The client looks for this file by the name that schemas import, and has it by another.
file_confluent_types_decimal.proto.name = 'confluent/type/decimal.proto';

const secondsOf = ({ seconds, nanos }: Known): number => Number(seconds) + nanos / 1e9;

/** The messages that stand for one value. */
const WELL_KNOWN = new Map<string, (message: Known) => unknown>([
  ['google.protobuf.Timestamp', ({ seconds, nanos }) => new Date(1000 * Number(seconds) + nanos / 1e6)],
  ['google.protobuf.Duration', secondsOf],
  ['google.type.Date', ({ year, month, day }) => new Date(Date.UTC(year, month - 1, day))],
  ['google.type.Decimal', ({ value }) => value],
  [
    'google.type.Money',
    ({ currencyCode, units, nanos }) => ({ currency: currencyCode, amount: secondsOf({ seconds: units, nanos }) }),
  ],
  ['confluent.type.Decimal', ({ value, scale }) => decimalOf(value, scale)],
]);
const AS_JSON = new Set(['google.protobuf.Struct', 'google.protobuf.Value', 'google.protobuf.ListValue']);

/**
 * Reads the bytes after the frame's id into a record with the fields' own names. A plain field that is not set is zero,
 * as Protobuf has it, unless its path is in `gaps`: there a zero would pass for a weight or an audit.
 */
export async function protobufReader(
  registry: Registry,
  info: SchemaInfo,
): Promise<(bytes: Buffer, gaps: ReadonlySet<string>) => unknown> {
  const deserializer = new ProtobufDeserializer(registry.client, SerdeType.VALUE, {});
  // The client would ask for a reference's own references as text, which it cannot read.
  const references = {
    getSchemaMetadata: (subject: string, version: number) => registry.referenced({ subject, version }, 'serialized'),
  };
  const file = await deserializer.toFileDesc(references as unknown as Client, info);
  const frame = new SchemaId('PROTOBUF');
  return (bytes, gaps) => {
    const [length, indexes] = frame.readMessageIndexes(bytes);
    const type = deserializer.toMessageDescFromIndexes(file, indexes);
    return recordOf(reflect(type, fromBinary(type, bytes.subarray(length))), '', gaps);
  };
}

function recordOf(message: ReflectMessage, prefix: string, gaps: ReadonlySet<string>): object {
  const read = (field: DescField): unknown => {
    const path = prefix + field.name;
    if (!message.isSet(field) && (field.presence !== FeatureSet_FieldPresence.IMPLICIT || gaps.has(path))) return null;
    const one = (value: unknown): unknown => valueOf(field, value, path, gaps);
    if (field.fieldKind === 'list') return Array.from(message.get(field), one);
    if (field.fieldKind !== 'map') return one(message.get(field));
    return Object.fromEntries(Array.from(message.get(field), ([key, value]) => [String(key), one(value)]));
  };
  return Object.fromEntries(message.fields.map((field) => [field.name, read(field)]));
}

function valueOf(field: DescField, value: unknown, path: string, gaps: ReadonlySet<string>): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value);
  if (field.enum) {
    const name = field.enum.value[value as number]?.name ?? String(value);
    return value === 0 && name.endsWith('UNSPECIFIED') ? null : name;
  }
  if (!isReflectMessage(value)) return value === '' ? null : value;
  const { desc, message } = value;
  if (AS_JSON.has(desc.typeName)) return toJson(desc, message as Message);
  if (isWrapperDesc(desc)) return valueOf(desc.fields[0], (message as Known).value, path, gaps);
  const known = WELL_KNOWN.get(desc.typeName);
  return known ? known(message) : recordOf(value, `${path}.`, gaps);
}

// Predictions in Avro and Protobuf, with the shape that they have in JSON. Ids, labels and carried fields are text.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { SchemaInfo } from '@confluentinc/schemaregistry';
import avro from 'avsc';
import type { Output } from '../pipeline/options.ts';

export interface PredictionFormat {
  schema: SchemaInfo;
  /** The bytes after the frame's id. */
  write: (output: Output) => Uint8Array;
}

function textOf(value: unknown): string | null {
  if (value == null) return null;
  return value instanceof Date ? value.toISOString() : typeof value === 'string' ? value : JSON.stringify(value);
}

const record = (name: string, fields: Record<string, unknown>): object => ({
  type: 'record',
  name,
  namespace: 'hrvfl',
  fields: Object.entries(fields).map(([field, type]) => ({
    name: field,
    type,
    default: Array.isArray(type) ? null : undefined,
  })),
});
const optionalText = ['null', 'string'];

const AVRO_SCHEMA = JSON.stringify(
  record('Output', {
    id: optionalText,
    prediction: record('Prediction', {
      label: optionalText,
      confidence: 'double',
      probabilities: { type: 'map', values: 'double' },
      modelVersion: 'long',
    }),
    reasons: [
      'null',
      record('Reasons', {
        against: optionalText,
        inputs: { type: 'array', items: record('Reason', { input: 'string', effect: 'double' }) },
      }),
    ],
    fields: ['null', { type: 'map', values: optionalText }],
  }),
);
const AvroOutput = avro.Type.forSchema(JSON.parse(AVRO_SCHEMA));

function writeAvro({ id, prediction, reasons, fields }: Output): Uint8Array {
  return AvroOutput.toBuffer({
    id: textOf(id),
    prediction: { ...prediction, label: textOf(prediction.label) },
    reasons: reasons ? { ...reasons, against: textOf(reasons.against) } : null,
    fields: fields ? Object.fromEntries(Object.entries(fields).map(([path, value]) => [path, textOf(value)])) : null,
  });
}

const PROTOBUF_SCHEMA = `syntax = "proto3";
package hrvfl;

message Output {
  optional string id = 1;
  Prediction prediction = 2;
  Reasons reasons = 3;
  map<string, string> fields = 4;
}
message Prediction {
  optional string label = 1;
  double confidence = 2;
  map<string, double> probabilities = 3;
  int64 modelVersion = 4;
}
message Reasons {
  optional string against = 1;
  repeated Reason inputs = 2;
}
message Reason {
  string input = 1;
  double effect = 2;
}
`;

function writeProtobuf({ id, prediction, reasons, fields = {} }: Output): Uint8Array {
  // The zero says that this is the file's first message.
  const writer = new BinaryWriter().uint32(0);
  const scalar = (field: number, value: string | number | null): void => {
    if (typeof value === 'string') writer.tag(field, WireType.LengthDelimited).string(value);
    if (typeof value === 'number') writer.tag(field, WireType.Bit64).double(value);
  };
  const nested = (field: number, write: () => void): void => {
    writer.tag(field, WireType.LengthDelimited).fork();
    write();
    writer.join();
  };
  const pair = (field: number, ...values: [string, string | number | null]): void =>
    nested(field, () => values.forEach((value, index) => scalar(index + 1, value)));

  scalar(1, textOf(id));
  nested(2, () => {
    scalar(1, textOf(prediction.label));
    scalar(2, prediction.confidence);
    for (const [label, probability] of Object.entries(prediction.probabilities)) pair(3, label, probability);
    writer.tag(4, WireType.Varint).int64(prediction.modelVersion);
  });
  if (reasons) {
    nested(3, () => {
      scalar(1, textOf(reasons.against));
      for (const { input, effect } of reasons.inputs) pair(2, input, effect);
    });
  }
  for (const [path, value] of Object.entries(fields)) if (value != null) pair(4, path, textOf(value));
  return writer.finish();
}

export const PREDICTION_FORMATS: Record<'avro' | 'protobuf', PredictionFormat> = {
  avro: { schema: { schemaType: 'AVRO', schema: AVRO_SCHEMA }, write: writeAvro },
  protobuf: { schema: { schemaType: 'PROTOBUF', schema: PROTOBUF_SCHEMA }, write: writeProtobuf },
};

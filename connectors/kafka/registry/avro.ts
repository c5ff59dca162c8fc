import type { SchemaInfo } from '@confluentinc/schemaregistry';
import avro from 'avsc';
import { decimalOf } from '../../../src/features/values/integers.ts';
import type { Registry } from './registry.ts';

const DAY_MS = 86_400_000;
const TICKS_A_MS = new Map([
  ['millis', 1n],
  ['micros', 1000n],
  ['nanos', 1_000_000n],
]);

type Attributes = { type?: unknown; logicalType?: unknown; scale?: number };

/** Reads the bytes after the frame. Longs are exact, decimals are numbers, and dates and timestamps are dates. */
export async function avroReader(registry: Registry, info: SchemaInfo): Promise<(bytes: Buffer) => unknown> {
  const named: Record<string, avro.Type> = {};
  const known = new Set<string>();
  async function define({ schema, references = [] }: SchemaInfo): Promise<avro.Type> {
    for (const reference of references) {
      if (known.has(reference.name)) continue;
      known.add(reference.name);
      await define(await registry.referenced(reference));
    }
    const logicalTypes = { decimal: Decimal, date: Day };
    return avro.Type.forSchema(JSON.parse(schema), { registry: named, typeHook, logicalTypes, wrapUnions: true });
  }
  const type = await define(info);
  return (bytes) => type.fromBuffer(bytes);
}

/** avsc's own long fails above 2^53. */
function typeHook(schema: unknown): avro.Type | undefined {
  const { type, logicalType } = (typeof schema === 'string' ? { type: schema } : Object(schema)) as Attributes;
  if (type !== 'long') return undefined;
  const ticks = TICKS_A_MS.get(/^(?:local-)?timestamp-(\w+)$/.exec(String(logicalType))?.[1] ?? '');
  return avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => (ticks ? new Date(Number(bytes.readBigInt64LE() / ticks)) : bytes.readBigInt64LE()),
    // The rest serve only to check a field's default, which a reader of the writer's own schema never uses.
    toBuffer: () => Buffer.alloc(8),
    fromJSON: Number,
    toJSON: Number,
    isValid: () => true,
    compare: () => 0,
  });
}

class Decimal extends avro.types.LogicalType {
  readonly #scale: number;

  constructor(schema: avro.Schema, options: unknown) {
    super(schema, options);
    this.#scale = (schema as Attributes).scale ?? 0;
  }

  override _fromValue(bytes: Buffer): unknown {
    return decimalOf(bytes, this.#scale);
  }

  override _toValue(): Buffer {
    return Buffer.alloc((this.underlyingType as avro.types.FixedType).size ?? 1);
  }
}

class Day extends avro.types.LogicalType {
  override _fromValue(days: number): Date {
    return new Date(days * DAY_MS);
  }

  override _toValue(date: Date): number {
    return date.getTime() / DAY_MS;
  }
}

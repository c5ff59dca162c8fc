// What the stored records' schemas have in common.
import * as v from 'valibot';

export const offset = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const time = v.number();
export const label = v.union([v.string(), v.number(), v.boolean()]);

export function byPartition<Value extends v.GenericSchema>(
  value: Value,
): v.GenericSchema<Record<string, v.InferInput<Value>>, Record<string, v.InferOutput<Value>>> {
  return v.record(v.pipe(v.string(), v.digits()), value) as never;
}

/** By name, the ids of the topics that a task's state refers to. Empty before Kafka 3.1. */
export const topicIds = v.record(v.string(), v.string());

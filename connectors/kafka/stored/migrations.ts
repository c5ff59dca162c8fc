// The only code that knows of earlier formats. A topic may hold records of several, so each is brought up to date as it
// is read, and is then checked like any other.
import type { Kind } from './schema.ts';

type Fields = Record<string, unknown>;

/** By the format that they start from. A kind that is left out did not change. */
const STEPS: Record<number, Partial<Record<Kind, (fields: Fields) => Fields>>> = {
  1: {
    scorerCheckpoint: (fields) => ({ ...fields, topicIds: {} }),
    manifest: ({ spans, snapshot, ...fields }) => ({
      ...fields,
      snapshot: { ...(snapshot as Fields), hasTrainer: true },
      seen: spans,
      topicIds: {},
    }),
  },
};

/** Parts a record's format from its fields. Undefined if it names none. */
export function identify(kind: Kind, json: unknown): { format: number; fields: Fields } | undefined {
  // In format 1 a join entry was a bare pair.
  if (kind === 'soleJoinEntry' && Array.isArray(json)) return { format: 1, fields: { id: json[0], ...json[1] } };
  const { format, ...fields } = { ...(json as Fields) };
  return Number.isInteger(format) && (format as number) > 0 ? { format: format as number, fields } : undefined;
}

export function migrate(kind: Kind, format: number, fields: Fields): Fields {
  const steps = STEPS[format];
  return steps === undefined ? fields : migrate(kind, format + 1, steps[kind]?.(fields) ?? fields);
}

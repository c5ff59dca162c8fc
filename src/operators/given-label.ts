import { plainValue } from '../features/values/plain.ts';
import type { GivenLabel } from '../stream/join-types.ts';
import type { Label } from '../types.ts';
import type { StreamEvent } from './events.ts';

const LONGEST_SOURCE = 200;

/** What a record says of its label, out of any wrappers. JSON has null for a field that was left out. */
export function givenLabel(record: Omit<StreamEvent, 'features'>): Partial<GivenLabel> {
  return {
    label: (plainValue(record.label) ?? undefined) as Label | undefined,
    weight: record.weight ?? undefined,
    trusted: record.trusted ?? undefined,
    source: sourceName(record.source),
    auditOf: (plainValue(record.auditOf) ?? undefined) as Label | undefined,
  };
}

/** The `answered` of an audit. In any other record that field is the user's own. */
export function answerOf({ auditOf, answered }: Pick<StreamEvent, 'auditOf' | 'answered'>): Label | undefined {
  return auditOf == null ? undefined : ((plainValue(answered) ?? undefined) as Label | undefined);
}

/** The name in a record's `source`. That field may also be something else, such as Debezium's record of its database. */
export function sourceName(field: unknown): string | undefined {
  const source = plainValue(field);
  if (typeof source === 'number') return String(source);
  return typeof source === 'string' && source !== '' && source.length <= LONGEST_SOURCE ? source : undefined;
}

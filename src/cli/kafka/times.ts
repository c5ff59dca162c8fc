import { InvalidArgumentError } from 'commander';
import { duration } from '../flag-values.ts';

const WITH_ZONE = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)$/;

/** A time with its zone, since an operator's and a server's seldom agree; or how long ago. */
export function moment(text: string): Date {
  if (/^[\d.]+ ?[a-z]+$/.test(text)) return new Date(Date.now() - duration(text));
  const [, day] = WITH_ZONE.exec(text) ?? [];
  const time = new Date(text);
  // Date would turn 30 February into 2 March.
  if (day !== undefined && !Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) return time;
  throw new InvalidArgumentError(
    'It must be a time with its zone, like 2027-01-02T09:00:00Z, or how long ago, like 90m.',
  );
}

export function startingPoint(text: string): 'beginning' | 'end' | Date {
  return text === 'beginning' || text === 'end' ? text : moment(text);
}

export interface Span {
  from: Date;
  to: Date;
}

export function spans(text: string, previous: Span[] = []): Span[] {
  const ends = text.split('..');
  if (ends.length !== 2) throw new InvalidArgumentError('It must be two times with .. between them, like 2h..90m.');
  return [...previous, { from: moment(ends[0]), to: moment(ends[1]) }];
}

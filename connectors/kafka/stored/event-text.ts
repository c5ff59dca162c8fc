// An event as JSON, from which the learner must get the same features that the scorer saw.
import type { Features } from '../../../src/types.ts';

const DATE_KEY = '\u0000date';
/** Put before JSON that holds dates. No event's own text can start with it. */
const HAS_DATES = '@';

/** For an event that came as JSON with a `features` field. A line break in valid JSON is only ever spacing. */
export function textOfJson(json: string): string {
  return json.includes('\n') ? json.replaceAll('\n', ' ') : json;
}

/** For features that hold only what JSON can, and dates. */
export function textOfFeatures(features: Features): string {
  // A replacer makes JSON several times as slow to write.
  return hasDate(features) ? HAS_DATES + JSON.stringify({ features }, keepDate) : JSON.stringify({ features });
}

export function featuresOf(text: string): Features {
  return (text.startsWith(HAS_DATES) ? JSON.parse(text.slice(1), reviveDate) : JSON.parse(text)).features;
}

function hasDate(value: unknown): boolean {
  return typeof value === 'object' && value !== null && (value instanceof Date || Object.values(value).some(hasDate));
}

function keepDate(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key];
  return given instanceof Date ? { [DATE_KEY]: given.getTime() } : value;
}

function reviveDate(_key: string, value: Record<string, unknown> | null): unknown {
  const time = value?.[DATE_KEY];
  return time === undefined ? value : new Date(typeof time === 'number' ? time : Number.NaN);
}

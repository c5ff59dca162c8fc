import type { Profile } from '../snapshot/feature-schemas.ts';
import { exceeds, shareOf } from './evidence.ts';
import { type InputProfile, inputProfile } from './profile.ts';
import { percent, shiftOf } from './shifts.ts';
import type { Tally } from './tally.ts';
import type { InputHealth } from './types.ts';

/** Sampled events, on either side. */
const FEWEST_EVENTS = 20;
/** The share of events that must have lost an input, or changed its type, unless half of those that had it did. */
const CHANGED = 0.2;
/** An input is new if it used to come this many times more rarely. */
const RARER = 10;
/** Values that recur are one-off too until enough of them have been learned. */
const ONE_OFF = { share: 0.95, learnedEvents: 256, recentValues: 50 };

type Finding = Omit<InputHealth, 'input'>;

const OK: Finding = { status: 'ok', detail: '' };

function changeOfType(recent: Tally, learned: InputProfile, isRough: boolean): string | undefined {
  const count = learned.numbers + learned.dates + learned.words;
  const types = [
    ['numbers', recent.numbers.length + recent.unixTimes.length, learned.numbers],
    ['dates', recent.dates, learned.dates],
    ['words', recent.words.length, learned.words],
  ] as const;
  for (const [type, recentCount, learnedCount] of types) {
    if (isRough && (type !== 'words' || learnedCount > 0)) continue;
    const [now, before] = [shareOf(recentCount, recent.count), shareOf(learnedCount, count)];
    if (!exceeds(now, before, CHANGED)) continue;
    return `${percent(now)} of recent values are ${type}, and ${percent(before)} of those learned`;
  }
  return undefined;
}

function isOneOff({ novelties, count }: Tally): boolean {
  return count >= ONE_OFF.recentValues && new Set(novelties).size >= ONE_OFF.share * count;
}

/** What is wrong with an input, given its values in so many recent events. Its column is -1 if the model has none. */
export function diagnose(recent: Tally, events: number, profile: Profile, column: number): Finding {
  if (Math.min(events, profile.events) < FEWEST_EVENTS) return OK;
  const { isRough } = profile;
  const learned = inputProfile(profile, column);
  const now = shareOf(recent.count, events);
  const before = shareOf(learned.numbers + learned.dates + learned.words, profile.events);
  const presence = `in ${percent(now)} of recent events, and ${percent(before)} of those learned`;
  if (exceeds(before, now, Math.min(CHANGED, before.share / 2))) return { status: 'missing', detail: presence };
  const mayBeNew = before.share * RARER < now.share && (!isRough || column < 0);
  if (mayBeNew && exceeds(now, before, 0)) return { status: 'new', detail: presence };

  const change = changeOfType(recent, learned, isRough);
  if (change) return { status: 'changed-type', detail: change };
  const shift = shiftOf(recent, learned, isRough);
  if (shift) return { status: 'shifted', detail: shift };
  if (profile.events < ONE_OFF.learnedEvents || !isOneOff(recent)) return OK;
  const novel = percent(shareOf(recent.novelties.length, recent.count));
  return { status: 'one-off', detail: `${novel} of recent values had never come before` };
}

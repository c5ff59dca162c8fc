export const DAY = 86_400_000;

export const LONGEST_TIME = 80;
const UNIX_UNITS = [1000, 1, 1e-3, 1e-6];
const [FIRST_UNIX_TIME, LAST_UNIX_TIME] = [Date.UTC(2000, 0), Date.UTC(2050, 0)];

/** What programs mostly write, as far as `Date` checks it rightly: it takes 30 February for 1 March. */
const PLAIN_ISO = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z?$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? /i;
const TIME = String.raw`(?:(?:T|,? )(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))? ?(?<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<zoneHours>\d\d):?(?<zoneMinutes>\d\d)?)?(?: UTC| \([a-z ]+\)|\[[\w/+-]+\])?)?`;
const [YEAR_FIRST, DOTTED, DAY_AND_NAME, NAME_AND_DAY, EITHER_ORDER] = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})`,
  String.raw`(?<day>\d\d?)[ -](?<month>[a-z]{3,9})[ -](?<year>\d{4})`,
  String.raw`(?<month>[a-z]{3,9}) (?<day>\d\d?),? (?<year>\d{4})`,
  String.raw`(?<day>\d\d?)(?:-(?=\d\d?-\d{4})|/)(?<month>\d\d?)[-/](?<year>\d{4}|\d\d)`,
].map((date) => new RegExp(`^${date}${TIME}$`, 'i'));
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

type Parts = Partial<Record<string, string>>;

/** The instant that a text spells in only one way. A time without a zone is UTC, so that every machine reads the same. */
export function parseTime(text: string): Date | undefined {
  if (text.length > LONGEST_TIME) return undefined;
  if (PLAIN_ISO.test(text)) return new Date(`${text.slice(0, 10)}T${text.slice(11, text.length > 20 ? 23 : 19)}Z`);
  const dated = text.replace(WEEKDAY, '');
  const match = YEAR_FIRST.exec(text) ?? DOTTED.exec(text) ?? DAY_AND_NAME.exec(dated) ?? NAME_AND_DAY.exec(dated);
  return match?.groups && toDate(match.groups);
}

/** The instants that a text such as 01/02/2024 spells, with the day first and with the month first. */
export function parseBothWays(text: string): { dmy?: Date; mdy?: Date } | undefined {
  const parts = EITHER_ORDER.exec(text)?.groups;
  return parts && { dmy: toDate(parts), mdy: toDate({ ...parts, day: parts.month, month: parts.day }) };
}

/** The milliseconds in a number's unit, if it could be a Unix time from 2000 to 2050, and otherwise 0. */
export function unixUnit(value: number): number {
  return UNIX_UNITS.find((unit) => value * unit >= FIRST_UNIX_TIME && value * unit < LAST_UNIX_TIME) ?? 0;
}

function toDate(parts: Parts): Date | undefined {
  const { year = '', month = '', day, hour = 0, minute = 0, second = '0', half, sign } = parts;
  // Two-digit years turn at 1969, as in POSIX.
  const century = year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900;
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((m) => m.startsWith(month.toLowerCase()));
  // Date.UTC would take the years 0 to 99 for 1900 to 1999.
  const midnight = new Date(0);
  midnight.setUTCFullYear(century + Number(year), monthIndex, Number(day));
  if (midnight.getUTCMonth() !== monthIndex || !isTimeOfDay(parts)) return undefined;

  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  const zone = (sign === '-' ? -1 : 1) * (Number(parts.zoneHours ?? 0) * 60 + Number(parts.zoneMinutes ?? 0));
  const seconds = (hours * 60 + Number(minute) - zone) * 60 + Number(second.replace(',', '.'));
  return new Date(midnight.getTime() + Math.round(seconds * 1000));
}

/** ISO 8601 also has 24:00 for the end of a day, and a 60th second. */
function isTimeOfDay({
  hour = '0',
  minute = '0',
  second = '0',
  half,
  zoneHours = '0',
  zoneMinutes = '0',
}: Parts): boolean {
  const seconds = Number(second.replace(',', '.'));
  const lastHour = half ? 12 : Number(minute) === 0 && seconds === 0 ? 24 : 23;
  const isZone = Number(zoneHours) < 24 && Number(zoneMinutes) < 60;
  return Number(hour) <= lastHour && Number(minute) < 60 && seconds < 61 && isZone;
}

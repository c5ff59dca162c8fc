export interface LogEntry {
  level: 'info' | 'warn' | 'error';
  message: string;
  [field: string]: unknown;
}

/** Entries never hold credentials or the values of features. */
export type Log = (entry: LogEntry) => void;

export const silent: Log = () => {};

const WARN_EVERY_MS = 60_000;
const warnedAt = new WeakMap<Log, Map<string, number>>();

/** Logs a warning, unless the same task gave it within the last minute. */
export function warnNowAndThen(log: Log, message: string, details: Record<string, unknown> & { task?: string }): void {
  const times = warnedAt.get(log) ?? new Map<string, number>();
  const key = `${details.task} ${message}`;
  if (performance.now() - (times.get(key) ?? Number.NEGATIVE_INFINITY) < WARN_EVERY_MS) return;
  warnedAt.set(log, times.set(key, performance.now()));
  log({ level: 'warn', message, ...details });
}

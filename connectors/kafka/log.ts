export interface LogEntry {
  level: 'info' | 'warn' | 'error';
  message: string;
  [field: string]: unknown;
}

/** Entries never hold credentials or the contents of records. */
export type Log = (entry: LogEntry) => void;

export const silent: Log = () => {};

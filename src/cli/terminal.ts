import { printable } from '../../connectors/files/errors.ts';

const CLEAR_LINE = '\r\x1b[K';
const REDRAW_MS = 100;
const MOST_NOTES = 20;

export const hasTerminal: boolean = process.stderr.isTTY === true && process.env.TERM !== 'dumb';

/** Tells the user something on standard error, in place of any progress line. */
export function note(text: string): void {
  process.stderr.write(`${hasTerminal ? CLEAR_LINE : ''}hrvfl: ${printable(text)}\n`);
}

/** A `note` that tells each text once, and after the first few only that there are more. */
export function firstFew(enough: string): (text: string) => void {
  const told = new Set<string>();
  return (text) => {
    if (told.size > MOST_NOTES || told.has(text)) return;
    told.add(text);
    note(told.size > MOST_NOTES ? enough : text);
  };
}

export interface Progress {
  /** Redraws the line, at most ten times a second; `describe` is called only then. */
  update(describe: () => string): void;
  /** Erases the line. */
  end(): void;
}

/** One line of progress on standard error, if that is a terminal. */
export function showProgress(): Progress {
  let drawnAt = -Infinity;
  return {
    update(describe) {
      if (!hasTerminal || performance.now() - drawnAt < REDRAW_MS) return;
      drawnAt = performance.now();
      // A line that wrapped could not be erased.
      process.stderr.write(CLEAR_LINE + describe().slice(0, (process.stderr.columns || 80) - 1));
    },
    end() {
      if (drawnAt > -Infinity) process.stderr.write(CLEAR_LINE);
    },
  };
}

import { InputError } from '../../src/errors.ts';

/** A line of a file that cannot be used. */
export class RowError extends InputError {
  override readonly name: string = 'RowError';
  readonly line: number;

  constructor(line: number, problem: string, options?: ErrorOptions) {
    super(`line ${line}: ${problem}`, options);
    this.line = line;
  }
}

/** Blames a line for bad input. Any other error is a fault of the program, and is thrown on. */
export function atLine(line: number, error: unknown): RowError {
  if (!(error instanceof InputError)) throw error;
  return new RowError(line, error.message, { cause: error });
}

/** A file's text as a message shows it: quoted, short, and with no control codes for a terminal to obey. */
export function quote(text: string): string {
  return printable(JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text));
}

export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function quoteAll(names: readonly string[], most: number = 12): string {
  const shown = names.slice(0, most).map(quote).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

import { Recurring } from '../../src/features/flat-rows.ts';
import { mix } from '../../src/random.ts';
import { detach, type Value } from './cells.ts';

const PLACES = 2 ** 16;
const LONGEST = 60;

interface Entry {
  column: number;
  cell: string;
  value: Exclude<Value, string> | Recurring;
}

/** Reads a cell that recurs only once or twice, and then finds its value by a hash, with no string made. */
export class CellMemory {
  readonly #read: (cell: string, column: number, line: number) => Value;
  readonly #entries = Array<Entry | undefined>(PLACES);
  /** For each place, the last hash that missed it. A cell must come twice to get in, so one-offs push nothing out. */
  readonly #missed = new Int32Array(PLACES);

  constructor(read: (cell: string, column: number, line: number) => Value) {
    this.#read = read;
  }

  /** The value of the cell that the text has from `start` to `end`. Any hash of it will do. */
  find(column: number, text: string, start: number, end: number, hash: number, line: number): Value | Recurring {
    if (end - start > LONGEST) return this.#read(text.slice(start, end), column, line);
    const place = mix(hash + column) & (PLACES - 1);
    const entry = this.#entries[place];
    if (entry?.column === column && entry.cell.length === end - start && isAt(entry.cell, text, start)) {
      return entry.value;
    }
    const recurs = this.#missed[place] === hash;
    this.#missed[place] = hash;
    if (!recurs) return this.#read(text.slice(start, end), column, line);
    const cell = detach(text.slice(start, end));
    const value = this.#read(cell, column, line);
    this.#entries[place] = { column, cell, value: typeof value === 'string' ? new Recurring(value) : value };
    return value;
  }
}

export function plain(value: Value | Recurring): Value {
  return value instanceof Recurring ? value.text : value;
}

/** For short strings a loop is quicker than `startsWith`. */
function isAt(part: string, text: string, start: number): boolean {
  for (let i = 0; i < part.length; i++) if (part.charCodeAt(i) !== text.charCodeAt(start + i)) return false;
  return true;
}

import { CellMemory } from './cell-memory.ts';
import { ROLES } from './columns.ts';
import type { FlatLayout } from './flat-layout.ts';
import type { RecordReader } from './records.ts';
import { Use } from './scan.ts';
import { type JsonForm, scannedValue } from './scan-json.ts';
import type { ScannedFormat } from './scanned-batch.ts';
import type { Annotations } from './types.ts';

/** How JSON Lines of single values are scanned, and how their scans are read. */
export class ScannedJson implements ScannedFormat {
  readonly format = 'jsonl';
  readonly form: JsonForm;
  readonly header = ['record'];
  readonly inputNames: readonly string[];
  readonly memory = new CellMemory(scannedValue);
  readonly #records: RecordReader;
  /** For each of ROLES, its place among the keys that have one, or -1. */
  readonly #places: number[];
  readonly #picked: unknown[] = ROLES.map(() => null);

  constructor(records: RecordReader, { eventKeys, keys: inner, inputs, roleAt }: FlatLayout) {
    const keys = [...eventKeys, ...inner];
    const roles = [...keys.keys()].filter((at) => Object.values(roleAt).includes(at));
    const uses = Uint8Array.from(
      keys,
      (_, at) => (roles.includes(at) ? Use.Role : 0) | (inputs[at - eventKeys.length] ? Use.Input : 0),
    );
    this.form = { format: 'jsonl', keys, firstInner: eventKeys.length, features: eventKeys.indexOf('features'), uses };
    this.inputNames = inputs.filter((name) => name !== null);
    this.#records = records;
    this.#places = ROLES.map((role) => roles.indexOf(roleAt[role] ?? -1));
  }

  annotate(into: Annotations, roles: string[]): void {
    const places = this.#places;
    for (let i = 0; i < places.length; i++) if (places[i] >= 0) this.#picked[i] = scannedValue(roles[places[i]]);
    this.#records.annotate(into, this.#picked);
  }

  cellsOf(row: string): string[] {
    return [row.trim()];
  }
}

import { InputError } from '../../src/errors.ts';
import { toBatches } from './batches.ts';
import { pieces } from './blocks.ts';
import { printable, type RowError } from './errors.ts';
import type { FileRecord } from './paths.ts';
import { RecordReader } from './records.ts';
import type { Scan } from './scan.ts';
import { ScanThread } from './scan-thread.ts';
import { scannedBatch } from './scanned-batch.ts';
import { ScannedJson } from './scanned-json.ts';
import type { Batch, ReadOptions, RowParser, TextBlock } from './types.ts';

const NO_RECORD = /^\s*(?:$|\/\/|#|```)/;

/** Whether the text starts as JSON does. */
export function looksLikeJson(head: string): boolean {
  return /^\s*(?:\{\s*(?:"|\}|$)|\[\s*(?:\{|$))/.test(head.split('\n').find((line) => !NO_RECORD.test(line)) ?? '');
}

/** Reads one JSON object a line. */
export class JsonLinesParser implements RowParser {
  readonly #records: RecordReader;
  readonly #scanner = new ScanThread();
  readonly #scanned: ScannedJson | undefined;

  constructor(head: string, options: ReadOptions) {
    this.#records = new RecordReader(head.split('\n').flatMap(tryRecord), options);
    const { flatLayout } = this.#records;
    this.#scanned = flatLayout && new ScannedJson(this.#records, flatLayout);
  }

  async parse(block: TextBlock): Promise<Iterable<Batch | RowError>> {
    const form = this.#scanned?.form;
    return this.#readBlock(block, form && (await this.#scanner.scan({ text: block.text, form })));
  }

  close(): void {
    this.#scanner.close();
  }

  *#readBlock(block: TextBlock, scan: Scan | undefined): Generator<Batch | RowError> {
    const batch = scan && this.#scanned && scannedBatch(block, scan, this.#scanned);
    if (batch) return yield batch;
    for (const { text, line } of pieces(block)) {
      const rows = text.split('\n').map((text, at) => ({ text, line: line + at }));
      yield* toBatches(rows, {
        format: 'jsonl',
        header: ['record'],
        cells: (row) => [row.text.trim()],
        read: ({ text }, annotations) =>
          text[0] !== '{' && NO_RECORD.test(text) ? undefined : this.#records.read(parseRecord(text), annotations),
      });
    }
  }
}

function parseRecord(text: string): FileRecord {
  let value: unknown;
  try {
    // Python writes gaps as NaN and Infinity, which JSON lacks. Strings are matched only to be passed over.
    const json = /NaN|Infinity/.test(text)
      ? text.replace(/"(?:[^"\\]+|\\.)*"?|-?(NaN|Infinity)/g, (match, gap) => (gap ? 'null' : match))
      : text;
    // Trimming also drops the byte-order mark of a file that was joined to another.
    value = JSON.parse(json.trim());
  } catch (error) {
    if (!/^\s*[[{]\s*$/.test(text)) throw new InputError(`not valid JSON: ${printable((error as Error).message)}`);
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as FileRecord;
  throw new InputError("expected one JSON object on each line. jq -c '.[]' turns an array into that");
}

function tryRecord(text: string): FileRecord[] {
  try {
    return [parseRecord(text)];
  } catch {
    return [];
  }
}

import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { type AsyncBuffer, asyncBufferFromFile, parquetScan, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { InputError } from '../../src/errors.ts';
import { plainValue } from '../../src/features/values/plain.ts';
import { toText } from './annotations.ts';
import { toBatches } from './batches.ts';
import type { Bytes, Source } from './bytes.ts';
import { findName, missingColumn } from './columns.ts';
import { printable, type RowError } from './errors.ts';
import type { FileRecord } from './paths.ts';
import { RecordReader, SAMPLE_ROWS } from './records.ts';
import type { Batch, ReadOptions } from './types.ts';

const BATCH_ROWS = 512;

interface ParquetRow {
  /** Its place in the file, counted from 1. */
  line: number;
  values: unknown[];
}

/** Reads a Parquet file's rows as records, with one row group in memory at a time. */
export async function* readParquet(
  source: Source,
  bytes: Bytes,
  options: ReadOptions,
): AsyncGenerator<Iterable<Batch | RowError>> {
  const scan = await decoding(async () => parquetScan({ file: await randomAccess(source, bytes), compressors }));
  const header = parquetSchema(scan.metadata).children.map(({ element }) => element.name);
  checkLabelColumn(header, options);
  const blank = Object.fromEntries(header.map((name) => [name, null]));
  const toRecord = ({ values }: ParquetRow): FileRecord => {
    const record: FileRecord = { ...blank };
    for (let at = 0; at < header.length; at++) record[header[at]] = values[at];
    return record;
  };
  let reader: RecordReader | undefined;
  const batchesOf = (rows: ParquetRow[]): Iterable<Batch | RowError> => {
    const records = (reader ??= new RecordReader(rows.slice(0, SAMPLE_ROWS).map(toRecord), options));
    return toBatches(rows, {
      format: 'table',
      header,
      cells: ({ values }) => values.map((value) => (typeof value === 'string' ? value : toText(value))),
      read: (row, annotations) => records.read(toRecord(row), annotations),
    });
  };

  let rows: ParquetRow[] = [];
  for (const range of scan.ranges) {
    const columns = await decoding(() => Promise.all(header.map((column) => scan.readColumn({ column, ...range }))));
    for (let row = range.rowStart; row < range.rowEnd; row++) {
      rows.push({ line: row + 1, values: columns.map((column) => plainValue(column[row - range.rowStart]) ?? null) });
      if (rows.length < BATCH_ROWS) continue;
      yield batchesOf(rows);
      rows = [];
      // Ctrl-C waits for a turn of the event loop.
      await setImmediate();
      if (options.signal?.aborted) return;
    }
  }
  if (!reader && rows.length === 0) throw new InputError('there are no rows');
  yield batchesOf(rows);
}

/** Parquet has its index at the end, so what cannot be read in any order is held whole. */
async function randomAccess(source: Source, { chunks, isZipped }: Bytes): Promise<AsyncBuffer> {
  if (typeof source === 'string' && !isZipped && (await stat(source)).isFile()) return asyncBufferFromFile(source);
  return new Uint8Array(await buffer(chunks)).buffer;
}

async function decoding<Result>(decode: () => Promise<Result>): Promise<Result> {
  try {
    return await decode();
  } catch (error) {
    throw new InputError(`this Parquet file cannot be read: ${printable((error as Error).message)}`, { cause: error });
  }
}

/** Unlike a stream of records, a Parquet file says at the start which columns it has. */
function checkLabelColumn(header: readonly string[], { label }: ReadOptions): void {
  if (label === undefined || [label, label.split('.')[0], 'features'].some((name) => findName(header, name) >= 0))
    return;
  throw missingColumn(label, header, 'label');
}

import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { type AsyncBuffer, asyncBufferFromFile, parquetScan, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { InputError } from '../../src/errors.ts';
import { plainValue } from '../../src/features/values/plain.ts';
import { noAnnotations, toText } from './annotations.ts';
import { toBatches } from './batches.ts';
import type { Bytes, Source } from './bytes.ts';
import { findName, missingColumn, ROLES } from './columns.ts';
import { printable, type RowError } from './errors.ts';
import { FlatInputs, unlessRefused } from './flat-inputs.ts';
import { isSingle } from './flat-layout.ts';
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
    const batch = rows.length > 0 && unlessRefused(() => flatBatch(rows, header, records));
    if (batch) return [batch];
    return toBatches(rows, {
      format: 'table',
      header,
      cells: cellsOf,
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

function cellsOf({ values }: ParquetRow): string[] {
  return values.map((value) => (typeof value === 'string' ? value : toText(value)));
}

/** The rows in bulk, if all their inputs are single values. */
function flatBatch(rows: readonly ParquetRow[], header: readonly string[], records: RecordReader): Batch | undefined {
  if (records.flatLayout?.eventKeys.length !== 0) return undefined;
  const { keys, inputs: names, roleAt } = records.flatLayout;
  const places = new Map(header.map((name, at) => [name, at]));
  const placeOf = (key: number = -1): number => places.get(keys[key]) ?? -1;
  const inputPlaces = names.flatMap((name, key) => (name === null ? [] : placeOf(key)));
  const rolePlaces = ROLES.map((role) => placeOf(roleAt[role]));
  const columns = names.filter((name) => name !== null);
  const inputs = new FlatInputs(columns, new Float64Array(rows.length * columns.length).fill(Number.NaN));
  const annotations = noAnnotations();
  for (let row = 0; row < rows.length; row++) {
    const { values } = rows[row];
    for (let column = 0; column < columns.length; column++) {
      const value = values[inputPlaces[column]];
      if (!isSingle(value)) return undefined;
      inputs.set(row, column, value, typeof value === 'string' ? value.length : 0);
    }
    records.annotate(
      annotations,
      rolePlaces.map((place) => (place < 0 ? null : values[place])),
    );
  }
  const lines = rows.map(({ line }) => line);
  return { format: 'table', header, lines, ...annotations, ...inputs.finish(), cells: (row) => cellsOf(rows[row]) };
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

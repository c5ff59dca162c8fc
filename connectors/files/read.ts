import { setTimeout } from 'node:timers/promises';
import { InputError } from '../../src/errors.ts';
import type { Features, Label } from '../../src/types.ts';
import { countLines, readBlocks } from './blocks.ts';
import { readBytes, type Source } from './bytes.ts';
import { RowError } from './errors.ts';
import { JsonLinesParser, looksLikeJson } from './json-lines.ts';
import { fromLine } from './split.ts';
import { TableParser } from './table.ts';
import type { Batch, Block, ReadOptions } from './types.ts';

/** The lines from which the layout is settled. A fixed number, so that a file and a pipe are read alike. */
const SAMPLE_LINES = 200;
const SAMPLE_LENGTH = 2 ** 20;
const PAUSE_MS = 200;

/** Streams the rows of a CSV, TSV or JSON Lines source, gzipped or not. It reads no faster than it is consumed. */
export async function* readRows(source: Source, options: ReadOptions = {}): AsyncGenerator<Batch> {
  const finished = new AbortController();
  const signal = AbortSignal.any([finished.signal, ...(options.signal ? [options.signal] : [])]);
  const blocks = readBlocks(readBytes(source, signal), signal);
  const request = (): Promise<IteratorResult<Block>> => {
    const next = blocks.next();
    // Its failure is met when it is awaited, after the rows before it.
    next.catch(() => {});
    return next;
  };

  try {
    let next = request();
    const head: Block = { text: '', line: 1 };
    for (let lines = 0; lines < SAMPLE_LINES && head.text.length < SAMPLE_LENGTH; ) {
      const settled = next.catch(() => undefined);
      const result = await (options.eager && lines > 1 ? Promise.race([settled, pause()]) : settled);
      if (!result || result.done) break;
      head.text += result.value.text;
      lines += countLines(result.value.text);
      next = request();
    }

    const sample = sampleOf(head);
    if (sample.trim() === '') {
      await next;
      if (options.signal?.aborted) return;
      throw new InputError('there are no rows');
    }
    const parser = looksLikeJson(sample) ? new JsonLinesParser(sample, options) : new TableParser(sample, options);
    yield* goodRows(parser.parse(head), options);
    for (let result = await next; !result.done; result = await next) {
      next = request();
      yield* goodRows(parser.parse(result.value), options);
    }
    if (!options.signal?.aborted) yield* goodRows(parser.end(), options);
  } finally {
    finished.abort();
  }
}

/** Every labelled row of a source, in memory. */
export async function readExamples(
  source: Source,
  options: ReadOptions = {},
): Promise<{ rows: Features[]; labels: Label[] }> {
  const rows: Features[] = [];
  const labels: Label[] = [];
  for await (const batch of readRows(source, { ...options, label: options.label ?? 'label' })) {
    batch.labels.forEach((label, row) => {
      if (label === null) return;
      rows.push(batch.features(row));
      labels.push(label);
    });
  }
  return { rows, labels };
}

function pause(): Promise<undefined> {
  return setTimeout(PAUSE_MS, undefined, { ref: false });
}

function sampleOf(head: Block): string {
  const lines = Math.min(SAMPLE_LINES, countLines(head.text.slice(0, SAMPLE_LENGTH - 1)) + 1, countLines(head.text));
  return head.text.slice(0, head.text.length - fromLine(head, lines + 1).text.length);
}

function* goodRows(results: Iterable<Batch | RowError>, { onBadRow }: ReadOptions): Generator<Batch> {
  for (const result of results) {
    if (!(result instanceof RowError)) yield result;
    else if (onBadRow) onBadRow(result);
    else throw result;
  }
}

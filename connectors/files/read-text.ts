import { setImmediate, setTimeout } from 'node:timers/promises';
import { InputError } from '../../src/errors.ts';
import { countLines, fromLine, readBlocks } from './blocks.ts';
import { EncodingError } from './encoding.ts';
import type { RowError } from './errors.ts';
import { foreignTextFormat } from './formats.ts';
import { JsonLinesParser, looksLikeJson } from './json-lines.ts';
import { SAMPLE_ROWS } from './records.ts';
import { ReviewParser, reviewLayout } from './review-parser.ts';
import { TableParser } from './table.ts';
import type { Batch, ReadOptions, RowParser, TextBlock } from './types.ts';

const SAMPLE_LENGTH = 2 ** 20;
const EAGER_MS = 200;
const BLOCKS_AHEAD = 8;

type Results = Iterable<Batch | RowError>;

/** Reads a table or JSON Lines, a block of lines at a time. */
export async function* readText(chunks: AsyncIterable<Buffer>, options: ReadOptions): AsyncGenerator<Results> {
  const blocks = readBlocks(chunks, options);
  const { head, next, failure } = await readHead(blocks, options.eager ?? false);
  const sample = sampleOf(head);
  if (sample.trim() === '') {
    await next;
    if (options.signal?.aborted) return;
    throw new InputError('there are no rows');
  }
  const parser = parserFor(sample, options, failure);
  const parse = async (block: Promise<IteratorResult<TextBlock>>): Promise<Results | undefined> => {
    const { done, value } = await block;
    return done ? undefined : parser.parse(value);
  };
  try {
    const ahead = [parser.parse(head), awaitedLater(parse(next))];
    for (let results = await ahead.shift(); results; results = await ahead.shift()) {
      while (ahead.length < BLOCKS_AHEAD) ahead.push(awaitedLater(parse(blocks.next())));
      yield results;
      // Reads, the scanning thread's answers and Ctrl-C all wait for a turn of the event loop.
      await setImmediate();
    }
    if (parser.end && !options.signal?.aborted) yield parser.end();
  } finally {
    parser.close?.();
  }
}

/** `failure` is what cut the sample short, if anything did. */
function parserFor(sample: string, options: ReadOptions, failure: unknown): RowParser {
  try {
    if (looksLikeJson(sample)) return new JsonLinesParser(sample, options);
    const review = options.label === undefined ? undefined : reviewLayout(sample);
    return review ? new ReviewParser(review, options) : new TableParser(sample, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A missing column is only a symptom of these. UTF-16 without its mark passes for UTF-8, with a NUL beside each letter.
    throw failure ?? (sample.includes('\0') ? new EncodingError(1) : foreignTextFormat(sample)) ?? error;
  }
}

/** The first blocks as one, and the request for the block after them. */
async function readHead(
  blocks: AsyncIterator<TextBlock>,
  eager: boolean,
): Promise<{ head: TextBlock; next: Promise<IteratorResult<TextBlock>>; failure: unknown }> {
  let next = awaitedLater(blocks.next());
  let text = '';
  let failure: unknown;
  const timeUp: Promise<undefined>[] = [];
  for (let lines = 0; lines < SAMPLE_ROWS && text.length < SAMPLE_LENGTH; ) {
    if (eager && lines > 1 && timeUp.length === 0) timeUp.push(setTimeout(EAGER_MS, undefined, { ref: false }));
    const result = await Promise.race([next.catch((error) => void (failure = error)), ...timeUp]);
    if (!result || result.done) break;
    text += result.value.text;
    lines += countLines(result.value.text);
    next = awaitedLater(blocks.next());
  }
  return { head: { text, line: 1 }, next, failure };
}

/** A failure is met in its turn, after the rows before it, and is not an unhandled rejection meanwhile. */
function awaitedLater<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}

function sampleOf(head: TextBlock): string {
  const lines = Math.min(SAMPLE_ROWS, countLines(head.text.slice(0, SAMPLE_LENGTH - 1)) + 1, countLines(head.text));
  return head.text.slice(0, head.text.length - fromLine(head, lines + 1).text.length);
}

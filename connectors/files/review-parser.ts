import { InputError } from '../../src/errors.ts';
import { plural } from '../../src/report/figures.ts';
import type { Label } from '../../src/types.ts';
import { noAnnotations } from './annotations.ts';
import { fromLine } from './blocks.ts';
import { clean } from './cells.ts';
import { findName, fold } from './columns.ts';
import { atLine, quote, quoteAll, RowError } from './errors.ts';
import { findLayout, type TableLayout } from './layout.ts';
import { type PackedRow, REVIEW_COLUMNS, unpack } from './review-file.ts';
import { splitRows } from './split.ts';
import type { Batch, ReadOptions, RowParser, TextBlock } from './types.ts';

const NAMES = [REVIEW_COLUMNS.checked, `${REVIEW_COLUMNS.packed}1`];
const NEW_CLASS = /^new:\s*(?=\S)/i;

interface FileRow extends PackedRow {
  line: number;
  cells: string[];
}

/** The layout of a review file, if that is what the text starts. */
export function reviewLayout(head: string): TableLayout | undefined {
  if (!NAMES.every((name) => new RegExp(name.replaceAll('_', '[ _-]*'), 'i').test(head))) return undefined;
  const layout = findLayout(head, { known: NAMES, header: true });
  const header = asWritten(layout.header);
  return NAMES.every((name) => header.includes(name)) ? { ...layout, header } : undefined;
}

/** With the review's own columns under their first names, in whatever letter case and spacing they came back. */
function asWritten(given: readonly string[]): string[] {
  const { packed, ...labels } = REVIEW_COLUMNS;
  const header = [...given];
  const rename = (name: string): boolean => {
    const at = findName(given, name);
    if (at >= 0) header[at] = name;
    return at >= 0;
  };
  Object.values(labels).forEach(rename);
  for (let part = 1; rename(packed + part); ) part++;
  return header;
}

/** Reads the rows that have been checked. Every fault comes before any row, so a mended file is not learned twice. */
export class ReviewParser implements RowParser {
  readonly #layout: TableLayout;
  readonly #options: ReadOptions;
  #text = '';

  constructor(layout: TableLayout, options: ReadOptions) {
    this.#layout = layout;
    this.#options = options;
  }

  async parse(block: TextBlock): Promise<[]> {
    this.#text += fromLine(block, this.#layout.firstLine).text;
    return [];
  }

  *end(): Generator<Batch | RowError> {
    const { header, delimiter, firstLine } = this.#layout;
    const shape = { delimiter, width: header.length, isLast: true };
    const split = splitRows({ text: this.#text, line: firstLine }, shape);
    if (split.open) throw new RowError(split.open.line, 'a quote opens here and is never closed');
    const packedAt = header.flatMap((name, at) => (name.startsWith(REVIEW_COLUMNS.packed) ? [at] : []));
    const rows: FileRow[] = [];
    let unchecked = 0;
    for (const { line, cells } of split.rows) {
      const answer = this.#cell(cells, 'checked');
      const packed = packedAt.map((at) => clean(cells[at] ?? ''));
      // An empty row, or the header of a second file.
      if (fold(answer) === fold(REVIEW_COLUMNS.checked) || (answer === '' && packed[0] === '')) continue;
      if (answer === '') unchecked++;
      try {
        rows.push({ ...unpack(packed), line, cells });
      } catch (error) {
        if (answer !== '') yield atLine(line, error);
      }
    }

    const labelOf = this.#labelReader(rows);
    const checked: [FileRow, Label][] = [];
    for (const row of rows.filter(({ cells }) => this.#cell(cells, 'checked') !== '')) {
      try {
        checked.push([row, labelOf(row)]);
      } catch (error) {
        yield atLine(row.line, error);
      }
    }
    if (checked.length === 0)
      throw new InputError(`no row of this review file has a ${REVIEW_COLUMNS.checked} to learn`);
    if (unchecked > 0) this.#options.onNote?.(`left out ${plural(unchecked, 'row')} with no ${REVIEW_COLUMNS.checked}`);
    yield batchOf(checked, header);
  }

  #cell(cells: readonly string[], column: 'checked' | 'given' | 'suggested'): string {
    return clean(cells[this.#layout.header.indexOf(REVIEW_COLUMNS[column])] ?? '');
  }

  /** A slip, or "ok" for "the given label is right", must not become a trusted class. */
  #labelReader(rows: readonly FileRow[]): (row: FileRow) => Label {
    const added = rows.map(({ cells }) => this.#cell(cells, 'checked')).filter((answer) => NEW_CLASS.test(answer));
    const classes = [
      ...(this.#options.classes ?? []),
      ...rows.flatMap(({ given, suggested }) => [given ?? [], suggested ?? []].flat()),
      ...added.map((answer) => answer.replace(NEW_CLASS, '')),
    ];
    const names = new Set(classes.map(String));
    const spellings = new Map<string, Label>();
    const spell = (text: string, label: Label | null): void => {
      if (label !== null && !spellings.has(text)) spellings.set(text, label);
    };
    for (const label of classes) spell(String(label), label);
    // Whatever a spreadsheet makes of a class such as 007, it makes of it in every column.
    for (const row of rows) {
      for (const column of ['given', 'suggested'] as const) spell(this.#cell(row.cells, column), row[column]);
    }
    for (const label of classes) spell(String(label).toLowerCase(), label);

    return ({ cells }) => {
      const answer = this.#cell(cells, 'checked').replace(NEW_CLASS, '');
      const label = spellings.get(answer) ?? spellings.get(answer.toLowerCase());
      if (label !== undefined) return label;
      throw new InputError(
        `${quote(answer)} is none of the classes ${quoteAll([...names])}. For a new class, write ${quote(`new:${answer}`)}`,
      );
    };
  }
}

function batchOf(checked: readonly [FileRow, Label][], header: readonly string[]): Batch {
  const rows = checked.map(([row]) => row);
  return {
    format: 'review',
    header,
    lines: rows.map(({ line }) => line),
    ...noAnnotations(),
    labels: checked.map(([, label]) => label),
    weights: rows.map(({ weight }) => weight ?? 1),
    trusted: rows.map(() => true),
    // Only a fair sample can show how often a source errs.
    sources: rows.map(({ audit, given, source }) => (audit && given !== null ? (source ?? null) : null)),
    auditOf: rows.map(({ audit, given }) => (audit ? given : null)),
    answered: rows.map(({ audit, given, answered }) => (audit && given !== null ? answered : null)),
    features: (row) => rows[row].features,
    cells: (row) => rows[row].cells,
  };
}

const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
const NUMBER = /^[+-]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** A cell that a spreadsheet shows as it is and never runs as a formula, whichever delimiter its locale splits on. */
export function csvCell(text: string): string {
  const safe = FORMULA.test(text) && !NUMBER.test(text.trim()) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export function csvLine(cells: readonly string[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}

export function csvFile(rows: readonly (readonly string[])[]): string {
  const text = rows.map(csvLine).join('');
  // Excel needs a byte-order mark to read UTF-8.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}

/** A header of the program's columns and then a file's, which get a prefix where their names would repeat. */
export function withOwnColumns(own: readonly string[], theirs: readonly string[]): string[] {
  return [...own, ...theirs.map((name) => (own.includes(name) ? `input_${name}` : name))];
}

const MINUS = 45;
const ZERO = 48;
const LF = 10;
/** Up to 15 digits and these powers are exact doubles, so one division rounds just as `Number` does. */
const POWERS = Float64Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

export interface NumericLayout {
  delimiter: string;
  /** Undefined leaves every cell that is not a whole number to `readOdd`. */
  decimal: string | undefined;
  /** For each column, 1 if it is an input. */
  isInput: Uint8Array;
  /** Reads an input that is no plain decimal: NaN for a gap, undefined if it is no number. */
  readOdd(cell: string, column: number): number | undefined;
  /** Receives each row's other cells, by column. False gives the block up. */
  onRow(cells: string[], start: number): boolean;
}

/**
 * Reads lines of numbers straight into `values`, making no string for a cell, which is most of what a general parser
 * spends. It returns false at the first thing that needs such a parser: text among the inputs, a row of another width,
 * or quotes around anything but a simple cell.
 */
export function scanNumericRows(text: string, values: Float64Array, layout: NumericLayout): boolean {
  const { isInput } = layout;
  const delimiter = layout.delimiter.charCodeAt(0);
  const point = layout.decimal === undefined || layout.decimal === layout.delimiter ? -1 : layout.decimal.charCodeAt(0);
  const cells = Array.from(isInput, () => '');
  const last = isInput.length - 1;
  let filled = 0;

  for (let at = 0; at < text.length; ) {
    const rowStart = at;
    for (let column = 0; column <= last; column++, at++) {
      const start = at;
      const end = column === last ? LF : delimiter;
      let code = text.charCodeAt(at);

      if (isInput[column] === 1) {
        // Signs are as good as random, so a branch on them would be mispredicted half the time.
        const negative = Number(code === MINUS);
        at += negative;
        let whole = 0;
        let places = 0;
        for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) {
          whole = whole * 10 + (code - ZERO);
        }
        let digits = at - start - negative;
        if (code === point) {
          const fraction = ++at;
          for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) {
            whole = whole * 10 + (code - ZERO);
          }
          places = at - fraction;
          digits = digits > 0 && places > 0 ? digits + places : 0;
        }
        if (code === end && digits > 0 && digits < POWERS.length) {
          values[filled++] = (whole / POWERS[places]) * (1 - 2 * negative);
          continue;
        }
      }

      while (code !== delimiter && code !== LF) code = text.charCodeAt(++at);
      if (code !== end) return false;
      let cell = text.slice(start, at);
      if (cell[0] === '"') {
        if (cell.indexOf('"', 1) !== cell.length - 1) return false;
        cell = cell.slice(1, -1);
      }
      if (isInput[column] === 0) {
        cells[column] = cell;
        continue;
      }
      const value = layout.readOdd(cell, column);
      if (value === undefined) return false;
      values[filled++] = value;
    }
    if (!layout.onRow(cells, rowStart)) return false;
  }
  return true;
}

import { type Batch, csvCell, csvLine, withOwnColumns } from '../../connectors/files/index.ts';
import type { Explanation, Label, Predictions } from '../types.ts';

export interface LineOptions {
  classes: readonly Label[];
  /** Repeat each input row. */
  echo: boolean;
  /** A row's explanation, already cut to the inputs to show. */
  explain?: (batch: Batch, row: number) => Explanation;
}

/** How `hrvfl predict` writes its answers. */
export interface LineFormat {
  header(batch: Batch): string;
  line(batch: Batch, result: Predictions, row: number): string;
}

export function csvFormat({ classes, echo, explain }: LineOptions): LineFormat {
  const labels = classes.map((label) => csvCell(String(label)));
  return {
    header(batch) {
      const own = [
        'line',
        ...(batch.ids.length > 0 ? ['id'] : []),
        'prediction',
        'confidence',
        ...classes.map((label) => `p_${label}`),
        ...(explain ? ['against', 'explanation'] : []),
      ];
      return csvLine(withOwnColumns(own, echo ? batch.header : []));
    },
    line(batch, { predicted, confidence, probabilities }, row) {
      let line =
        batch.ids.length > 0 ? `${batch.lines[row]},${csvCell(String(batch.ids[row]))}` : `${batch.lines[row]}`;
      line += `,${labels[predicted[row]] ?? ''},${share(confidence[row])}`;
      for (let at = 0; at < labels.length; at++) line += `,${share(probabilities[row * labels.length + at])}`;
      if (explain) {
        const { against, inputs } = explain(batch, row);
        const effects = inputs.map(({ input, effect }) => `${input} ${effect < 0 ? '' : '+'}${effect.toFixed(2)}`);
        line += `,${csvCell(String(against ?? ''))},${csvCell(effects.join(' | '))}`;
      }
      return echo ? `${line},${csvLine(batch.cells(row))}` : `${line}\n`;
    },
  };
}

export function jsonFormat({ classes, echo, explain }: LineOptions): LineFormat {
  const labels = classes.map((label) => JSON.stringify(label));
  const keys = classes.map((label, at) => `${at > 0 ? ',' : ''}${JSON.stringify(String(label))}:`);
  return {
    header: () => '',
    line(batch, { predicted, confidence, probabilities }, row) {
      let line = `{"line":${batch.lines[row]}`;
      if (batch.ids.length > 0) line += `,"id":${JSON.stringify(batch.ids[row])}`;
      line += `,"prediction":{"label":${labels[predicted[row]] ?? null},"confidence":${share(confidence[row])},"probabilities":{`;
      for (let at = 0; at < keys.length; at++) line += keys[at] + share(probabilities[row * keys.length + at]);
      line += '}}';
      if (explain) {
        const { against, baseline, inputs } = explain(batch, row);
        line += `,"explanation":${JSON.stringify({ against, baseline, inputs })}`;
      }
      if (echo) line += `,"input":${inputJson(batch, row)}`;
      return `${line}}\n`;
    },
  };
}

function inputJson(batch: Batch, row: number): string {
  const cells = batch.cells(row);
  if (batch.format === 'jsonl') return cells[0];
  return JSON.stringify(Object.fromEntries(batch.header.map((name, at) => [name, cells[at]])));
}

const THREE_DIGITS = Array.from({ length: 1000 }, (_, value) => String(value).padStart(3, '0'));
const THOUSANDTHS = [...THREE_DIGITS.map((digits) => `0.${digits}`), '1.000'];

/** A probability to six places. Looking the digits up is several times as fast as `toFixed`. */
function share(probability: number): string {
  const millionths = Math.round(probability * 1e6);
  return THOUSANDTHS[Math.floor(millionths / 1000)] + THREE_DIGITS[millionths % 1000];
}

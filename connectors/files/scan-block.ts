import type { Scan } from './scan.ts';
import { type JsonForm, scanJson } from './scan-json.ts';
import { scanTable, type TableForm } from './scan-table.ts';

export interface ScanRequest {
  /** Whole lines. */
  text: string;
  form: TableForm | JsonForm;
}

export function scanBlock({ text, form }: ScanRequest): Scan | undefined {
  return form.format === 'table' ? scanTable(text, form) : scanJson(text, form);
}

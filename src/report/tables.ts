import { percent, whole } from './figures.ts';
import { html, type Markup, userText } from './markup.ts';
import { type Goal, thresholdText } from './thresholds.ts';
import { CANNOT_SUSPECT, type Report, type RunSummary, SUSPECTS_SHOWN } from './types.ts';

const MOST_CLASSES = 20;
const MOST_ROOMY_CLASSES = 6;
const MOST_COLUMNS = 30;

export function confusionTable({ classes, confusion }: RunSummary): Markup {
  const largest = classes.map((_, at) => at).sort((a, b) => classes[b].rows - classes[a].rows);
  const name = (at: number): string => String(classes[at].label);
  const shown = largest.slice(0, MOST_CLASSES).sort((a, b) => name(a).localeCompare(name(b), 'en', { numeric: true }));
  const cell = (actual: number, predicted: number): Markup => {
    const count = confusion[actual][predicted];
    const strength = (0.55 * Math.sqrt(count / Math.max(1, classes[actual].rows))).toFixed(2);
    const colour = actual === predicted ? '31 95 191' : '200 55 45';
    return html`<td style="background: rgb(${colour} / ${strength})">${count > 0 ? whole(count) : '·'}</td>`;
  };
  const rows = shown.map(
    (actual) =>
      html`<tr><th scope="row">${userText(name(actual))}</th>${shown.map((predicted) => cell(actual, predicted))}
<td class="share">${percent(classes[actual].recall)}</td></tr>`,
  );
  return html`<div class="scroll"><table id="confusion" class="${shown.length > MOST_ROOMY_CLASSES && 'dense'}">
<tr><td></td>${shown.map((at) => html`<th scope="col">${userText(name(at))}</th>`)}<th class="share">recall</th></tr>
${rows}
<tr><th class="share">precision</th>${shown.map((at) => html`<td class="share">${percent(classes[at].precision)}</td>`)}</tr>
</table></div>
${classes.length > shown.length && html`<p>The ${shown.length} largest of ${whole(classes.length)} classes.</p>`}`;
}

export function thresholdsTable(goals: readonly Goal[]): Markup {
  if (goals.length === 0) return html`<p>Too few rows to choose a threshold.</p>`;
  const rows = goals.map(({ measure, value, point }) => {
    const goal = `${measure === 'precision' ? 'precision of' : 'flag at most'} ${percent(value).replace('.0', '')}`;
    const shares = [point.precision, point.recall, point.flagRate].map((share) => html`<td>${percent(share)}</td>`);
    return html`<tr><th scope="row" class="${measure}">${goal}</th><td>${thresholdText(point.threshold)}</td>${shares}</tr>`;
  });
  return html`<div class="scroll"><table id="thresholds" class="list">
<tr><th>Goal</th><th>Threshold</th><th>Precision</th><th>Recall</th><th>Flagged</th></tr>
${rows}
</table></div>`;
}

export function suspectsTable({ summary, columns, suspects }: Report): Markup {
  if (summary.suspects === null) return html`<p>None can be named: ${CANNOT_SUSPECT}.</p>`;
  if (suspects.length === 0) return html`<p>No label was in doubt.</p>`;
  const shown = columns.slice(0, MOST_COLUMNS);
  const rows = suspects.slice(0, SUSPECTS_SHOWN).map(
    ({ line, suspicion, given, suggested, cells }) =>
      html`<tr><td>${whole(line)}</td><td>${percent(suspicion)}</td><td class="given">${userText(given)}</td>
<td class="suggested">${userText(suggested)}</td>${shown.map((_, at) => html`<td>${userText(cells[at] ?? '')}</td>`)}</tr>`,
  );
  return html`<p>The labels most likely to be wrong. <code>--suspects FILE</code> writes out more, and <code>--review FILE</code>
the rows most worth checking.</p>
<div class="scroll"><table id="suspects" class="list">
<tr><th>Line</th><th>Suspicion</th><th>Given</th><th>Suggested</th>${shown.map((name) => html`<th>${userText(name)}</th>`)}</tr>
${rows}
</table></div>
${columns.length > shown.length && html`<p>The first ${shown.length} of ${whole(columns.length)} columns.</p>`}`;
}

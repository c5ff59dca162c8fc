import { worstSources } from '../stream/worst-first.ts';
import { percent, whole } from './figures.ts';
import { html, type Markup, userText } from './markup.ts';
import type { RunSummary } from './types.ts';

const MOST_ROWS = 20;

export function sourcesSection({ sources }: RunSummary): Markup | false {
  if (sources.length === 0) return false;
  const rows = worstSources(sources).map(({ source, labels, noiseRate, isBad, confusion }) => {
    const habit =
      confusion &&
      html`${percent(confusion.rate)} of its “${userText(String(confusion.given))}” are “${userText(String(confusion.truth))}”`;
    return html`<tr class="${isBad && 'bad'}"><td>${userText(source)}</td><td>${isBad && 'bad'}</td>
<td>${whole(labels)}</td><td>${percent(noiseRate)}</td><td>${habit ?? ''}</td></tr>`;
  });
  return html`<h2>Sources</h2>
<p>Who gave the labels, and how the model finds that each errs.</p>
${firstRows('sources', ['Source', 'Verdict', 'Labels', 'Look wrong', 'Commonest mistake'], rows)}`;
}

export function inputsSection({ inputFaults }: RunSummary): Markup {
  const rows = inputFaults.map(
    ({ input, status, detail, line }) =>
      html`<tr><td>${userText(input)}</td><td>${status}</td><td>${whole(line)}</td><td>${detail}</td></tr>`,
  );
  return html`<h2>Input health</h2>
${
  rows.length === 0
    ? html`<p>No input was seen to go missing, appear, change type or shift.</p>`
    : firstRows('inputs', ['Input', 'Fault', 'By line', 'Evidence'], rows)
}`;
}

function firstRows(id: string, header: readonly string[], rows: readonly Markup[]): Markup {
  return html`<div class="scroll"><table id="${id}" class="list">
<tr>${header.map((name) => html`<th>${name}</th>`)}</tr>
${rows.slice(0, MOST_ROWS)}
</table></div>
${rows.length > MOST_ROWS && html`<p>The worst ${MOST_ROWS} of ${whole(rows.length)}.</p>`}`;
}

import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { HEADLINES, ROWS } from './content.ts';
import { chart, DATASOURCE, headline } from './panels.ts';
import { increase } from './queries.ts';

export const DASHBOARD_FILE = new URL('../../connectors/prometheus/deploy/dashboards/hrvfl.json', import.meta.url);

function choice(name: string, selector: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(name)
    .datasource(DATASOURCE)
    .query(`label_values(${selector}, ${name})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc);
}

export function dashboardJson(): string {
  const builder = new dashboard.DashboardBuilder('hrvfl')
    .uid('hrvfl')
    .tags(['hrvfl'])
    .description('Model health, label noise, drift and pipeline lag.')
    .time({ from: 'now-1h', to: 'now' })
    .refresh('10s')
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .withVariable(new dashboard.DatasourceVariableBuilder('datasource').type('prometheus'))
    .withVariable(choice('job', 'hrvfl_events_total'))
    .withVariable(choice('model', 'hrvfl_events_total{job="$job"}'))
    .annotation(
      new dashboard.AnnotationQueryBuilder()
        .name('Drifts')
        .datasource(DATASOURCE)
        .enable(true)
        .iconColor('purple')
        .titleFormat('Drift')
        .expr(`${increase('hrvfl_drifts_total', '$__rate_interval')} > 0`),
    );
  // The SDK numbers no panels, and Grafana needs the ids to view or edit one.
  let id = 0;
  for (const spec of HEADLINES) builder.withPanel(headline(spec).id(++id));
  for (const [title, charts] of Object.entries(ROWS)) {
    builder.withRow(new dashboard.RowBuilder(title).id(++id));
    for (const spec of charts) builder.withPanel(chart(spec).id(++id));
  }
  return `${JSON.stringify(builder.build(), null, 2)}\n`;
}

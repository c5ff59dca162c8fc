import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import type { MetricName } from '../../connectors/prometheus/catalogue.ts';
import { HEADLINES } from './headlines.ts';
import { MODEL_ROWS } from './model-rows.ts';
import { chart, DATASOURCE, headline } from './panels.ts';
import { PIPELINE_ROWS } from './pipeline-rows.ts';
import { increase } from './queries.ts';

export const DASHBOARD_FILE = new URL('../../connectors/prometheus/deploy/dashboards/hrvfl.json', import.meta.url);

function choice(name: string, selector: string, label: string = name): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(name)
    .datasource(DATASOURCE)
    .query(`label_values(${selector}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc);
}

function marks(title: string, counter: MetricName, colour: string): dashboard.AnnotationQueryBuilder {
  return new dashboard.AnnotationQueryBuilder()
    .name(`${title}s`)
    .datasource(DATASOURCE)
    .enable(true)
    .iconColor(colour)
    .titleFormat(title)
    .expr(`${increase(counter, '$__rate_interval')} > 0`);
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
    .withVariable(choice('challenger_job', 'hrvfl_events_total', 'job'))
    .withVariable(choice('challenger', 'hrvfl_events_total{job="$challenger_job"}', 'model'))
    .annotation(marks('Drift', 'hrvfl_drifts_total', 'purple'))
    .annotation(marks('Change', 'hrvfl_kafka_changes_total', 'orange'));
  // The SDK numbers no panels, and Grafana needs the ids to view or edit one.
  let id = 0;
  for (const spec of HEADLINES) builder.withPanel(headline(spec).id(++id));
  for (const [title, charts] of Object.entries({ ...MODEL_ROWS, ...PIPELINE_ROWS })) {
    builder.withRow(new dashboard.RowBuilder(title).id(++id));
    for (const spec of charts) builder.withPanel(chart(spec).id(++id));
  }
  return `${JSON.stringify(builder.build(), null, 2)}\n`;
}

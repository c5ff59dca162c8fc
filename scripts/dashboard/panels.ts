import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

export const [RATIO, COUNT, RATE, SECONDS] = ['percentunit', 'short', 'cps', 's'];

interface PanelSpec {
  title: string;
  description: string;
  unit: string;
}

export interface Headline extends PanelSpec {
  query: string;
  /** The colour below the first threshold, then each threshold with the colour from there up. */
  colours: [string, ...[number, string][]];
}

export interface Chart extends PanelSpec {
  /** By legend. */
  queries: Record<string, string>;
  stacked?: boolean;
  bars?: boolean;
}

function query(expr: string, index: number): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().datasource(DATASOURCE).refId('ABCDEFGH'[index]).expr(expr);
}

export function headline({ title, description, unit, query: expr, colours }: Headline): stat.PanelBuilder {
  const [base, ...thresholds] = colours;
  const steps = [{ value: null, color: base }, ...thresholds.map(([value, color]) => ({ value, color }))];
  return (
    new stat.PanelBuilder()
      .title(title)
      .description(description)
      .datasource(DATASOURCE)
      .unit(unit)
      // An instant query goes blank when the workers stop, where a range would keep showing its last good value.
      .withTarget(query(expr, 0).instant())
      .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']))
      .thresholds(new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps))
      .mappings([
        {
          type: dashboard.MappingType.SpecialValue,
          options: { match: dashboard.SpecialValueMatch.NullAndNan, result: { text: 'no data', color: 'gray' } },
        },
      ])
      .colorMode(common.BigValueColorMode.Background)
      .graphMode(common.BigValueGraphMode.None)
      .span(3)
      .height(4)
  );
}

export function chart({ title, description, unit, queries, stacked, bars }: Chart): timeseries.PanelBuilder {
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
  return new timeseries.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .unit(unit)
    .targets(Object.entries(queries).map(([name, expr], index) => query(expr, index).legendFormat(name).range()))
    .legend(legend)
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .stacking(new common.StackingConfigBuilder().mode(stacked ? common.StackingMode.Normal : common.StackingMode.None))
    .drawStyle(bars ? common.GraphDrawStyle.Bars : common.GraphDrawStyle.Line)
    .fillOpacity(stacked || bars ? 60 : 0)
    .axisSoftMin(0)
    .span(8)
    .height(8);
}

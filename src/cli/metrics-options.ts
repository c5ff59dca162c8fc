import { type Command, InvalidArgumentError, Option } from 'commander';

export interface MetricsFlags {
  metricsPort?: number;
  metricsHost?: string;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

export function addMetricsOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--metrics-port <port>', 'serve /metrics, /healthz and /readyz here; 0 picks a free port')
        .env('HRVFL_METRICS_PORT')
        .argParser(parsePort),
    )
    .addOption(
      new Option('--metrics-host <address>', 'the address to serve them on (default: 127.0.0.1)').env(
        'HRVFL_METRICS_HOST',
      ),
    );
}

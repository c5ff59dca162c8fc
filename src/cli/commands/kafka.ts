import type { Command } from 'commander';
import { messageOf } from '../../../connectors/kafka/errors.ts';
import { BrokerError, type LogEntry, type Pipeline, runPipeline } from '../../../connectors/kafka/index.ts';
import { registerPipelineMetrics, serveMetrics } from '../../../connectors/prometheus/index.ts';
import { runAction } from '../kafka/actions.ts';
import { addKafkaFlags, type KafkaFlags } from '../kafka/flags.ts';
import { pipelineOptions } from '../kafka/options.ts';
import { gatherSettings } from '../kafka/settings.ts';

const LINGER_MS = 2000;

export function define(command: Command): void {
  addKafkaFlags(command)
    .usage('--brokers HOSTS --app NAME --events TOPIC --predictions TOPIC [--labels TOPIC] [options]')
    .description(
      'Predict every event and learn from every label, exactly once, with all state in Kafka. Start the same command ' +
        'again to share the work. Each flag can also be set as HRVFL_<FLAG> in the environment, or in the --config file.',
    )
    .action(async () => {
      const flags = await gatherSettings(command, process.env);
      if (!(await runAction(command.opts(), flags, log))) await work(flags);
    });
}

async function work(flags: KafkaFlags): Promise<void> {
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (!stopping.signal.aborted) log({ level: 'info', message: 'Stopping', signal });
      stopping.abort();
    });
  }
  // A log collector that has gone away is no reason to stop predicting.
  process.stderr.on('error', () => {});

  const options = await pipelineOptions(flags);
  let pipeline: Pipeline | undefined;
  const server =
    flags.metricsPort === undefined
      ? undefined
      : await serveMetrics({
          port: flags.metricsPort,
          host: flags.metricsHost,
          healthy: () => pipeline?.health().healthy ?? true,
          ready: () => pipeline?.health().ready ?? false,
        });
  if (server) log({ level: 'info', message: 'Serving metrics', url: server.url });

  try {
    const { app, brokers, events, labels, predictions } = options;
    pipeline = await runPipeline({ ...options, signal: stopping.signal, log });
    if (server) registerPipelineMetrics(pipeline, { name: app });
    log({ level: 'info', message: 'Started', app, brokers, events, labels, predictions });
    await pipeline.done;
    const { events: scored, learned, deadLetters } = pipeline.stats();
    log({ level: 'info', message: 'Stopped', scored, learned, deadLetters });
  } catch (error) {
    if (error instanceof BrokerError && stopping.signal.aborted) return;
    log({ level: 'error', message: messageOf(error) });
    process.exitCode = 1;
  } finally {
    await server?.close();
    // A hook that never answered may hold a socket or a timer open.
    setTimeout(() => process.exit(), LINGER_MS).unref();
  }
}

function log(entry: LogEntry): void {
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`);
}

import type { Command } from 'commander';
import { OnlineClassifier } from '../../index.ts';
import { DEMO_ROWS } from '../../stream/generators/demo.ts';
import type { Feed } from '../demo/feed.ts';
import type { Lap } from '../demo/lap.ts';
import { playLap } from '../demo/play.ts';
import { formatDemoSummary, summarizeLap } from '../demo/summary.ts';
import { liveView, plainView } from '../demo/view.ts';
import { names, parseNumberThat, positive } from '../flag-values.ts';
import { abortOnClosedOutput, abortOnInterrupt } from '../interrupt.ts';
import { addMetricsOptions, type MetricsFlags } from '../metrics-options.ts';
import { hasTerminal, note } from '../terminal.ts';

interface Flags extends MetricsFlags {
  rows: number;
  rate?: number;
  seed: number;
  loop?: boolean;
  json?: boolean;
  brokers?: string[];
  events?: string;
  labels?: string;
}

const WATCHING_RATE = 5000;
const FEWEST_ROWS = 100;
const EVENTS_TOPIC = 'demo-events';

export function define(command: Command): void {
  const atLeast = (least: number): ((text: string) => number) =>
    parseNumberThat(`a whole number, at least ${least}`, (value) => Number.isSafeInteger(value) && value >= least);
  command
    .description('Watch a new model learn a built-in stream through clean labels, a burst of wrong ones and a drift.')
    .option('--rows <rows>', 'the length of the stream', atLeast(FEWEST_ROWS), DEMO_ROWS)
    .option(
      '--rate <rows>',
      `rows a second (default: ${WATCHING_RATE}; no limit if only the summary is seen)`,
      positive,
    )
    .option('--seed <number>', 'draws another stream', atLeast(0), 0)
    .option('--loop', 'go round again, until interrupted')
    .option('--json', 'print only the summary, as one JSON object')
    .option('--brokers <hosts>', 'also feed the stream to Kafka; missing topics are created', names)
    .option('--events <topic>', `the topic to feed (default: ${EVENTS_TOPIC})`)
    .option('--labels <topic>', 'send the labels here, after their events, rather than on them');
  addMetricsOptions(command).action(demo);
}

async function demo(flags: Flags): Promise<void> {
  const signal = AbortSignal.any([abortOnInterrupt(), abortOnClosedOutput()]);
  const feed = await feedFor(flags, signal);
  const model = new OnlineClassifier();
  const server = await serve(model, flags);
  const live = hasTerminal && process.stdout.isTTY && !flags.json;
  const watched = live || flags.loop || feed !== undefined || server !== undefined;
  const rate = flags.rate ?? (watched ? WATCHING_RATE : Infinity);
  const view = flags.json ? undefined : live ? liveView() : plainView();

  let lap: Lap;
  try {
    let { seed } = flags;
    do lap = await playLap(model, { rows: flags.rows, seed: seed++, rate, signal, view, feed });
    while (flags.loop && !signal.aborted);
  } finally {
    await server?.close();
  }
  const summary = summarizeLap(lap);
  process.stdout.write(flags.json ? `${JSON.stringify(summary)}\n` : `\n${formatDemoSummary(summary)}`);
}

async function feedFor({ brokers, events, labels }: Flags, signal: AbortSignal): Promise<Feed | undefined> {
  if (brokers === undefined) {
    if (events !== undefined || labels !== undefined) throw new Error('--events and --labels need --brokers');
    return undefined;
  }
  events ??= EVENTS_TOPIC;
  const { openFeed } = await import('../demo/feed.ts');
  const feed = await openFeed({ brokers, events, labels }, signal);
  const topics = `--events ${events}${labels === undefined ? '' : ` --labels ${labels}`} --predictions demo-predictions`;
  note(`feeding Kafka. To learn from it: hrvfl kafka --brokers ${brokers.join(',')} --app demo ${topics}`);
  return feed;
}

async function serve(model: OnlineClassifier, flags: Flags): Promise<{ close(): Promise<void> } | undefined> {
  if (flags.metricsPort === undefined) return undefined;
  const { registerMetrics, serveMetrics } = await import('../../../connectors/prometheus/index.ts');
  registerMetrics(model, { name: 'demo' });
  const server = await serveMetrics({ port: flags.metricsPort, host: flags.metricsHost });
  note(`serving metrics at ${server.url}/metrics`);
  return server;
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import { PIPELINE_DEFAULTS } from '../../../connectors/kafka/pipeline/options.ts';
import { resolveLimits } from '../../stream/join-checks.ts';
import { anyNumber, count, names, oneOf } from '../flag-values.ts';
import { addMetricsOptions, type MetricsFlags } from '../metrics-options.ts';
import { addModelOptions } from '../model-options.ts';

export interface KafkaFlags extends MetricsFlags {
  brokers?: string[];
  app?: string;
  events?: string;
  predictions?: string;
  labels?: string;
  suspects?: string;
  drift?: string;
  deadLetters?: string;
  config?: string;
  model?: string;
  predictOnly?: boolean;
  follow?: string;
  export?: string;
  idField?: string;
  featuresField?: string;
  labelField?: string;
  weightField?: string;
  trustedField?: string;
  flat?: boolean;
  idFromKey?: boolean;
  codec?: string;
  labelTtl?: number;
  maxPending?: number;
  suspectAbove?: number;
  maxLead?: number;
  commitInterval?: number;
  sessionTimeout?: number;
  skipLost?: boolean;
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  saslMechanism?: 'plain' | 'scram-sha-256' | 'scram-sha-512';
  saslUsername?: string;
  saslPassword?: string;
}

type Flag = [flag: string, help: string, parse?: (text: string, previous: never) => unknown];

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const { suspectAbove, maxLead, commitInterval, sessionTimeout } = PIPELINE_DEFAULTS;
const { ttl, maxPending } = resolveLimits({});

const GROUPS: Record<string, Flag[]> = {
  'Topics:': [
    ['--brokers <hosts>', 'host:port, separated by commas', names],
    ['--app <name>', "names the group and the pipeline's own topics; workers with one name share one model"],
    ['--events <topic>', 'JSON { id?, features, label? }'],
    ['--predictions <topic>', "JSON { id, prediction }, with the event's key; created if missing"],
    ['--labels <topic>', 'late labels, JSON { id, label }'],
    ['--suspects <topic>', 'labels that look wrong (default: APP.suspects)'],
    ['--drift <topic>', 'drift events (default: APP.drift)'],
    ['--dead-letters <topic>', 'records that cannot be used (default: APP.dead-letters)'],
  ],
  'Modes:': [
    ['-m, --model <file>', 'start a new app from this model, or serve it with --predict-only'],
    ['--predict-only', 'learn nothing; without --model, serve the last model of the app'],
    ['--follow <app>', "with --predict-only, serve another app's live model"],
    ['--export <file>', "save the app's live model and exit"],
  ],
  'Other shapes of record (a dot reaches into a nested object):': [
    ['--flat', 'everything but the id and the label is a feature'],
    ['--id-field <name>', '(default: id)'],
    ['--id-from-key', "the id is the record's key"],
    ['--features-field <name>', '(default: features)'],
    ['--label-field <name>', '(default: label)'],
    ['--weight-field <name>', '(default: weight, except in a flat event)'],
    ['--trusted-field <name>', '(default: trusted, except in a flat event)'],
    ['--codec <file>', 'a module that exports decodeEvent, decodeLabel or encodePrediction'],
  ],
  'Tuning (times are like 50ms, 10s, 5m, 2h or 7d):': [
    [
      '--label-ttl <time>',
      `how long an event and its label wait for each other (default: ${ttl / MILLISECONDS.d}d)`,
      duration,
    ],
    ['--max-pending <events>', `how many events may wait for a label (default: ${maxPending})`, count],
    ['--suspect-above <p>', `report labels that are this likely to be wrong (default: ${suspectAbove})`, anyNumber],
    ['--max-lead <events>', `how far a partition is scored ahead of the model (default: ${maxLead})`, count],
    ['--commit-interval <time>', `the least time between commits (default: ${commitInterval}ms)`, duration],
    ['--session-timeout <time>', `when a silent worker is replaced (default: ${sessionTimeout / 1000}s)`, duration],
    ['--skip-lost', 'go on when retention has deleted records that were not read yet'],
  ],
  'Security (the password comes from HRVFL_SASL_PASSWORD or the settings file):': [
    ['--tls', 'connect with TLS'],
    ['--tls-ca <file>', 'trust this certificate authority (PEM); implies --tls'],
    ['--tls-cert <file>', "this client's certificate (PEM); implies --tls"],
    ['--tls-key <file>', "this client's private key (PEM)"],
    [
      '--sasl-mechanism <name>',
      'plain, scram-sha-256 or scram-sha-512',
      (text) =>
        oneOf({ plain: 'plain', 'scram-sha-256': 'scram-sha-256', 'scram-sha-512': 'scram-sha-512' })(
          text.toLowerCase(),
        ),
    ],
    ['--sasl-username <name>', 'the user'],
  ],
};

export function addKafkaFlags(command: Command): Command {
  command.option('--config <file>', 'a JSON file of settings, such as { "brokers": "kafka:9092", "labelTtl": "1h" }');
  addMetricsOptions(command);
  for (const [group, flags] of Object.entries(GROUPS)) {
    for (const [flag, help, parse] of flags) {
      const option = new Option(flag, help).helpGroup(group);
      command.addOption(parse ? option.argParser((text, previous) => parse(text, previous as never)) : option);
    }
  }
  return addModelOptions(command);
}

function duration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text.trim()) ?? [];
  if (unit === undefined) throw new InvalidArgumentError('It must have a unit, like 50ms, 10s, 5m, 2h or 7d.');
  return Math.round(Number(amount) * MILLISECONDS[unit]);
}

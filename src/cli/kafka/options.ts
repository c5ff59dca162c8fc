import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { loadClassifier, loadModel } from '../../../connectors/files/index.ts';
import type { ClientOptions, Codec, PipelineOptions } from '../../../connectors/kafka/index.ts';
import { modelOptions } from '../model-options.ts';
import type { KafkaFlags } from './flags.ts';

const HOOKS = ['decodeEvent', 'decodeLabel', 'encodePrediction'] as const;

export async function appOptions(flags: KafkaFlags): Promise<ClientOptions & { app: string }> {
  return { brokers: required(flags, 'brokers'), app: required(flags, 'app'), ssl: await tls(flags), sasl: sasl(flags) };
}

export async function pipelineOptions(flags: KafkaFlags): Promise<PipelineOptions> {
  const { labels, suspects, drift, deadLetters, predictOnly, follow, flat, idFromKey } = flags;
  const { suspectAbove, maxLead, commitInterval, sessionTimeout, skipLost } = flags;
  return {
    ...(await appOptions(flags)),
    events: required(flags, 'events'),
    predictions: required(flags, 'predictions'),
    labels,
    suspects,
    drift,
    deadLetters,
    model: flags.model === undefined ? undefined : await (predictOnly ? loadModel : loadClassifier)(flags.model),
    modelOptions: modelOptions(flags),
    predictOnly,
    follow,
    fields: {
      id: flags.idField,
      features: flags.featuresField,
      label: flags.labelField,
      weight: flags.weightField,
      trusted: flags.trustedField,
      flat,
      idFromKey,
    },
    codec: flags.codec === undefined ? undefined : await loadCodec(flags.codec),
    join: { ttl: flags.labelTtl, maxPending: flags.maxPending },
    suspectAbove,
    maxLead,
    commitInterval,
    sessionTimeout,
    skipLost,
  };
}

function required<Name extends keyof KafkaFlags>(flags: KafkaFlags, name: Name): NonNullable<KafkaFlags[Name]> {
  const value = flags[name];
  if (value != null) return value;
  throw new Error(`--${name} is needed, or HRVFL_${name.toUpperCase()}, or "${name}" in the --config file`);
}

async function tls({ tls: wanted, tlsCa, tlsCert, tlsKey }: KafkaFlags): Promise<ClientOptions['ssl']> {
  if ((tlsCert === undefined) !== (tlsKey === undefined)) throw new Error('--tls-cert and --tls-key go together');
  if (!wanted && tlsCa === undefined && tlsCert === undefined) return undefined;
  const [ca, cert, key] = await Promise.all([tlsCa, tlsCert, tlsKey].map(async (path) => path && readFile(path)));
  return { ca, cert, key };
}

function sasl({ saslMechanism, saslUsername: username, saslPassword: password }: KafkaFlags): ClientOptions['sasl'] {
  if (saslMechanism === undefined && username === undefined && password === undefined) return undefined;
  if (saslMechanism && username && password) return { mechanism: saslMechanism as 'plain', username, password };
  throw new Error(
    'SASL needs --sasl-mechanism, --sasl-username, and a password in HRVFL_SASL_PASSWORD or the --config file',
  );
}

async function loadCodec(path: string): Promise<Codec> {
  const codec: Codec = await import(pathToFileURL(path).href);
  if (HOOKS.some((hook) => typeof codec[hook] === 'function')) return codec;
  throw new Error(`${path} exports none of ${HOOKS.join(', ')}`);
}

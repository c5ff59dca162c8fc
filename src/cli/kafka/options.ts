import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { loadClassifier, loadModel } from '../../../connectors/files/index.ts';
import type { ClientOptions, Codec, PipelineOptions } from '../../../connectors/kafka/index.ts';
import { HOOKS } from '../../../connectors/kafka/pipeline/hooks.ts';
import { PIPELINE_OPTIONS } from '../../../connectors/kafka/pipeline/option-table.ts';
import { modelOptions } from '../model-options.ts';
import { optionsFrom } from '../option-flags.ts';
import type { KafkaFlags } from './flags.ts';

export async function appOptions(flags: KafkaFlags): Promise<ClientOptions & { app: string }> {
  const { brokers, app } = flagged(flags, ['brokers', 'app']);
  return { brokers, app, ssl: await tls(flags), sasl: sasl(flags) };
}

export async function pipelineOptions(flags: KafkaFlags): Promise<PipelineOptions> {
  const client = await appOptions(flags);
  const options = flagged(flags, ['events', 'predictions']);
  const load = options.predictOnly || options.frozen ? loadModel : loadClassifier;
  return {
    ...options,
    ...client,
    model: flags.model === undefined ? undefined : await load(flags.model),
    modelOptions: modelOptions(flags),
    schemaRegistry: {
      ...options.schemaRegistry,
      password: flags.schemaRegistryPassword,
      token: flags.schemaRegistryToken,
      ssl: flags.schemaRegistryCa === undefined ? undefined : { ca: await readFile(flags.schemaRegistryCa) },
    },
    codec: flags.codec === undefined ? undefined : await loadCodec(flags.codec),
  };
}

function flagged(flags: KafkaFlags, needed: readonly (keyof PipelineOptions)[]): PipelineOptions {
  const options = optionsFrom<PipelineOptions>(PIPELINE_OPTIONS, flags);
  const name = needed.find((name) => options[name] === undefined);
  if (name === undefined) return options;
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

import type { Command } from 'commander';
import { PIPELINE_OPTIONS } from '../../../connectors/kafka/pipeline/option-table.ts';
import { byteSize, jsonLabel, names, parseChoice } from '../flag-values.ts';
import { addMetricsOptions, type MetricsFlags } from '../metrics-options.ts';
import { addModelOptions } from '../model-options.ts';
import { addFlags } from '../option-flags.ts';
import { addActionFlags } from './actions.ts';
import { startingPoint } from './times.ts';

/** The flags that the command reads itself. Those made from the pipeline's and the model's options are passed on. */
export interface KafkaFlags extends MetricsFlags {
  config?: string;
  model?: string;
  export?: string;
  codec?: string;
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  saslMechanism?: 'plain' | 'scram-sha-256' | 'scram-sha-512';
  saslUsername?: string;
  saslPassword?: string;
  schemaRegistryCa?: string;
  schemaRegistryPassword?: string;
  schemaRegistryToken?: string;
  skipLost?: boolean;
}

const saslMechanism = parseChoice({
  plain: 'plain',
  'scram-sha-256': 'scram-sha-256',
  'scram-sha-512': 'scram-sha-512',
});

export function addKafkaFlags(command: Command): Command {
  command.option('--config <file>', 'a JSON file of settings, such as { "brokers": "kafka:9092", "labelTtl": "1h" }');
  addMetricsOptions(command);
  addFlags(command, PIPELINE_OPTIONS, {
    heading: 'Tuning (times are like 50ms, 10s, 5m, 2h or 7d):',
    parsers: {
      brokers: names,
      maxBytes: byteSize,
      historyBytes: byteSize,
      startFrom: startingPoint,
      defaultLabel: jsonLabel,
    },
  });
  addActionFlags(command)
    .optionsGroup('Files:')
    .option('-m, --model <file>', 'start a new app from this model, or serve it with --predict-only or --frozen')
    .option('--export <file>', "save the app's live model and exit")
    .option('--codec <file>', 'a module that exports decodeEvent, decodeLabel or encodePrediction')
    .optionsGroup('Security (the password comes from HRVFL_SASL_PASSWORD or the settings file):')
    .option('--tls', 'connect with TLS')
    .option('--tls-ca <file>', 'trust this certificate authority (PEM); implies --tls')
    .option('--tls-cert <file>', "this client's certificate (PEM); implies --tls")
    .option('--tls-key <file>', "this client's private key (PEM)")
    .option('--schema-registry-ca <file>', 'trust this certificate authority for the Schema Registry (PEM)')
    .option('--sasl-mechanism <name>', 'plain, scram-sha-256 or scram-sha-512', (text) =>
      saslMechanism(text.toLowerCase()),
    )
    .option('--sasl-username <name>', 'the user')
    .optionsGroup('Options:');
  return addModelOptions(command);
}

import type { ConnectionOptions } from 'node:tls';
import { type Check, isRecord, oneOf, valueThat } from '../../../src/options/checks.ts';
import type { OptionTable } from '../../../src/options/table.ts';

/** A Confluent Schema Registry, or one that speaks its protocol. */
export interface RegistryOptions {
  /** It may hold the user and the password. */
  url?: string;
  username?: string;
  password?: string;
  /** A bearer token, in their place. */
  token?: string;
  /** For a certificate authority of your own, or a client certificate. */
  ssl?: ConnectionOptions;
  predictions?: 'json' | 'avro' | 'protobuf';
}

const heading = 'Avro and Protobuf (secrets come from HRVFL_SCHEMA_REGISTRY_PASSWORD or _TOKEN, or the settings file):';
/** No message repeats the value. */
const aSecret: Check<string> = valueThat((value) => typeof value === 'string', 'must be a string');

export const REGISTRY_OPTIONS: OptionTable<RegistryOptions> = {
  url: { check: aSecret, flag: '--schema-registry <url>', help: 'read records by their registered schemas', heading },
  username: { check: aSecret, flag: '--schema-registry-username <name>', help: 'the user, or the API key', heading },
  password: { check: aSecret },
  token: { check: aSecret },
  ssl: { check: valueThat(isRecord, 'must be a record of TLS options'), byReference: true },
  predictions: {
    check: oneOf(['json', 'avro', 'protobuf']),
    default: 'json',
    flag: '--predictions-format <name>',
    help: 'how to write predictions',
    heading,
  },
};

export function checkRegistry({ url, predictions, ...access }: RegistryOptions): void {
  if (url === undefined) {
    if (predictions === 'json' && Object.keys(access).length === 0) return;
    throw new TypeError("The Schema Registry's other options need its URL");
  }
  if (!URL.canParse(url) || !/^https?:\/\//i.test(url)) {
    throw new TypeError("The Schema Registry's URL must be like https://host:8081, with any password percent-encoded");
  }
}

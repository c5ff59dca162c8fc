import { Agent } from 'node:https';
import { unescape } from 'node:querystring';
import {
  type ClientConfig,
  type Reference,
  RestError,
  type SchemaInfo,
  SchemaRegistryClient,
} from '@confluentinc/schemaregistry';
import type { RegistryOptions } from './options.ts';

const TIMEOUT_MS = 8000;
/** The registry's own code. A 404 without it comes from a wrong address. */
const NO_SUCH_SCHEMA = 40403;

/** What a record's frame names its schema by. */
export type SchemaKey = number | string;

/** The registry's calls. Their errors tell an outage by `retriable`, and repeat nothing that was sent or answered. */
export class Registry {
  readonly client: SchemaRegistryClient;
  /** For Protobuf's descriptors. A client's cache does not tell one format of a schema from another. */
  readonly #serialized: SchemaRegistryClient;

  constructor({ url, username, password, token, ssl }: RegistryOptions) {
    const address = new URL(url as string);
    const [user, secret] = [username ?? unescape(address.username), password ?? unescape(address.password)];
    const config: ClientConfig = {
      baseURLs: [address.origin + address.pathname],
      basicAuthCredentials: user ? { credentialsSource: 'USER_INFO', userInfo: `${user}:${secret}` } : undefined,
      createAxiosDefaults: {
        timeout: TIMEOUT_MS,
        httpsAgent: ssl && new Agent(ssl),
        headers: token === undefined ? {} : { Authorization: `Bearer ${token}` },
      },
      // The task tries again itself, and shows meanwhile that it is stuck.
      maxRetries: 0,
    };
    [this.client, this.#serialized] = [new SchemaRegistryClient(config), new SchemaRegistryClient(config)];
  }

  /** Protobuf comes as a descriptor. No subject is named, since a producer may choose it in any way. */
  async schema(key: SchemaKey): Promise<SchemaInfo> {
    const ask = (client: SchemaRegistryClient, format?: string): Promise<SchemaInfo> =>
      guarded(
        typeof key === 'number' ? client.getBySubjectAndId('', key, format) : client.getByGuid(key, format),
        `The Schema Registry has no schema ${key}`,
      );
    const info = await ask(this.client);
    return info.schemaType === 'PROTOBUF' ? ask(this.#serialized, 'serialized') : info;
  }

  referenced({ subject, version }: Pick<Reference, 'subject' | 'version'>, format?: 'serialized'): Promise<SchemaInfo> {
    return guarded((format ? this.#serialized : this.client).getSchemaMetadata(subject, version, true, format));
  }

  register(subject: string, schema: SchemaInfo): Promise<number> {
    return guarded(this.client.register(subject, schema));
  }
}

export function outage(message: string): Error {
  return Object.assign(new Error(message), { retriable: true });
}

function guarded<T>(call: Promise<T>, ifUnknown?: string): Promise<T> {
  return call.catch((error) => {
    if (!(error instanceof RestError)) throw outage(`Cannot reach the Schema Registry: ${error.code ?? error.name}`);
    if (ifUnknown && error.errorCode === NO_SUCH_SCHEMA) throw new Error(ifUnknown);
    const code = error.errorCode > 0 ? ` (error ${Number(error.errorCode)})` : '';
    throw outage(`The Schema Registry answered ${error.status}${code}`);
  });
}

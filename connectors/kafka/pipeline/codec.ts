import { SetupError } from '../errors.ts';
import { HOOKS } from './hooks.ts';
import type { Codec, Settings } from './options.ts';

/** Named apart from its import, or a bundler would demand the optional packages that it needs. */
const REGISTRY_CODEC = '../registry/codec.ts';

/** The user's own hooks, and the Schema Registry's for the rest. */
export async function codecOf(settings: Settings): Promise<Codec> {
  const { codec, schemaRegistry } = settings;
  if (schemaRegistry.url === undefined) return codec;
  const loading: Promise<typeof import('../registry/codec.ts')> = import(REGISTRY_CODEC);
  const { registryCodec } = await loading.catch((cause) => {
    if (!cause.code?.endsWith('MODULE_NOT_FOUND')) throw cause;
    const command = 'npm install @confluentinc/schemaregistry @bufbuild/protobuf avsc';
    throw new SetupError(`A Schema Registry needs further packages beside hrvfl: ${command}`, { cause });
  });
  const registered = registryCodec(settings);
  return Object.fromEntries(HOOKS.map((hook) => [hook, codec[hook] ?? registered[hook]]));
}

import { readFile } from 'node:fs/promises';
import type { Command, Option } from 'commander';
import { parseChoice } from '../flag-values.ts';
import { ACTIONS_HEADING } from './actions.ts';
import type { KafkaFlags } from './flags.ts';

/** They have no flags, since any user of a machine can read a command line. */
const SECRETS = ['saslPassword', 'schemaRegistryPassword', 'schemaRegistryToken'];

const onOrOff = parseChoice({ true: true, 1: true, false: false, 0: false });

/** The command's flags, with those left out taken from the environment, or else from the settings file. */
export async function gatherSettings(command: Command, env: NodeJS.ProcessEnv): Promise<KafkaFlags> {
  const flags: Record<string, unknown> = { ...command.opts() };
  const path = (flags.config as string | undefined) ?? (env.HRVFL_CONFIG || undefined);
  const file = path === undefined ? {} : await readSettings(path);
  const settable = command.options.filter(({ helpGroupHeading }) => helpGroupHeading !== ACTIONS_HEADING);
  const options = new Map(settable.map((option) => [settingName(option), option]));
  const unknown = Object.keys(file).find((key) => !SECRETS.includes(key) && (!options.has(key) || key === 'config'));
  if (unknown !== undefined) {
    throw new Error(
      `${path}: there is no setting "${unknown}". Settings are the flags in camel case, like "labelTtl".`,
    );
  }

  for (const [key, option] of options) {
    const variable = variableOf(key);
    // Templates leave a variable empty to mean that it is not set.
    if (env[variable]) flags[option.attributeName()] ??= parse(option, [env[variable]], variable);
    if (file[key] != null) flags[option.attributeName()] ??= parse(option, [file[key]].flat(), `"${key}" in ${path}`);
  }
  for (const key of SECRETS) {
    const secret = env[variableOf(key)] || file[key];
    if (secret != null) flags[key] = String(secret as string);
  }
  return flags;
}

function variableOf(key: string): string {
  return `HRVFL_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

function settingName(option: Option): string {
  return option.name().replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

async function readSettings(path: string): Promise<Record<string, unknown>> {
  const text = new TextDecoder().decode(await readFile(path));
  let settings: unknown;
  try {
    settings = JSON.parse(text);
  } catch (error) {
    // The parser's message quotes the file, which may hold the password.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const line = position && ` near line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new Error(`${path} is not valid JSON${line ?? ''}`);
  }
  if (typeof settings === 'object' && settings !== null && !Array.isArray(settings)) return { ...settings };
  throw new Error(`${path} must hold one JSON object`);
}

/** Several values count as the flag repeated. */
function parse(option: Option, values: unknown[], source: string): unknown {
  try {
    return values.reduce((previous: unknown, value) => {
      if (typeof value === 'object') throw new Error('It must be written as the flag takes it.');
      const text = String(value as string);
      if (!option.required) return onOrOff(text.toLowerCase()) !== option.negate;
      return option.parseArg ? option.parseArg(text, previous) : text;
    }, undefined);
  } catch (error) {
    throw new Error(`${source} is invalid. ${(error as Error).message}`);
  }
}

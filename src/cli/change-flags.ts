// The changes that a saved model and a running Kafka app both take.
import { type Command, InvalidArgumentError } from 'commander';
import type { OptionChanges } from '../index.ts';
import { names, repeated } from './flag-values.ts';
import { CHANGEABLE_OPTIONS } from '../with-options.ts';
import { MODEL_FLAGS } from './model-options.ts';
import { addFlags, flaggedOptions, optionsFrom } from './option-flags.ts';

export interface ChangeFlags {
  unset?: string[];
  retire?: string[];
}

export function addChangeFlags(command: Command): Command {
  return addUndoingFlags(addFlags(command, CHANGEABLE_OPTIONS, { parsers: MODEL_FLAGS.parsers }));
}

/** For a command that has the model's own flags already. */
export function addUndoingFlags(command: Command): Command {
  return command
    .option('--unset <options>', 'put these back to their defaults, such as threshold,cost', optionNames)
    .option('--retire <class>', 'drop this class; repeat for others', repeated);
}

export function changesFrom(flags: ChangeFlags): { options: OptionChanges; retire: string[] } {
  const options = optionsFrom<OptionChanges>(CHANGEABLE_OPTIONS, flags);
  const both = flags.unset?.find((name) => name in options);
  if (both) throw new Error(`${both} is both set and unset`);
  const unset = Object.fromEntries((flags.unset ?? []).map((name) => [name, null]));
  return { options: { ...options, ...unset }, retire: flags.retire ?? [] };
}

/** Each may be named as its flag or as its option. */
function optionNames(text: string, previous: string[] = []): string[] {
  const options = flaggedOptions(CHANGEABLE_OPTIONS);
  return names(text, previous).map((word) => {
    const option = options.find(({ name, flag }) => word === name || word === flag.name());
    if (option) return option.name;
    throw new InvalidArgumentError(`It must list some of ${options.map(({ flag }) => flag.name()).join(', ')}.`);
  });
}

// What the command does to an app from outside, before it exits.
import type { Command } from 'commander';
import { loadClassifier } from '../../../connectors/files/index.ts';
import {
  changeModel,
  exportModel,
  type Log,
  type ModelChange,
  type ModelHistory,
  modelHistory,
  rollBack,
} from '../../../connectors/kafka/index.ts';
import { percent, whole } from '../../report/figures.ts';
import { addUndoingFlags, type ChangeFlags, changesFrom } from '../change-flags.ts';
import { checkDestinations } from '../destinations.ts';
import { repeated } from '../flag-values.ts';
import { ModelDestination } from '../model-destination.ts';
import { modelOptions } from '../model-options.ts';
import { table } from '../text-table.ts';
import type { KafkaFlags } from './flags.ts';
import { appOptions } from './options.ts';
import { moment, type Span, spans } from './times.ts';

/** These come from the command line alone. A worker's settings may name a seed model, which must not replace the live one. */
export interface ActionFlags extends ChangeFlags {
  history?: boolean;
  json?: boolean;
  rollback?: Date;
  relearn?: boolean;
  leaveOut?: Span[];
  leaveOutSource?: string[];
  change?: boolean;
  model?: string;
}

export const ACTIONS_HEADING = 'Act on the app and exit (on the command line only):';

/** Each action, and the flags that mean nothing without it. */
const ACTIONS = {
  history: ['json'],
  rollback: ['relearn', 'leaveOut', 'leaveOutSource'],
  change: ['unset', 'retire'],
} as const;

export function addActionFlags(command: Command): Command {
  command
    .optionsGroup(ACTIONS_HEADING)
    .option('--history', 'list the models that it has kept, and the changes made to it')
    .option('--json', 'with --history, print one JSON object')
    .option(
      '--rollback <time>',
      'go back to the model of that time, like 2027-01-02T09:00:00Z, or 90m ago as 90m',
      moment,
    )
    .option('--relearn', 'with --rollback, learn the labels since then again')
    .option('--leave-out <from..to>', 'relearn all but the labels of this span; repeat for others', spans)
    .option('--leave-out-source <name>', "relearn all but this source's labels; repeat for others", repeated)
    .option(
      '--change',
      'put in --model, or set --threshold, --cost, --balance, --abstain-below, --ignore or --classes',
    );
  return addUndoingFlags(command);
}

/** False if there is none, so that the command is a worker. */
export async function runAction(typed: ActionFlags, flags: KafkaFlags, log: Log): Promise<boolean> {
  checkActions(typed, flags);
  if (flags.export !== undefined) await exportTo(flags.export, flags, log);
  else if (typed.history) printHistory(await modelHistory(await appOptions(flags)), typed);
  else if (typed.rollback) {
    const { rollback: to, relearn, leaveOut, leaveOutSource: leaveOutSources } = typed;
    printChange(await rollBack({ ...(await appOptions(flags)), log }, { to, relearn, leaveOut, leaveOutSources }));
  } else if (typed.change) {
    const model = typed.model === undefined ? undefined : await loadClassifier(typed.model);
    const { options, retire } = changesFrom(typed);
    // An option that cannot be changed is passed on too, to be refused by name.
    const edit = { model, options: { ...modelOptions(typed), ...options }, retire };
    printChange(await changeModel({ ...(await appOptions(flags)), log }, edit));
  } else return false;
  return true;
}

function checkActions(typed: ActionFlags, flags: KafkaFlags): void {
  const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const wanted = Object.keys(ACTIONS).filter((name) => name in typed);
  if (flags.export !== undefined) wanted.push('export');
  if (wanted.length > 1) throw new Error(`${wanted.map(flagOf).join(' and ')} cannot be done at once`);
  for (const [action, details] of Object.entries(ACTIONS)) {
    const stray = details.find((name) => name in typed && !(action in typed));
    if (stray) throw new Error(`${flagOf(stray)} goes with ${flagOf(action)}`);
  }
}

async function exportTo(path: string, flags: KafkaFlags, log: Log): Promise<void> {
  checkDestinations({ '--config': flags.config, '--tls-key': flags.tlsKey }, { '--export': path });
  const destination = new ModelDestination(path);
  const model = await exportModel({ ...(await appOptions(flags)), skipLost: flags.skipLost, log });
  await destination.save(model);
  log({ level: 'info', message: 'Saved the model', path, modelVersion: model.version });
}

function printChange({ description, undo }: ModelChange): void {
  console.log(`${table([['Done:', description]], 'left')}\nUndo it with --rollback ${undo?.toISOString()}`);
}

function printHistory({ models, changes }: ModelHistory, { json }: ActionFlags): void {
  if (json) return console.log(JSON.stringify({ models, changes }));
  const kept = models.map(({ time, examples, accuracy, noiseRate }) => [
    time.toISOString(),
    whole(examples),
    percent(accuracy),
    percent(noiseRate),
  ]);
  console.log(table([['Model of', 'Examples', 'Accuracy', 'Visible noise'], ...kept], 'right'));
  const made = changes.map(({ time, description, refusal, undo }) => [
    time.toISOString(),
    undo?.toISOString() ?? '-',
    refusal === null ? description : `refused to ${description}. ${refusal}`,
  ]);
  if (made.length > 0)
    console.log(`\n${table([['Changed at', 'Undo by rolling back to', 'Change'], ...made], 'left')}`);
}

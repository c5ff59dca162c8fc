import type { Command } from 'commander';
import { quote, quoteAll } from '../../../connectors/files/errors.ts';
import { loadModel } from '../../../connectors/files/index.ts';
import { LIMITS, OnlineClassifier, restoreModel, withOptions } from '../../index.ts';
import type { Predictor } from '../../types.ts';
import { addChangeFlags, type ChangeFlags, changesFrom } from '../change-flags.ts';
import { checkDestinations } from '../destinations.ts';
import { ModelDestination } from '../model-destination.ts';
import { labelsNamedIn } from '../model-options.ts';

interface Flags extends ChangeFlags {
  model?: string;
  output?: string;
}

export function define(command: Command): void {
  command
    .description("Change a saved model's decisions, ignored inputs or classes, keeping what it has learned.")
    .argument('[file]', 'a model saved by learn, fit or kafka')
    .option('-m, --model <file>', 'the same, as the other commands name it')
    .option('-o, --output <file>', 'save here, and leave the model as it is');
  addChangeFlags(command).action(change);
}

async function change(file: string | undefined, flags: Flags): Promise<void> {
  const path = file ?? flags.model;
  if (path === undefined) throw new Error('name a model file');
  const { options, retire } = changesFrom(flags);
  if (retire.length + Object.keys(options).length === 0)
    throw new Error('name a change, such as --threshold fraud=0.2');
  checkDestinations({ 'the model': path }, {});
  checkDestinations({}, { 'the changed model': flags.output ?? path });
  const destination = new ModelDestination(flags.output ?? path);
  destination.lock();

  const model = await loadModel(path);
  checkClasses([...retire, ...labelsNamedIn(options)], [...model.classes, ...(options.classes ?? [])]);
  checkInputs(options.ignore ?? [], [...model.inputNames, ...(model.options.ignore ?? [])]);
  for (const label of retire) learning(model).retire(label);
  await destination.save(restoreModel(withOptions(model.snapshot(), options)));
}

/** A threshold on a misspelled class would silently do nothing. */
function checkClasses(named: readonly string[], classes: Predictor['classes']): void {
  const known = classes.map(String);
  const unknown = named.find((label) => !known.includes(label));
  if (unknown !== undefined) throw new Error(`the model has no class ${quote(unknown)}, only ${quoteAll(known)}`);
}

function checkInputs(named: readonly string[], inputs: readonly string[]): void {
  // Past the limit, a model also has inputs whose names it does not keep.
  if (inputs.length >= LIMITS.inputs) return;
  const unknown = named.find((name) => !inputs.some((input) => input === name || input.startsWith(`${name}.`)));
  if (unknown !== undefined) throw new Error(`the model has no input ${quote(unknown)}, only ${quoteAll(inputs)}`);
}

function learning(model: Predictor): OnlineClassifier {
  if (model instanceof OnlineClassifier) return model;
  throw new Error('--retire needs an online model with its trainer');
}

import type { Command } from 'commander';
import { loadModel } from '../../../connectors/files/index.ts';
import { OnlineClassifier, restoreModel, withOptions } from '../../index.ts';
import { checkNamed } from '../../options/named.ts';
import type { Predictor } from '../../types.ts';
import { addChangeFlags, type ChangeFlags, changesFrom } from '../change-flags.ts';
import { checkDestinations } from '../destinations.ts';
import { ModelDestination } from '../model-destination.ts';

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
  checkNamed(model, options, retire);
  for (const label of retire) learning(model).retire(label);
  await destination.save(restoreModel(withOptions(model.snapshot(), options)));
}

function learning(model: Predictor): OnlineClassifier {
  if (model instanceof OnlineClassifier) return model;
  throw new Error('--retire needs an online model with its trainer');
}

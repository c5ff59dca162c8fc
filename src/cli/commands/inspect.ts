import type { Command } from 'commander';
import { quoteAll } from '../../../connectors/files/errors.ts';
import { loadModel } from '../../../connectors/files/index.ts';
import { FrozenClassifier, OnlineClassifier } from '../../index.ts';
import { percent, whole } from '../../report/figures.ts';
import type { ModelStats } from '../../types.ts';
import { checkDestinations } from '../destinations.ts';
import { abortOnClosedOutput } from '../interrupt.ts';
import { labelLines } from '../label-lines.ts';
import { table } from '../text-table.ts';

export function define(command: Command): void {
  command
    .description('Describe a saved model: what it has learned from, how noisy its labels were, and its options.')
    .argument('[file]', 'a model saved by learn, fit or kafka')
    .option('-m, --model <file>', 'the same, as the other commands name it')
    .option('--json', 'print one JSON object')
    .action(inspect);
}

async function inspect(file: string | undefined, flags: { model?: string; json?: boolean }): Promise<void> {
  const path = file ?? flags.model;
  if (path === undefined) throw new Error('name a model file');
  checkDestinations({ 'the model': path }, { 'standard output': 1 });
  const model = await loadModel(path);
  abortOnClosedOutput();
  const stats = model instanceof OnlineClassifier ? model.stats() : undefined;
  const kind = stats || model instanceof FrozenClassifier ? 'online' : 'batch';
  const { inputNames, options, version: examples } = model;
  if (flags.json) {
    const classes = model.classes.map((label) => ({ label }));
    process.stdout.write(`${JSON.stringify({ kind, examples, classes, ...stats, inputNames, options })}\n`);
    return;
  }

  const settings = Object.entries(options).filter(([, value]) => value != null && JSON.stringify(value) !== '[]');
  const figures = [
    ['Model', kind],
    ['Inputs', inputNames.length > 0 ? quoteAll(inputNames, 30) : 'unnamed'],
    ...(stats
      ? statLines(stats)
      : [
          ['Examples', whole(examples)],
          ['Classes', quoteAll(model.classes.map(String), 100)],
        ]),
    ['Options', settings.map(([name, value]) => `${name} ${JSON.stringify(value)}`).join(', ')],
  ];
  process.stdout.write(`${table(figures, 'left')}\n${stats ? `\n${classTable(stats)}\n` : ''}`);
}

function statLines(stats: ModelStats): string[][] {
  const { examples, trustedExamples, accuracy, drifts } = stats;
  return [
    ['Examples', `${whole(examples)} (${whole(trustedExamples)} trusted)`],
    ...labelLines(accuracy, stats),
    ['Drifts', whole(drifts)],
  ];
}

function classTable({ classes }: ModelStats): string {
  const rows = classes.map(({ label, examples, noiseRate }) => [String(label), whole(examples), percent(noiseRate)]);
  return table([['Class', 'Examples', 'Noise'], ...rows], 'right');
}

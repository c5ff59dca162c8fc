import type { Command } from 'commander';
import { EncodingError, loadModel, type ReadOptions, readRows } from '../../../connectors/files/index.ts';
import type { FittedModel } from '../../batch/fitted-model.ts';
import { LIMITS, FrozenClassifier, OnlineClassifier } from '../../index.ts';
import { plural } from '../../report/figures.ts';
import type { Predictor } from '../../types.ts';
import { checkDestinations } from '../destinations.ts';
import { FileError } from '../file-error.ts';
import { count } from '../flag-values.ts';
import { InputFaults } from '../input-faults.ts';
import { abortOnClosedOutput, abortOnInterrupt } from '../interrupt.ts';
import { FileOutput, standardOutput } from '../output.ts';
import { csvFormat, jsonFormat, type LineFormat, type LineOptions } from '../prediction-lines.ts';
import { addReadOptions, columnsOf, inputOf, isStream, type ReadFlags, readOptions } from '../read-options.ts';
import { predictBatch } from '../run-batch.ts';
import { note, showProgress } from '../terminal.ts';

interface Flags extends ReadFlags {
  model: string;
  label: string;
  output?: string;
  json?: boolean;
  csv?: boolean;
  echo?: boolean;
  explain?: boolean;
  top: number;
}

export function define(command: Command): void {
  command
    .description(
      'Label rows with a saved model, which is left as it is. Columns that it never learned from are passed over.',
    )
    .argument('[file]', 'the rows; standard input if "-" or left out')
    .requiredOption('-m, --model <file>', 'a model saved by learn, fit or kafka')
    .option('-l, --label <column>', 'a column of labels, which is never an input', 'label')
    .option('-o, --output <file>', 'write here instead of to standard output')
    .option('--json', 'write JSON Lines (default when reading them)')
    .option('--csv', 'write CSV (default when reading a table)')
    .option('--echo', 'repeat each input row beside its prediction')
    .option('--explain', 'say which inputs moved each prediction, and how far')
    .option('--top <inputs>', 'how many inputs to explain by', count, 5);
  addReadOptions(command).action(predict);
}

async function predict(file: string | undefined, flags: Flags): Promise<void> {
  if (flags.json && flags.csv) throw new Error('choose one of --json and --csv');
  const input = inputOf(file);
  const destination = flags.output === '-' ? undefined : flags.output;
  checkDestinations({ 'the input': input.file, '--model': flags.model }, { 'the output': destination ?? 1 });
  const model = await loadModel(flags.model);
  if (model.classes.length === 0) throw new Error(`${flags.model}: this model has not learned from any label`);
  // Only a file needs its last line finished; a stalled pipe must not hold Ctrl-C up.
  const signal = destination ? abortOnInterrupt() : abortOnClosedOutput();
  const reading = { ...readOptions(flags), ...inputsOf(model, flags.label), eager: true, signal };
  const lineOptions = { classes: model.classes, echo: flags.echo ?? false, explain: explainer(model, flags) };

  const output = destination ? new FileOutput(destination, { live: isStream(input) }) : standardOutput;
  const progress = destination || !process.stdout.isTTY ? showProgress() : undefined;
  const inputs = new InputFaults(model);
  let format: LineFormat | undefined;
  let rows = 0;
  try {
    for await (const batch of readRows(input.source, reading)) {
      const { result, unused, failure } = predictBatch(model, batch, reading.onBadRow);
      let text = '';
      if (!format) {
        format = (wantsJson(flags) ?? batch.format === 'jsonl') ? jsonFormat(lineOptions) : csvFormat(lineOptions);
        text = format.header(batch);
      }
      for (let row = 0; row < batch.lines.length; row++) if (!unused.has(row)) text += format.line(batch, result, row);
      await output.write(text);
      inputs.after(batch);
      if (failure) throw failure;
      rows += batch.lines.length;
      progress?.update(() => plural(rows, 'row'));
    }
    inputs.look();
    if (format || signal.aborted) return;
    await output.write('');
    note(`${input.name}: there are no rows`);
  } catch (error) {
    if (error instanceof EncodingError) output.discard();
    throw new FileError(input.name, error);
  } finally {
    progress?.end();
    await output.close();
  }
}

/** The label column is not among the model's inputs, so passing over every column that is not leaves it out. */
function inputsOf(model: OnlineClassifier | FrozenClassifier | FittedModel, label: string): ReadOptions {
  const columns = columnsOf(model);
  if (model.inputNames.length < LIMITS.inputs) return { ...columns, onlyKnown: true };
  // Past the limit, the model also has inputs whose names it does not keep.
  return { ...columns, ignore: [...(columns.ignore ?? []), ...(model.inputNames.includes(label) ? [] : [label])] };
}

function wantsJson({ json, csv, output = '' }: Flags): boolean | undefined {
  if (json || csv) return json ?? false;
  if (/\.(?:jsonl?|ndjson)$/i.test(output)) return true;
  return /\.csv$/i.test(output) ? false : undefined;
}

function explainer(model: Predictor, { explain, top }: Flags): LineOptions['explain'] {
  if (!explain) return undefined;
  if (!(model instanceof OnlineClassifier || model instanceof FrozenClassifier))
    throw new Error('--explain needs an online model, and this is a batch model');
  return (batch, row) => {
    const explanation = model.explain(batch.features(row));
    return { ...explanation, inputs: explanation.inputs.slice(0, top) };
  };
}

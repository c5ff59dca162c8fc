import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Command } from 'commander';
import { quote, quoteAll } from '../../../connectors/files/errors.ts';
import { EncodingError, loadModel, type ReadOptions, replaceFile } from '../../../connectors/files/index.ts';
import { REVIEW_COLUMNS } from '../../../connectors/files/review-file.ts';
import { type ClassifierOptions, FrozenClassifier, OnlineClassifier } from '../../index.ts';
import { labelsNamedIn } from '../../options/named.ts';
import { percent, plural, whole } from '../../report/figures.ts';
import { CANNOT_SUSPECT } from '../../report/types.ts';
import { REVIEW_OPTIONS } from '../../stream/review-options.ts';
import { checkDestinations } from '../destinations.ts';
import { FileError } from '../file-error.ts';
import { Findings, type FindingsFlags } from '../findings.ts';
import { count, positive } from '../flag-values.ts';
import { abortOnClosedOutput, abortOnInterrupt } from '../interrupt.ts';
import { LearningRun } from '../learning-run.ts';
import { ModelDestination } from '../model-destination.ts';
import { addModelOptions, checkSavedOptions, modelOptions } from '../model-options.ts';
import { addFlags } from '../option-flags.ts';
import { addLabelFlags, addReadOptions, columnsOf, inputOf, type ReadFlags, readOptions } from '../read-options.ts';
import { protectAnswers } from '../review-list.ts';
import { guardTask } from '../same-task.ts';
import { formatSummary, looksSorted, type Summary, summarize } from '../summary.ts';
import { note, showProgress } from '../terminal.ts';

interface Flags extends ReadFlags, FindingsFlags, Pick<ReadOptions, 'truth' | 'weight' | 'trusted'> {
  label: string;
  model?: string;
  force?: boolean;
  saveEvery: number;
  late?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description('Learn from CSV, TSV, JSON Lines or Parquet. Each row is predicted and scored, then learned.')
    .argument('[file]', 'the rows; standard input if "-" or left out')
    .option('-l, --label <column>', 'the labels to learn from', 'label')
    .option('--truth <column>', 'score against these labels instead; the model never sees them')
    .option('--weight <column>', 'how many examples each row counts as')
    .option('--trusted <column>', 'true where the label is known to be right');
  addLabelFlags(command)
    .option('-m, --model <file>', 'resume from this file if it exists, and save to it')
    .option('--force', 'resume although the labels look like those of another task')
    .option('--save-every <seconds>', 'how often to save during a long run', positive, 60)
    .option('--suspects <file>', 'write the rows whose labels look wrong as CSV, worst first')
    .option('--max-suspects <rows>', 'how many of the worst to write', count, 10_000)
    .option('--review <file>', 'write the rows most worth checking as CSV; fill in checked_label and learn that file');
  addFlags(command, REVIEW_OPTIONS)
    .option('--report <file>', 'write a self-contained HTML report')
    .option('--late', "don't lean on the last few labels: the model will predict long before labels come")
    .option('--json', 'print the results as one JSON object');
  addReadOptions(addModelOptions(command)).action(learn);
}

async function learn(file: string | undefined, flags: Flags): Promise<void> {
  if (flags.review === undefined && (flags.budget ?? flags.auditShare) !== undefined) {
    throw new Error('--budget and --audit-share need --review, which names the file to write');
  }
  const input = inputOf(file);
  checkDestinations(
    { 'the input': input.file },
    {
      '--model': flags.model,
      '--suspects': flags.suspects,
      '--review': flags.review,
      '--report': flags.report,
      'standard output': 1,
    },
  );
  if (flags.review) await protectAnswers(flags.review);
  const wanted = modelOptions(flags);
  const destination = flags.model === undefined ? undefined : new ModelDestination(flags.model);
  destination?.lock();
  const model = await openModel(flags.model, wanted);
  const checkTask = flags.force ? undefined : guardTask(model, flags.label);
  const signal = abortOnInterrupt();
  abortOnClosedOutput();
  const { label, truth, weight, trusted } = flags;
  const required = [wanted.text, wanted.categorical, wanted.ignore].flatMap((names) => names ?? []);
  const reading = { ...readOptions(flags), ...columnsOf(model), label, truth, weight, trusted, required, signal };

  const run = new LearningRun(model);
  const findings = new Findings(flags);
  const progress = showProgress();
  let savedAt = 0;
  let failure: string | undefined;
  try {
    for await (const learned of run.learn(input.source, reading, flags.late ?? false)) {
      findings.add(learned, model);
      progress.update(() => describeProgress(run));
      if (destination && run.learned > 0 && run.seconds - savedAt >= flags.saveEvery) {
        savedAt = run.seconds;
        checkTask?.();
        await destination.save(model).catch((error) => note(`could not save yet: ${error.message}`));
      }
    }
  } catch (error) {
    failure = new FileError(input.name, error).message;
    // The run will be made again from its first row, which must not then be learned twice.
    if (error instanceof EncodingError)
      throw new Error(
        `${failure}\n${savedAt > 0 ? `${flags.model} is as it was last saved, during this run` : 'Nothing was saved'}.`,
      );
  } finally {
    progress.end();
  }
  if (run.learned === 0 && !failure && signal.aborted) return;
  if (run.learned === 0) {
    const cause =
      run.rows > 0 ? `no row has a label in ${quote(label)} (--label names another column)` : 'there are no rows';
    throw new Error(failure ?? `${input.name}: ${cause}`);
  }
  checkTask?.();

  run.inputs.look();
  const complete = !failure && !signal.aborted;
  const scoredAgainst = run.isReview ? REVIEW_COLUMNS.checked : (truth ?? label);
  const summary = summarize(run, { scoredAgainst, suspects: findings.likelyWrong, complete });
  // The model goes first, and no file that fails to be written keeps the others back.
  const saved = await attempt(flags.model, async () => destination?.save(model));
  await attempt(flags.suspects, (path) => replaceFile(path, findings.suspectsFile(summary)));
  await attempt(flags.review, (path) => replaceFile(path, findings.reviewFile()));
  const about = { source: basename(input.name), againstTruth: truth !== undefined || run.isReview };
  await attempt(flags.report, async (path) => replaceFile(path, await findings.reportFile(summary, run.scores, about)));
  process.stdout.write(flags.json ? `${JSON.stringify(summary)}\n` : formatSummary(summary));

  noteSurprises(summary, run, flags);
  const kept = `Stopped after learning ${plural(run.learned, 'row')}${saved ? `, which ${flags.model} keeps` : ''}`;
  if (failure) throw new Error(`${failure}\n${kept}.`);
  if (signal.aborted) note(`interrupted. ${kept}.`);
}

async function openModel(path: string | undefined, wanted: ClassifierOptions): Promise<OnlineClassifier> {
  // An empty file, as mktemp makes, is a place for a new model.
  if (!path || !existsSync(path) || statSync(path).size === 0) return new OnlineClassifier(wanted);
  const model = await loadModel(path);
  if (model instanceof FrozenClassifier) throw new Error(`${path} was saved without its trainer, so it cannot learn`);
  if (!(model instanceof OnlineClassifier)) {
    const online = model.toOnline(wanted);
    note(`${path} holds a batch model, which carries on, and is saved, as an online one`);
    return online;
  }
  checkSavedOptions(wanted, model.options);
  return model;
}

function noteSurprises(summary: Summary, { model, isReview }: LearningRun, flags: Flags): void {
  if (flags.suspects && summary.suspects === null) note(`${flags.suspects} lists no rows: ${CANNOT_SUSPECT}`);
  if (flags.suspects && (summary.suspects ?? 0) > flags.maxSuspects) {
    note(`${flags.suspects} has the worst ${whole(flags.maxSuspects)} suspects (--max-suspects allows more)`);
  }
  if (isReview) {
    note('most rows of a review were picked for being hard, so these scores are lower than the model deserves');
  } else if (looksSorted(summary)) {
    note(
      'the rows look sorted by class, which flatters the scores and leaves a model that knows mostly the last class. ' +
        'Shuffle them, or use hrvfl fit',
    );
  }
  const classes = model.classes.map(String);
  const unmet = labelsNamedIn(model.options).filter((label) => !classes.includes(label));
  if (unmet.length > 0) note(`the options name ${quoteAll(unmet)}, but the classes are ${quoteAll(classes)}`);
}

/** Whether the file was asked for and written. */
async function attempt(path: string | undefined, write: (path: string) => Promise<void>): Promise<boolean> {
  if (path === undefined) return false;
  try {
    await write(path);
    return true;
  } catch (error) {
    note(`could not write ${new FileError(path, error).message}`);
    process.exitCode = 1;
    return false;
  }
}

function describeProgress(run: LearningRun): string {
  const { rows, correct } = run.scores.counts();
  const accuracy = percent(rows > 0 ? correct / rows : null);
  const noise = percent(run.model.stats().noiseRate);
  return `${plural(run.rows, 'row')}  accuracy ${accuracy}  noise ${noise}  drifts ${run.drifts}  ${whole(run.rows / run.seconds)}/s`;
}

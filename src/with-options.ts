import { openFittedModel } from './batch/fitted-model.ts';
import { InputError } from './errors.ts';
import { classifierOn } from './learner/online-classifier.ts';
import { loadEngine } from './learner/stored-engine.ts';
import { CLASSIFIER_OPTIONS, type ClassifierOptions, DECISION_OPTIONS } from './options/classifier.ts';
import { checkNames, resolveTable } from './options/table.ts';
import { decodeSnapshot } from './snapshot/snapshot.ts';

export const CHANGEABLE_OPTIONS = {
  ...DECISION_OPTIONS,
  ignore: CLASSIFIER_OPTIONS.ignore,
  classes: CLASSIFIER_OPTIONS.classes,
};

/** The options that a model can change and keep what it has learned. Null gives one its default. */
export type OptionChanges = { [Name in keyof typeof CHANGEABLE_OPTIONS]?: ClassifierOptions[Name] | null };

/** The same model with other options. Classes that `classes` leaves out are retired. */
export function withOptions(snapshot: Uint8Array, changes: OptionChanges): Uint8Array {
  const stored = decodeSnapshot(snapshot);
  const names = Object.keys(CHANGEABLE_OPTIONS).filter((name) => stored.kind === 'online' || name !== 'classes');
  checkNames(changes, names);
  const others: Record<string, unknown> = { ...stored.model.options };
  const wanted = names.map((name) => {
    const [value, change] = [others[name], (changes as Record<string, unknown>)[name]];
    delete others[name];
    return [name, change === undefined ? value : (change ?? undefined)];
  });
  stored.model.options = { ...others, ...resolveTable<object>(CHANGEABLE_OPTIONS, Object.fromEntries(wanted)) };
  if (stored.kind === 'batch') return openFittedModel(stored).snapshot();

  const engine = loadEngine(stored);
  if (changes.ignore) {
    // Rehearsing them would go on teaching the inputs that are now ignored.
    for (const { mixer } of engine.concepts.all) mixer.dropKept();
    engine.keepChances.row(0).fill(1);
  }
  const model = classifierOn(engine);
  const allowed = model.options.classes?.map(String);
  const leaving = model.classes.filter((label) => allowed?.includes(String(label)) === false);
  if (leaving.length > 0 && leaving.length === model.classes.length) {
    throw new InputError('the classes must include one that the model has learned');
  }
  for (const label of leaving) model.retire(label);
  return model.snapshot({ trainer: stored.trainer !== null });
}

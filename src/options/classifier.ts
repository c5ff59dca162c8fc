import * as v from 'valibot';
import { ACTIVATIONS, type Activation } from '../features/activations.ts';
import type { ColumnRoles } from '../features/fields.ts';
import { LIMITS } from '../limits.ts';
import type { ByLabel, Label } from '../types.ts';
import {
  aBoolean,
  aLabel,
  aSeed,
  aString,
  type Check,
  listOf,
  mustBe,
  numberIn,
  oneOf,
  recordOf,
  wholeNumberIn,
  wordOr,
} from './checks.ts';
import { LOSSES, type Loss } from './losses.ts';
import { Derived, type OptionTable, resolveTable } from './table.ts';

/** For each true label, the share of its examples that are given each other label. */
export type FlipRates<L extends Label = Label> = Readonly<ByLabel<L, Readonly<ByLabel<L, number>>>>;

export interface DecisionOptions<L extends Label = Label> {
  balance?: boolean;
  threshold?: { label: L; probability: number };
  costs?: Readonly<ByLabel<L, number>>;
  abstainBelow?: number;
}

/** `hrvfl help learn` and docs/api.md give each one's meaning and default. */
export interface ClassifierOptions<L extends Label = Label> extends ColumnRoles, DecisionOptions<L> {
  classes?: readonly L[];
  seed?: number;
  hidden?: number;
  activation?: Activation;
  layers?: number;
  depth?: 'stacked' | 'ensemble';
  heads?: 'blend' | 'plain';
  grow?: boolean;
  loss?: Loss;
  a?: number;
  lambda?: number;
  epsilon?: number;
  C?: number;
  batchSize?: number;
  momentum?: number;
  oneSided?: boolean;
  flipRates?: FlipRates<L> | 'estimate';
}

type Unset = 'threshold' | 'costs' | 'flipRates' | 'classes';
export type ResolvedOptions = Readonly<Required<Omit<ClassifierOptions, Unset>> & Pick<ClassifierOptions, Unset>>;

const MAX_ROW_UNITS = 2048;

const inputNames: Check<readonly string[]> = listOf('input names', aString);

const allowedClasses: Check<Label[]> = v.pipe(
  v.array(aLabel, mustBe('an array of labels')),
  v.check(({ length }) => length > 0 && length <= LIMITS.classes, `must list 1 to ${LIMITS.classes} labels`),
);

const flipsOfOneClass: Check<FlipRates[string]> = v.pipe(
  recordOf(numberIn(0, 1)),
  v.check(
    (rates) => [...rates.values()].reduce((sum: number, rate) => sum + Number(rate), 0) < 1,
    'must list only the wrong labels, at rates that sum to less than 1',
  ),
);

export const INPUT_OPTIONS = {
  text: { check: inputNames, default: [], flag: '--text <columns>', help: 'read these as free text' },
  categorical: {
    check: inputNames,
    default: [],
    flag: '--categorical <columns>',
    help: 'read these as categories, although they look like numbers',
  },
  ignore: { check: inputNames, default: [], flag: '--ignore <columns>', help: 'leave these out' },
} satisfies OptionTable<ColumnRoles>;

export const DECISION_OPTIONS = {
  balance: { check: aBoolean, default: false, flag: '--balance', help: 'decide as if all classes were equally common' },
  threshold: {
    check: v.strictObject(
      { label: aLabel, probability: numberIn(0, 1) },
      'threshold must have a threshold.label and a threshold.probability, and nothing else',
    ),
    flag: '--threshold <label=p>',
    help: 'answer this class exactly when it is at least this likely',
  },
  costs: {
    check: recordOf(numberIn(0, 1e12)),
    flag: '--cost <label=cost>',
    help: 'the cost of missing this class, where it is not 1; repeat for others',
  },
  abstainBelow: {
    check: numberIn(0, 1),
    default: 0,
    flag: '--abstain-below <p>',
    help: 'give no answer when less sure than this',
  },
} satisfies OptionTable<DecisionOptions>;

export const CLASSIFIER_OPTIONS = {
  ...INPUT_OPTIONS,
  ...DECISION_OPTIONS,
  classes: {
    check: allowedClasses,
    flag: '--classes <labels>',
    help: 'the only labels to accept',
  },
  flipRates: {
    check: wordOr('estimate', recordOf(flipsOfOneClass)),
    flag: '--flip-rate <true:given=p>',
    help: 'how often one class is labelled as another, or "estimate"',
  },
  seed: { check: aSeed, default: 0, flag: '--seed <n>', help: 'the seed of the random features' },
  hidden: {
    check: wholeNumberIn(0, MAX_ROW_UNITS),
    default: new Derived('256; stacked layers share 512', (options: ClassifierOptions) =>
      Math.min(256, Math.floor(512 / layersInRow(options))),
    ),
    flag: '--hidden <units>',
    help: 'random units in each layer',
  },
  activation: {
    check: oneOf(ACTIVATIONS),
    default: 'relu' as const,
    flag: '--activation <name>',
    help: "the units' function",
  },
  layers: { check: wholeNumberIn(1, 10), default: 1, flag: '--layers <n>', help: 'layers of random units' },
  depth: {
    check: oneOf(['stacked', 'ensemble']),
    default: 'ensemble',
    flag: '--depth <form>',
    help: 'whether one set of heads reads all layers, or each has its own',
  },
  heads: {
    check: oneOf(['blend', 'plain']),
    default: 'blend',
    flag: '--heads <kind>',
    help: "several preconditioned heads, or the paper's one",
  },
  grow: {
    check: aBoolean,
    default: true,
    flag: '--no-grow',
    help: "grow small trees from the stream's residuals; off leaves a purely random map and keeps no window of rows",
  },
  loss: { check: oneOf(LOSSES), default: 'hawkeye', flag: '--loss <name>', help: 'the loss' },
  a: {
    check: numberIn(0.001, 10),
    default: 0.5,
    flag: '--loss-shape <a>',
    help: "HawkEye's a: the pull of a residual peaks at 1/a",
  },
  lambda: { check: numberIn(0.001, 1000), default: 1, flag: '--lambda <bound>', help: "HawkEye's bound" },
  epsilon: {
    check: numberIn(0, 0.99),
    default: 0.1,
    flag: '--epsilon <width>',
    help: 'residuals smaller than this are ignored',
  },
  C: {
    check: numberIn(1e-6, 1e6),
    default: byHeads({ blend: 0.04, plain: 1000 }),
    flag: '--loss-weight <C>',
    help: 'C: the weight of the loss against the ridge penalty',
  },
  batchSize: {
    check: wholeNumberIn(1, 4096),
    default: byHeads({ blend: 512, plain: 64 }),
    flag: '--batch-size <rows>',
    help: 'the size that mini-batches grow to',
  },
  momentum: { check: numberIn(0, 0.99), default: 0.6, flag: '--momentum <share>', help: "Nesterov's momentum" },
  oneSided: {
    check: aBoolean,
    default: byHeads({ blend: true, plain: false }),
    flag: '--one-sided <true|false>',
    help: 'leave scores alone past their target',
  },
} satisfies OptionTable<ClassifierOptions>;

function byHeads<Value extends number | boolean>({
  blend,
  plain,
}: Record<'blend' | 'plain', Value>): Derived<Value, ClassifierOptions> {
  return new Derived(`${blend}; ${plain} for the plain head`, ({ heads }) => (heads === 'plain' ? plain : blend));
}

function layersInRow({ depth, layers = 1 }: ClassifierOptions): number {
  return depth === 'stacked' ? layers : 1;
}

/** Checks the options and fills in the defaults. */
export function resolveOptions(options: ClassifierOptions): ResolvedOptions {
  const resolved = resolveTable<ResolvedOptions>(CLASSIFIER_OPTIONS, options);
  const units = resolved.hidden * layersInRow(resolved);
  if (units > MAX_ROW_UNITS)
    throw new RangeError(`stacked layers may have ${MAX_ROW_UNITS} units in all, not ${units}`);
  return resolved;
}

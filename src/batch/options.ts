import type { Activation } from '../features/activations.ts';
import type { ColumnRoles } from '../features/fields.ts';
import { aBoolean, numberIn, oneOf, wholeNumberIn, wordOr } from '../options/checks.ts';
import {
  CLASSIFIER_OPTIONS as ONLINE,
  DECISION_OPTIONS,
  type DecisionOptions,
  INPUT_OPTIONS,
} from '../options/classifier.ts';
import type { Loss } from '../options/losses.ts';
import { Derived, type OptionTable, resolveTable } from '../options/table.ts';
import type { Label } from '../types.ts';
import { ARCHITECTURES, MODELS, type ModelName } from './models.ts';

/** What decides a model's features. Models that agree on these can share the costly part of a fit. */
export interface NetworkOptions extends ColumnRoles {
  model?: ModelName;
  seed?: number;
  hidden?: number;
  layers?: number;
  activation?: Activation;
  features?: 'online' | 'paper';
  directLinks?: boolean;
  solver?: 'auto' | 'primal' | 'dual' | 'pseudoinverse';
}

/** `hrvfl help fit` and docs/batch.md give each one's meaning and default. */
export interface FitOptions<L extends Label = Label> extends NetworkOptions, DecisionOptions<L> {
  preset?: 'default' | 'paper';
  combine?: 'average' | 'vote';
  C?: number | 'auto';
  loss?: Loss;
  a?: number;
  lambda?: number;
  epsilon?: number;
  oneSided?: boolean;
  steps?: 'preconditioned' | 'plain';
  momentum?: number;
  iterations?: number;
  tolerance?: number;
  batchSize?: number;
  learningRate?: number;
  decay?: number;
}

type Unset = 'threshold' | 'costs';
export type ResolvedFitOptions = Readonly<Required<Omit<FitOptions, Unset>> & Pick<FitOptions, Unset>>;

type Context = Required<FitOptions> & { rows: number };

function byPreset<const Value extends string>(usual: Value, paper: Value): Derived<Value, Context> {
  return new Derived(usual, ({ preset }) => (preset === 'paper' ? paper : usual));
}

/** `paper` is from the supplement of the H-RVFL paper. Where that tunes on a grid, it is a middle value. */
function byPaperHawkEye<const Value extends string | number>(usual: Value, paper: Value): Derived<Value, Context> {
  return new Derived(String(usual), ({ preset, loss }) => (preset === 'paper' && loss === 'hawkeye' ? paper : usual));
}

/** More rows can pay for more units. Layers that share one solve, or that are trained, cost more for each unit. */
function defaultUnits({ model, preset, rows }: Context): number {
  const { deep, pretrained, reads } = ARCHITECTURES[model];
  if (preset === 'paper') return 100;
  return (deep && (pretrained || reads === 'stacked') ? 256 : 512) * (rows >= 20_000 ? 1.5 : 1);
}

function defaultLayers({ model, preset }: Context): number {
  const { deep, reads } = ARCHITECTURES[model];
  return !deep ? 1 : preset === 'paper' && reads !== 'last' ? 10 : 3;
}

const NETWORK_OPTIONS = {
  model: { check: oneOf(MODELS), default: 'h-rvfl', flag: '-a, --architecture <name>', help: 'the kind of model' },
  hidden: {
    ...ONLINE.hidden,
    check: wholeNumberIn(1, 4096),
    default: new Derived('256 to 768, by architecture and rows', defaultUnits),
  },
  layers: { ...ONLINE.layers, default: new Derived('3 in a deep architecture', defaultLayers) },
  activation: { ...ONLINE.activation, default: byPreset('relu', 'sigmoid') },
  features: {
    check: oneOf(['online', 'paper']),
    default: byPreset('online', 'paper'),
    flag: '--features <kind>',
    help: "the online model's map, or dense units on inputs in [0, 1]",
  },
  directLinks: {
    check: aBoolean,
    default: new Derived('true, except in an ELM', ({ model }: Context) => !ARCHITECTURES[model].elm),
    flag: '--direct-links <true|false>',
    help: 'whether the output weights also read the inputs',
  },
  solver: {
    check: oneOf(['auto', 'primal', 'dual', 'pseudoinverse']),
    default: 'auto',
    flag: '--solver <name>',
    help: 'how the ridge problem is solved',
  },
  seed: ONLINE.seed,
  ...INPUT_OPTIONS,
} satisfies OptionTable<NetworkOptions, Context>;

export const FIT_OPTIONS: OptionTable<FitOptions, Context> = {
  preset: {
    check: oneOf(['default', 'paper']),
    default: 'default',
    flag: '--preset <name>',
    help: "whether the defaults are these, or the settings of the model's paper",
  },
  ...NETWORK_OPTIONS,
  combine: {
    check: oneOf(['average', 'vote']),
    default: 'average',
    flag: '--combine <rule>',
    help: "how an ensemble's layers decide",
  },
  loss: {
    ...ONLINE.loss,
    default: new Derived('hawkeye for h-rvfl, else squared', ({ model }) =>
      model === 'h-rvfl' ? 'hawkeye' : 'squared',
    ),
  },
  C: { ...ONLINE.C, check: wordOr('auto', ONLINE.C.check), default: byPaperHawkEye<number | 'auto'>('auto', 1) },
  a: { ...ONLINE.a, default: byPaperHawkEye<number>(0.5, 1) },
  lambda: ONLINE.lambda,
  epsilon: { ...ONLINE.epsilon, default: byPaperHawkEye<number>(0, 0.01) },
  oneSided: {
    ...ONLINE.oneSided,
    default: new Derived(
      'true, except for the squared loss',
      ({ preset, loss }) => preset !== 'paper' && loss !== 'squared',
    ),
  },
  steps: {
    check: oneOf(['preconditioned', 'plain']),
    default: byPaperHawkEye('preconditioned', 'plain'),
    flag: '--steps <kind>',
    help: "steps that use every row, or the paper's mini-batches",
  },
  momentum: ONLINE.momentum,
  iterations: {
    check: wholeNumberIn(1, 1e6),
    default: byPaperHawkEye<number>(200, 500),
    flag: '--iterations <n>',
    help: 'the most steps to take',
  },
  tolerance: {
    check: numberIn(0, 1),
    default: byPaperHawkEye<number>(0.004, 1e-6),
    flag: '--tolerance <size>',
    help: 'stop once a step changes the errors by less than this share; for plain steps, the weights',
  },
  batchSize: {
    ...ONLINE.batchSize,
    default: new Derived('64, or 8 under 100 rows', ({ rows }) => (rows < 100 ? 8 : 64)),
    help: 'the rows in a plain step',
  },
  learningRate: {
    check: numberIn(1e-9, 10),
    default: 0.01,
    flag: '--learning-rate <rate>',
    help: 'the rate of the first plain step',
  },
  decay: { check: numberIn(0, 10), default: 0.1, flag: '--decay <eta>', help: 'how fast that rate falls' },
  ...DECISION_OPTIONS,
};

/** Equal for options that give the same features. */
export function networkKey(options: ResolvedFitOptions): string {
  return JSON.stringify(Object.keys(NETWORK_OPTIONS).map((name) => options[name as keyof NetworkOptions]));
}

/** Checks the options and fills in the defaults for so many rows. */
export function resolveFitOptions(options: FitOptions, rows: number): ResolvedFitOptions {
  const resolved = resolveTable<ResolvedFitOptions>(FIT_OPTIONS, options, { rows });
  checkTogether(resolved);
  return resolved;
}

/** Refuses settings that the model would otherwise ignore. */
function checkTogether({ model, layers, directLinks, combine, solver, steps, C }: ResolvedFitOptions): void {
  const { deep, elm, reads } = ARCHITECTURES[model];
  if (!deep && layers > 1) throw new RangeError(`${model} has one layer; for more, choose a deep model such as edrvfl`);
  if (reads === 'last' && layers < 2) throw new RangeError('helm needs at least 2 layers: an autoencoder and the ELM');
  if (elm && directLinks) throw new RangeError(`${model} has no direct links; with them, an ELM is an rvfl`);
  if (combine === 'vote' && reads !== 'ensemble') throw new RangeError(`${model} is no ensemble, so it cannot vote`);
  if (solver === 'pseudoinverse' && (C !== 'auto' || steps === 'plain')) {
    throw new RangeError('the pseudoinverse has no ridge, so it takes neither C nor plain steps');
  }
}

/** The weight of ½‖β‖² against a loss of unit curvature. The HawkEye loss curves by λa², and its paper halves C. */
export function ridgeOf(C: number, { loss, lambda, a }: ResolvedFitOptions): number {
  return loss === 'hawkeye' ? 2 / (C * lambda * a * a) : 1 / C;
}

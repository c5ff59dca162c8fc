import type { GenericSchema } from 'valibot';
import type { Encoder } from '../../features/encoder.ts';
import type { FeatureMap } from '../../features/feature-map.ts';
import type { Arena } from '../../kernels/arena.ts';
import type { HeadStruct } from '../../kernels/binary.ts';
import type { Classes } from '../../labels/classes.ts';
import type { ResolvedOptions } from '../../options/classifier.ts';
import type { Attribution } from '../attribution.ts';
import type { Lane, Prior } from '../softmax-filter.ts';
import type { Tuning } from '../tuning.ts';
import type { LeavingClass } from './outputs.ts';

/** What a head is made from. */
export interface HeadContext {
  arena: Arena;
  options: ResolvedOptions;
  tuning: Tuning;
  classes: Classes;
  encoder: Encoder;
  map: FeatureMap;
}

/** A linear model on the feature map, from `fit`. Two classes have one output, which is positive for the first. */
export interface FittedWeights {
  /** Output by output: for each row of the map, then for the inputs past the direct links, then for the tokens. */
  weights: readonly Float32Array[];
  tail: Float32Array;
  tokens: Float32Array;
  /** A logit is `scale` times the mean score over the map's rows, with the tail's and the tokens' added. */
  scale: number;
  /** How many examples they were learned from. */
  examples: number;
}

/** The host's side of a head: all that is rarer than a row. `assembly/head.ts` has the kernels' side. */
export interface Head<Model = unknown, Trainer = unknown> {
  /** Snapshots hold its state under this name, and each lane's weight under the lane's. */
  readonly name: string;
  readonly lanes: readonly Lane[];
  readonly struct: HeadStruct;
  /** False while it has nothing to read: the kernels then never call it. One in use may also set `struct.asleep`. */
  readonly inUse: boolean;
  /** Whether it is put to sleep while the blend has no use for it. */
  readonly rests?: boolean;
  /** The encoder hashes a text's pairs and pieces only while such a head is awake. */
  readonly readsGrams?: boolean;
  readonly schemas: { model: GenericSchema<Model>; trainer: GenericSchema<Trainer> };

  /** Fits its tables to the outputs, and to the encoder's inputs and tokens. Runs whenever a class or an input is added. */
  resize(outputs: number): void;
  /** Forgets a class. `resize` follows. */
  dropClass(leaving: LeavingClass): void;
  /** These slots of the vocabulary have just gone to new tokens, of the row that is about to be learned. */
  admitTokens?(slots: readonly number[]): void;
  /** Does the work for which its kernel's `learn` returned true. */
  handleEvent?(): void;
  /** It has just been put to sleep, or woken. */
  onRest?(): void;
  /** Mistakes have jumped, from noise or from drift. */
  onAlarm?(): void;
  /** At a drift, it builds on what the head that it replaces has learned. Other heads start afresh. `onDrift` follows. */
  inherit?(old: this): void;
  /** A drift is confirmed. */
  onDrift?(): void;
  /** Adds its part in the row last scored, given what one unit of each of its lanes adds to a logit. */
  explain?(attribution: Attribution, laneWeights: readonly number[]): void;
  /** Starts from a batch model. Returns what to add to the blend's weights, which start at zero, by lane name. */
  adopt?(fitted: FittedWeights): Record<string, number>;

  /** The model is all that scoring needs, and the trainer the rest. Each is loaded into a new head, after `resize`. */
  saveModel(): Model;
  saveTrainer(): Trainer;
  loadModel(model: Model): void;
  loadTrainer(trainer: Trainer): void;
}

/** The usual prior for a lane's weight. */
export function lanePrior({ priors }: Tuning, mean: number, low = priors.low): Prior {
  return { mean, deviation: priors.deviation, low, high: priors.high };
}

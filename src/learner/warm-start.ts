import { type ClassifierOptions, resolveOptions } from '../options/classifier.ts';
import type { EncoderModel, EncoderTrainer, MapModel } from '../snapshot/feature-schemas.ts';
import type { Label } from '../types.ts';
import { Engine } from './engine.ts';
import type { FittedWeights } from './heads/head.ts';
import { classifierOn, type OnlineClassifier } from './online-classifier.ts';

/** All that an online model takes over from a batch one. */
export interface History extends Omit<FittedWeights, 'examples'> {
  options: ClassifierOptions;
  encoder: EncoderModel;
  encoderTrainer: EncoderTrainer;
  map: MapModel;
  labels: readonly Label[];
  classExamples: readonly number[];
  /** The share of labels that are drawn at random. */
  noise: number;
}

/** An online model that at first predicts as the fitted one does, and goes on learning. */
export function warmStart(history: History): OnlineClassifier {
  const engine = new Engine(resolveOptions(history.options));
  const { encoder, concept } = engine;
  const { blend } = concept;
  const examples = history.classExamples.reduce((sum, count) => sum + count, 0);
  encoder.loadModel(history.encoder);
  encoder.loadTrainer(history.encoderTrainer);
  engine.classes.load(history.labels);
  engine.map.load(history.map);
  engine.resize();
  engine.struct.examples = examples;
  engine.classExamples.row(0).set(history.classExamples);

  const weights = concept.heads.active.map((head) => head.adopt?.({ ...history, examples }) ?? {});
  const shares = history.classExamples.map((count) => count / examples);
  concept.arrangeLanes();
  concept.watch.adopt(engine.classExamples.row(0), false);
  engine.seat();
  blend.adopt(weights, history.noise, shares);
  concept.meter.adopt(Math.max(history.noise, blend.evenNoise));
  return classifierOn(engine);
}

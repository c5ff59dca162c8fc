// The test-then-train cycle for one row. What happens once a batch or more rarely is left to the host.
import { addToBatch, Bank, mistakes, scoreBank } from './bank';
import { calibrate, Calibrator, learnTrusted } from './calibrator';
import { Cells, findCells } from './cells';
import { detectDrift, DriftDetector } from './drift';
import { Fast, learnFast, scoreFast } from './fast';
import { Parameter } from './kalman';
import { Lesson } from './lesson';
import { mapInputs, Mapping } from './map';
import { flipRate, NoiseMeter, observeNoise } from './noise';
import { isSampled } from './sampling';
import { Filter, learnSoftmax, Likelihood, PerClass, RECENT_RATE, softmax } from './softmax';
import { learnSparse, scoreSparse, Sparse } from './sparse';
import { Table } from './table';
import { countLabel, Tally } from './tally';

// What `learnRow` may leave for the host, beside a Verdict; as in src/learner/learner.ts.
const BATCH_FULL = 1;
const FAST_SWITCHED = 8;
/** Keeps one label that the rates call impossible from overwhelming the blend. */
const LEAST_LIKELIHOOD: f64 = 0.001;
const FEW_EXAMPLES: f64 = 20;
const SETTLED_LABELS: f64 = 8000;
/** The heads already carry the classes' frequencies, so the blend learns a bias only when it must undo them. */
const BIAS_RATE: f32 = 0.002;

@unmanaged
export class Model {
  mapping: Mapping;
  scores: Table;
  bank: Bank;
  fast: Fast | null;
  /** The sparse heads in use. */
  tokenHead: Sparse | null;
  tailHead: Sparse | null;
  cellHead: Sparse | null;
  cells: Cells;
  blend: Filter;
  noiseLane: i32;
  calibrator: Calibrator;
  meter: NoiseMeter;
  /** Whether the blend learns through flip rates, and the stated ones, if the table has rows. */
  correctsFlips: bool;
  statedRates: Table;
  detector: DriftDetector | null;
  tally: Tally;
  lesson: Lesson;
  /** For each class, how many examples carried its label. */
  classExamples: Table;
  examples: f64;
  trustedExamples: f64;
  scored: f64;
  observedAccuracy: f64;
  suspicion: f64;
  /** The last row's probabilities as users get them, in float64, and the share of them that is spread evenly. */
  reported: Table;
  unproven: f64;
  balances: bool;

  /** The filter that has the last word. */
  @inline get answer(): Filter {
    return this.calibrator.inUse ? this.calibrator.filter : this.blend;
  }
}

/** Scores the scaled inputs and the tokens, and returns the likeliest class. */
export function predictRow(model: Model, tokens: i32): i32 {
  const scores = model.scores,
    fast = model.fast,
    tokenHead = model.tokenHead;
  const tailHead = model.tailHead,
    cellHead = model.cellHead;
  mapInputs(model.mapping);
  for (let bank: Bank | null = model.bank; bank; bank = bank.next) scoreBank(bank, scores);
  if (fast && fast.awake) scoreFast(fast, scores);
  if (tokenHead) scoreSparse(tokenHead, scores, tokens);
  if (tailHead) scoreSparse(tailHead, scores, 0);
  if (cellHead) {
    findCells(model.cells);
    scoreSparse(cellHead, scores, cellHead.source.columns);
  }
  softmax(model.blend);
  if (model.calibrator.inUse) calibrate(model.calibrator, model.blend);
  report(model);
  return model.answer.likeliest;
}

/**
 * The blend's noise parameter also soaks up overlap between classes, and taking that out would make a hard problem look
 * easy. So what has not been shown to be noise goes back into the probabilities.
 */
// @inline
function report(model: Model): void {
  const fitted: f64 = model.blend.parameters.get(Parameter.Value, model.noiseLane);
  const proven = model.meter.proven;
  const share: f64 = model.correctsFlips || fitted <= proven ? 0 : (fitted - proven) / (1 - proven);
  const probabilities = model.answer.probabilities;
  const even = share / probabilities.columns;
  model.unproven = share;
  for (let c = 0; c < probabilities.columns; c++) {
    const own = probabilities.get64(0, c);
    model.reported.set64(0, c, own + (even - share * own));
  }
}

/** Fills the blend's Likelihood row with the label's chance under each true class, and returns the chance that it is wrong. */
function weighLabel(model: Model, label: i32): f64 {
  const classes = model.blend.classes,
    probabilities = model.answer.probabilities,
    stated = model.statedRates;
  const random = model.blend.parameters.get(Parameter.Value, model.noiseLane),
    least = LEAST_LIKELIHOOD / classes.columns;
  let total: f64 = 0;
  for (let truth = 0; truth < classes.columns; truth++) {
    const likelihood =
      least + (stated.rows > 0 ? stated.get(truth, label) : flipRate(model.meter, truth, label, random));
    classes.set(PerClass.Likelihood, truth, <f32>likelihood);
    total += probabilities.get64(0, truth) * <f32>likelihood;
  }
  for (let truth = 0; model.lesson.isSoft && truth < classes.columns; truth++) {
    model.lesson.truths.set(
      0,
      truth,
      <f32>((probabilities.get64(0, truth) * classes.get(PerClass.Likelihood, truth)) / total),
    );
  }
  return 1 - (probabilities.get64(0, label) * classes.get(PerClass.Likelihood, label)) / total;
}

/** Updates the noise meter, the calibrator and the blend. */
function learnReliability(model: Model): void {
  const blend = model.blend,
    classes = blend.classes,
    lesson = model.lesson,
    likeliest = blend.likeliest;
  if (lesson.trusted) {
    learnTrusted(model.calibrator, blend, lesson.label);
    // Estimated rates may take overlap for noise, but now there is something to check them against.
    if (model.calibrator.inUse) model.correctsFlips = true;
  } else {
    let runnerUp = f32.NEGATIVE_INFINITY;
    for (let c = 0; c < classes.columns; c++) {
      const logit = classes.get(PerClass.Logit, c);
      runnerUp = select(logit, runnerUp, (<i32>(c !== likeliest) & <i32>(logit > runnerUp)) !== 0);
    }
    const margin = classes.get(PerClass.Logit, likeliest) - runnerUp;
    const jumped = observeNoise(model.meter, likeliest, margin, classes.get(PerClass.Share, likeliest), lesson.label);
    // The accuracy is corrected by the noise, so both must cover the same rows.
    if (jumped) model.scored = min<f64>(model.scored, 20);
  }
  // A settled blend of slow heads changes too little to need every label.
  const fast = model.fast;
  if (blend.labels > SETTLED_LABELS && !(fast && fast.awake) && !isSampled(model.examples, 4)) return;
  const calibrator = model.calibrator,
    rate = max<f64>(2 / (blend.labels + 2), RECENT_RATE);
  calibrator.usualConfidence += rate * (blend.probabilities.get64(0, likeliest) - calibrator.usualConfidence);
  const noise = lesson.trusted
    ? <i32>Likelihood.Certain
    : model.correctsFlips
      ? <i32>Likelihood.Given
      : model.noiseLane;
  learnSoftmax(
    blend,
    lesson.label,
    lesson.weight < 10 ? lesson.weight : 10,
    noise,
    model.correctsFlips || model.balances ? BIAS_RATE : 0,
  );
}

/**
 * Learns the row just scored, for which the answer was `predicted`, and sets `suspicion`. Returns what is left for the
 * host. The token head learns apart, once the host has given new tokens their slots.
 */
export function learnRow(model: Model, label: i32, weight: f32, trusted: bool, late: bool, predicted: i32): i32 {
  const lesson = model.lesson,
    scores = model.scores,
    mapping = model.mapping;
  lesson.label = label;
  lesson.weight = weight;
  lesson.trusted = trusted;
  lesson.late = late;
  // A class's first label says nothing of noise or drift: nobody could have predicted it.
  const seen = model.classExamples.get64(0, label);
  const comparable = seen > 0 && model.classExamples.columns > 1;
  lesson.isSoft = model.correctsFlips && comparable && !trusted && model.blend.labels > 500;
  // A model that has seen little of a class cannot tell its members from mistakes.
  const standing = (seen * seen) / (seen * seen + FEW_EXAMPLES * FEW_EXAMPLES);
  model.suspicion = comparable && !trusted ? standing * weighLabel(model, label) : 0;
  model.examples++;
  model.trustedExamples += <i32>trusted;
  model.classExamples.add64(0, label, 1);
  countLabel(model.tally, label, predicted, model.suspicion);
  if (predicted >= 0) {
    const rate: f64 = ++model.scored < 1000 ? 1 / model.scored : 0.001;
    model.observedAccuracy += rate * (<f64>(<i32>(predicted === label)) - model.observedAccuracy);
  }
  if (weight < 1e-12) return 0;

  let events = 0;
  const fast = model.fast,
    tailHead = model.tailHead,
    cellHead = model.cellHead,
    detector = model.detector;
  if (comparable) learnReliability(model);
  if (model.balances) {
    // Half the imbalance, on a log scale: more would amplify the wrong labels of a rare class. The bias does the rest.
    const rarity = model.examples / (model.classExamples.columns * (model.classExamples.get64(0, label) + 1));
    lesson.weight *= <f32>sqrt(min<f64>(1e4, rarity));
  }
  if (comparable && detector) events |= detectDrift(detector, mistakes(model.bank, scores, label));
  for (let bank: Bank | null = model.bank; bank; bank = bank.next)
    if (addToBatch(bank, scores, lesson)) events |= BATCH_FULL;
  if (fast && learnFast(fast, scores, lesson)) events |= FAST_SWITCHED;
  if (tailHead) learnSparse(tailHead, scores, lesson, 0);
  if (cellHead) learnSparse(cellHead, scores, lesson, cellHead.source.columns);
  const rate: f64 = model.examples < 8000 ? 2 / (model.examples + 1) : 0.00025;
  mapping.usualLength += <f32>rate * (mapping.length - mapping.usualLength + 1e-9);
  return events;
}

export function learnTokens(model: Model, tokens: i32): void {
  const head = model.tokenHead;
  if (head) learnSparse(head, model.scores, model.lesson, tokens);
}

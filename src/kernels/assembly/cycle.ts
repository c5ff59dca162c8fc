// The test-then-train cycle for one row. What happens once a batch or more rarely is left to the host.
import { mistakes } from './bank';
import { Turn, watchLabel } from './batches';
import { calibrate, learnTrusted } from './calibrator';
import { decide, NO_CLASS } from './decision';
import { detectDrift, Verdict } from './drift';
import { Head, Role, scoreHeads, teachHeads } from './head';
import { Horizons, mixBlends } from './horizons';
import { mapInputs } from './map';
import { Model } from './model';
import { doubtLesson, learnBlend, learnReliability, suspicionOf } from './reliability';
import { isSampled, unitDraw } from './sampling';
import { observeInputs } from './scaling';
import { Filter, PerClass, softmax } from './softmax';
import { countLabel, countPrediction } from './tally';

/** The bits of what a row leaves for the host. */
export const enum RowEvent {
  /** The row is predicted but not learned: the host must make room for what is new in it, then call `learnRow`. */
  NeedsRoom = 1,
  /** Some head's `hasEvent` is set. */
  Head = 2,
  Alarm = 4,
  Drift = 8,
  Review = 16,
  /** The row is to be kept for rehearsal. */
  Keep = 32,
  /** The label is part of a batch, or the host has asked to hear of every label. */
  Turn = 64,
}

/** An example any lighter is only predicted. */
export const LEAST_WEIGHT: f32 = 1e-12;

/** Scores the scaled inputs and the tokens. */
export function scoreRow(model: Model): void {
  mapInputs(model.mapping);
  scoreHeads(model.heads, model.scores);
  softmax(model.blend);
  if (model.horizons) mixBlends(model.horizons as Horizons, model.blend);
  if (model.calibrator.inUse) calibrate(model.calibrator, model.blended);
}

/**
 * The blend's noise parameter also soaks up overlap between classes, and taking that out would make a hard problem look
 * easy. So what has not been confirmed as noise is spread evenly over the probabilities.
 */
// @inline
function report(model: Model): void {
  const fitted: f64 = model.blended.noise,
    confirmed = model.meter.confirmedNoise * model.meter.skill;
  const overlap: f64 = fitted <= confirmed ? 0 : (fitted - confirmed) / (1 - confirmed);
  const smoothing: f64 = model.calibrator.inUse ? 0 : overlap + (1 - overlap) * model.meter.hiddenNoise;
  const probabilities = model.answer.probabilities,
    decision = model.decision;
  const even = smoothing / probabilities.columns;
  for (let c = 0; c < probabilities.columns; c++) {
    const own = probabilities.get64(0, c);
    decision.probabilities.set64(0, c, own + (even - smoothing * own));
  }
  for (let c = 0; decision.balances && c < probabilities.columns; c++) {
    decision.shares.set64(0, c, (1 - smoothing) * model.blend.classes.get(PerClass.Share, c) + even);
  }
}

/** Leaves the answer in the model's decision, and counts nothing. */
export function predictRow(model: Model): void {
  if (model.classExamples.columns === 0) return;
  scoreRow(model);
  report(model);
  decide(model.decision, model.answer.likeliest);
}

/** The class that another set of heads takes the row last scored for. */
export function judgeRow(heads: Head, blend: Filter): i32 {
  scoreHeads(heads, blend.scores);
  softmax(blend);
  return blend.likeliest;
}

/** Teaches the lesson to the heads of these roles, and perhaps to the drift detector. */
function teach(model: Model, roles: i32, detects: bool): i32 {
  const lesson = model.lesson,
    label = lesson.label,
    detector = model.detector;
  model.lessons++;
  if (lesson.trusted && model.calibrator.audits > 0) lesson.weight *= model.tuning.trustedWeight;
  if (model.decision.balances) {
    // Half the imbalance, on a log scale: more would amplify the wrong labels of a rare class. The bias does the rest.
    const rarity = model.examples / (model.classExamples.columns * (model.classExamples.get64(0, label) + 1));
    lesson.weight *= <f32>sqrt(min(model.tuning.mostRarity, rarity));
  }
  let events = 0;
  // Neighbours in a run of events are no separate evidence.
  if (detects && detector && (!model.batches.areAlike || isSampled(model.lessons, model.tuning.runStride))) {
    const verdict = detectDrift(detector, mistakes(model.watched, model.scores, label));
    if (verdict !== Verdict.Quiet) events = verdict === Verdict.Drift ? RowEvent.Drift : RowEvent.Alarm;
  }
  return teachHeads(model.heads, model.scores, lesson, roles) ? events | RowEvent.Head : events;
}

/** A label of a fair stream teaches the blend that predicts ahead, which is the only one unless labels come in runs. */
function learnFairly(model: Model): void {
  const horizons = model.horizons;
  if (!horizons) return learnReliability(model);
  softmax(horizons.ahead);
  learnBlend(model, horizons.ahead);
}

/** Takes the row into the usual scale and length of the inputs. */
// @inline
function observeRow(model: Model): void {
  const mapping = model.mapping,
    tuning = model.tuning;
  const rate = model.examples * tuning.lengthRate < 2 ? 2 / (model.examples + 1) : tuning.lengthRate;
  mapping.usualLength += <f32>rate * (mapping.length - mapping.usualLength + 1e-9);
  observeInputs(model.scaling);
}

// @inline
function countExample(model: Model): void {
  const lesson = model.lesson,
    predicted = model.decision.predicted,
    least = model.tuning.accuracyRate;
  model.examples++;
  model.trustedExamples += <i32>lesson.trusted;
  model.classExamples.add64(0, lesson.label, 1);
  countLabel(model.tally, lesson.label, predicted, model.suspicion);
  // An audit's label is not a given one, and a correction was picked for being a mistake.
  if (predicted === NO_CLASS || lesson.audited || (lesson.trusted && model.batches.turn === Turn.Selected)) return;
  const rate = ++model.scored * least < 1 ? 1 / model.scored : least;
  model.observedAccuracy += rate * (<f64>(<i32>(predicted === lesson.label)) - model.observedAccuracy);
}

/** Learns the model's lesson on the row last scored, and sets `suspicion`. Returns RowEvent bits. */
export function learnRow(model: Model): i32 {
  const lesson = model.lesson,
    label = lesson.label;
  // A class's first label says nothing of noise or drift: nobody could have predicted it.
  const comparable = model.classExamples.get64(0, label) > 0 && model.classExamples.columns > 1;
  model.suspicion = comparable && !lesson.trusted ? suspicionOf(model) : 0;
  if (lesson.weight < LEAST_WEIGHT) return 0;
  const isBelieved = lesson.isBelieved;
  const turn = isBelieved ? watchLabel(model.batches, model.blend, lesson) : Turn.Fair;
  countExample(model);
  // Rows that were sorted or picked say nothing of the next event.
  const isEvent = turn < Turn.Sorted || model.batches.areEvents,
    fast = (<i32>(isEvent || lesson.late)) << Role.Fast,
    horizons = model.horizons;
  if (horizons) horizons.isAdrift = !isEvent;
  lesson.givenWeight = lesson.weight *= lesson.trust;
  let events = model.examples < model.reviewAt ? 0 : <i32>RowEvent.Review;
  if (comparable && lesson.trusted) {
    lesson.doubt = 0;
    lesson.isSoft = false;
    if (learnTrusted(model.calibrator, model.blended, lesson, turn)) events |= RowEvent.Head;
    // Estimated rates may take overlap for noise, but now there is something to check them against.
    if (model.calibrator.inUse && model.calibrator.audits === 0) model.correctsFlips = true;
  }
  doubtLesson(model);
  if (comparable && turn === Turn.Fair) learnFairly(model);
  // Where labels come in runs, the blend for the next row learns from them as they come.
  if (comparable && horizons && isEvent && turn !== Turn.Changed) learnReliability(model);
  if (turn === Turn.Sorted) events |= teach(model, fast, false);
  else if (turn === Turn.Changed) events |= teach(model, (1 << Role.Bank) | fast, true);
  else events |= teach(model, ~(1 << Role.Fast) | fast, comparable && isBelieved && !model.batches.mayBePicked);
  if (turn !== Turn.Sorted) observeRow(model);
  if (!isBelieved) return events;
  if (turn <= Turn.Sorted && unitDraw(<u32>(<u64>model.examples) + 1) < model.keepChances.get64(0, label))
    events |= RowEvent.Keep;
  return model.callsHost || turn >= Turn.Sorted ? events | RowEvent.Turn : events;
}

/**
 * Teaches a row that the host has put back in the encoder. The blend learns from it if it is part of a fair mix, and the
 * detector if the heads have not seen it either. The last answer stays as it is. Returns RowEvent bits.
 */
export function rehearseRow(model: Model, label: i32, weight: f32, trusted: bool, isFair: bool, isFresh: bool): i32 {
  const lesson = model.lesson;
  scoreRow(model);
  lesson.label = label;
  lesson.weight = weight;
  lesson.trusted = trusted;
  lesson.audited = false;
  lesson.trust = 1;
  doubtLesson(model);
  if (isFair) learnFairly(model);
  lesson.isRepeat = !isFresh;
  const events = teach(model, ~(1 << Role.Fast), isFair && isFresh);
  lesson.isRepeat = false;
  observeRow(model);
  return events;
}

/**
 * Predicts the row, counts the answer, and learns the label unless it is NO_CLASS. `hasNews` says that the host has
 * names or tokens of this row to take in. Returns RowEvent bits.
 */
export function runRow(model: Model, label: i32, weight: f32, trusted: bool, late: bool, hasNews: bool): i32 {
  predictRow(model);
  model.suspicion = 0;
  // A late label's event was counted when it was predicted.
  if (label === NO_CLASS || !late) countPrediction(model.tally, model.decision.predicted, model.decision.confidence);
  if (label === NO_CLASS) return 0;
  const lesson = model.lesson;
  lesson.label = label;
  lesson.weight = weight;
  lesson.trusted = trusted;
  lesson.audited = false;
  lesson.late = late;
  lesson.trust = 1;
  const isNew = label === model.classExamples.columns;
  if (isNew && weight < LEAST_WEIGHT) return 0;
  return hasNews || isNew ? RowEvent.NeedsRoom : learnRow(model);
}

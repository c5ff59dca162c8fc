// The way of one label into an engine, for the record that its encoder has just read.
import { RowEvent } from '../kernels/binary.ts';
import { UNNAMED } from '../labels/sources.ts';
import type { Label, LearnOptions } from '../types.ts';
import { teaches } from './checks.ts';
import type { Engine } from './engine.ts';

/**
 * Predicts, then learns. `index` is the label's class, or -1 while it has none. The answer keeps the classes that it was
 * made with, so `dropJunk` is a step of its own.
 */
export function learnLabel(engine: Engine, label: Label, index: number, options: LearnOptions): void {
  const { weight = 1, late = false, source, auditOf } = options;
  const { struct, arena, encoder, classes } = engine;
  const trusted = options.trusted === true || auditOf !== undefined;
  const counts = teaches(weight);
  if (index < 0 && counts && !admits(engine, label)) {
    struct.suspicion = 0;
    return late ? engine.peek() : engine.predict();
  }
  const hasNews = counts && encoder.hasNews;
  const isJudged = counts && (source !== undefined || auditOf !== undefined || engine.sources.inUse);
  const own = index < 0 ? classes.size : index;
  if (counts) encoder.study(own, engine.concept.isInBatch);
  let events = arena.kernels.runRow(struct.handle, own, weight, trusted, late, hasNews || isJudged);
  if (events === RowEvent.NeedsRoom) {
    makeRoom(engine, index < 0 ? label : undefined, hasNews, auditOf !== undefined);
    if (auditOf !== undefined) takeAudit(engine, own, options);
    else if (isJudged && !trusted)
      engine.lesson.trust = engine.sources.weigh(source ?? UNNAMED, own, engine.concept.blend, struct.examples);
    events = arena.kernels.learnRow(struct.handle);
  }
  if (events !== 0) engine.handleEvents(events);
}

/** After a label that had no class: in a flood of one-off labels, retires the classes that were made of such. */
export function dropJunk(engine: Engine, label: Label): void {
  const { classes, classExamples, admission } = engine;
  if (!admission.isFlooded || classes.indexOf(label) >= 0) return;
  for (let index = classes.size - 1; index >= 0 && classes.size > 1; index--) {
    if (classExamples.values[index] <= 1 && admission.cameOnce(classes.labels[index])) engine.retire(index);
  }
}

function admits({ options, admission, classExamples, classes, struct }: Engine, label: Label): boolean {
  return (
    options.classes !== undefined || (classes.hasRoom && admission.admits(label, classExamples.row(0), struct.examples))
  );
}

/** Takes in the row's new class, names and tokens. If that changes any table's shape, the row is scored again. */
function makeRoom(engine: Engine, newLabel: Label | undefined, hasNews: boolean, isAudit: boolean): void {
  const { encoder, calibrator } = engine;
  let hasGrown = newLabel !== undefined;
  if (newLabel !== undefined) engine.classes.add(newLabel);
  if (isAudit && !calibrator.heads) {
    engine.resize();
    calibrator.addHeads();
    hasGrown = true;
  }
  if (hasNews) {
    const { columns } = encoder.codes;
    encoder.admit();
    hasGrown ||= encoder.codes.columns > columns;
    const { any, fresh } = encoder.tokens;
    if (any && fresh.length > 0) {
      for (const { heads } of engine.concepts.all) if (heads.admitTokens(fresh)) hasGrown = true;
      if (calibrator.heads?.admitTokens(fresh)) hasGrown = true;
    }
    if (engine.map.addNewInputs()) hasGrown = true;
  }
  if (!hasGrown) return;
  engine.resize();
  engine.arena.kernels.scoreRow(engine.struct.handle);
}

function takeAudit(engine: Engine, truth: number, { auditOf, answered, source }: LearnOptions): void {
  const { classes, struct, decision } = engine;
  const given = classes.indexOf(auditOf);
  const isFirstSight = answered !== undefined;
  const predicted = isFirstSight ? classes.indexOf(answered) : decision.struct.chosen;
  const observed = struct.scored > 0 && !isFirstSight ? struct.observedAccuracy : undefined;
  engine.audits.add({ truth, given, predicted, observed }, classes.size);
  engine.sources.audit(source ?? UNNAMED, given !== truth);
  engine.lesson.audited = true;
}

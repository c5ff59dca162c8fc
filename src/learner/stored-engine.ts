import type { Arena } from '../kernels/arena.ts';
import { stepwise } from '../kernels/steps.ts';
import { fieldsOf, setFields } from '../kernels/struct.ts';
import { StoredAdmission } from '../labels/admission.ts';
import { StoredAudits } from '../labels/audits.ts';
import { StoredSources } from '../labels/sources.ts';
import { resolveOptions } from '../options/classifier.ts';
import { loadRow, parse, parseOptions, within } from '../snapshot/checks.ts';
import type {
  ConceptModel,
  ConceptTrainer,
  OnlineModel,
  OnlineSnapshot,
  OnlineTrainer,
} from '../snapshot/online-schemas.ts';
import type { Concept } from './concept.ts';
import { Engine } from './engine.ts';
import type { Head } from './heads/head.ts';
import { StoredWatch } from './order/batch-watch.ts';
import { StoredMixer } from './order/mixer.ts';

function conceptModel({ heads, blend, horizons, meter }: Concept): ConceptModel {
  const { confirmedNoise: confirmed, hiddenNoise: hidden, skill } = meter.struct;
  const noise = { fitted: blend.evenNoise, confirmed, hidden, skill };
  return { heads: heads.saveModel(), blend: blend.saveModel(), ahead: horizons.saveModel(), noise };
}

function conceptTrainer({ heads, blend, horizons, meter, rests, watch, mixer }: Concept): ConceptTrainer {
  const order = { watch: watch.save(), mixer: mixer.save() };
  const ahead = horizons.inUse ? horizons.ahead.saveTrainer() : null;
  return {
    heads: heads.saveTrainer(),
    blend: blend.saveTrainer(),
    ahead,
    noise: meter.save(),
    rests: rests.save(),
    order,
  };
}

export function saveModel(engine: Engine): OnlineModel {
  return {
    options: engine.options,
    labels: engine.classes.save(),
    ...fieldsOf(engine.struct, 'examples', 'correctsFlips'),
    encoder: engine.encoder.saveModel(),
    map: engine.map.save(),
    ...conceptModel(engine.concept),
    calibrator: engine.calibrator.saveModel(),
  };
}

export function saveTrainer(engine: Engine): OnlineTrainer {
  const counts = fieldsOf(engine.struct, 'lessons', 'trustedExamples', 'scored', 'observedAccuracy');
  const [classExamples, keepChances] = [engine.classExamples, engine.keepChances].map((table) => table.row(0).slice());
  const { parked, trialRows, changedRows } = engine.concepts;
  return {
    counts: { version: 1, classExamples, keepChances, ...counts },
    encoder: engine.encoder.saveTrainer(),
    ...conceptTrainer(engine.concept),
    calibrator: engine.calibrator.saveTrainer(),
    drift: engine.detector.save(),
    concepts: {
      version: 1,
      trialRows,
      changedRows,
      parked: parked.map((own) => ({ lead: own.lead, model: conceptModel(own), trainer: conceptTrainer(own) })),
    },
    labels: { admission: engine.admission.save(), sources: engine.sources.save(), audits: engine.audits.save() },
  };
}

function loadConcept(concept: Concept, model: ConceptModel, trainer: ConceptTrainer | null): void {
  const empty = within('its heads', () => concept.heads.load(model.heads, trainer?.heads));
  stepwise(() => loadBlend(concept, model, trainer, empty));
}

/** And the rest of a concept that is not in its heads. */
function loadBlend(concept: Concept, model: ConceptModel, trainer: ConceptTrainer | null, empty: Head[]): void {
  const { blend, horizons, meter } = concept;
  concept.arrangeLanes();
  const absentLanes = empty.flatMap(({ lanes }) => lanes);
  within('its blend', () => blend.load(model.blend, trainer?.blend, absentLanes));
  blend.struct.noise = model.noise.fitted;
  within('its blend for rows ahead', () => horizons.load(model.ahead, trainer?.ahead));
  const { confirmed, hidden, skill } = model.noise;
  setFields(meter.struct, { confirmedNoise: confirmed, hiddenNoise: hidden, skill });
  if (!trainer) return;
  within('its noise rates', () => meter.load(trainer.noise));
  within('its sleeping heads', () => concept.rests.load(trainer.rests));
  const { order } = trainer;
  if (!order) return;
  within('its order of labels', () => concept.watch.load(parse(StoredWatch, order.watch)));
  within('its rows to rehearse', () => concept.mixer.load(parse(StoredMixer, order.mixer)));
}

function loadTrainer(engine: Engine, trainer: OnlineTrainer): void {
  const { concepts } = engine;
  const { version: _version, classExamples, keepChances, ...counts } = trainer.counts;
  setFields(engine.struct, counts);
  within('its counts', () => {
    loadRow(engine.classExamples, 0, classExamples);
    loadRow(engine.keepChances, 0, keepChances);
  });
  if (!trainer.order) concepts.current.watch.adopt(classExamples, concepts.current.heads.fast !== undefined);
  within('its inputs', () => engine.encoder.loadTrainer(trainer.encoder));
  engine.detector.load(trainer.drift);
  concepts.trialRows = trainer.concepts.trialRows;
  concepts.changedRows = trainer.concepts.changedRows;
  for (const { lead, ...layers } of trainer.concepts.parked) {
    const concept = Object.assign(concepts.create(), { lead });
    loadConcept(concept, layers.model, layers.trainer);
    concepts.parked.push(concept);
  }
  const { labels } = trainer;
  if (!labels) return;
  within('its new labels', () => engine.admission.load(parse(StoredAdmission, labels.admission)));
  within('its sources', () => engine.sources.load(parse(StoredSources, labels.sources)));
  within('its audits', () => engine.audits.load(parse(StoredAudits, labels.audits), engine.classes.size));
}

/** The classes and inputs come first: they decide the shape that every other part must have. Only a model layer may be loaded in steps. */
export function loadEngine({ model, trainer }: OnlineSnapshot, arena?: Arena): Engine {
  const engine = new Engine(parseOptions(model.options, resolveOptions), undefined, arena);
  setFields(engine.struct, { examples: model.examples, correctsFlips: model.correctsFlips });
  stepwise(
    () => within('its classes', () => engine.classes.load(model.labels)),
    () => within('its inputs', () => engine.encoder.loadModel(model.encoder)),
    () => within('its feature map', () => engine.map.load(model.map)),
    () => engine.resize(),
    () => loadConcept(engine.concept, model, trainer),
    () => within('its calibrator', () => engine.calibrator.load(model.calibrator, trainer?.calibrator)),
    () => trainer && loadTrainer(engine, trainer),
    () => engine.seat(),
  );
  return engine;
}

import { Lead } from '../kernels/binary.ts';
import type { Explanation } from '../types.ts';
import { Attribution, type Contrast } from './attribution.ts';
import type { Engine } from './engine.ts';
import type { HeadSet } from './heads/head-set.ts';
import type { SoftmaxFilter } from './softmax-filter.ts';

function dot(a: Float32Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Loads a typical record into the encoder: every number at its centre, and every indicator at its frequency. */
function readTypical({ encoder: { scaler, inputs } }: Engine): void {
  scaler.clear();
  for (let input = 0; input < inputs.columns; input++) scaler.raw.values[input] = scaler.indicatorShare(input) || NaN;
  scaler.scale();
}

/**
 * Each input's share of the log-odds, against a typical record. A hidden unit's change is divided among its inputs as
 * they moved its sum: the rescale rule of DeepLIFT (Shrikumar, Greenside and Kundaje, 2017).
 */
function inputEffects(engine: Engine, attribution: Attribution): Float64Array {
  const { map, encoder } = engine;
  const tables = [encoder.inputs, ...map.rows, ...map.layers.map(({ sums }) => sums)];
  const actual = tables.map((table) => table.row(0).slice());
  readTypical(engine);
  map.apply(map.struct.usualLength, map.struct.lengthGain);
  const [inputs, ...moves] = actual.map((values, i) => values.map((value, at) => value - tables[i].values[at]));
  const [rows, sums] = [moves.slice(0, map.rows.length), moves.slice(map.rows.length)];

  const effects = attribution.features;
  const slopes = attribution.inputs;
  for (let layer = map.layers.length - 1; layer >= 0; layer--) {
    const { inputWeights, layerWeights } = map.layers[layer];
    const [row, at] = [map.rows.indexOf(map.rowOf(layer)), map.columnOf(layer)];
    const bySum = new Float64Array(sums[layer]).map(
      (sum, unit) => sum && (effects[row][at + unit] * rows[row][at + unit]) / sum,
    );
    for (let i = 0; i < inputWeights.rows; i++) if (inputs[i] !== 0) slopes[i] += dot(inputWeights.row(i), bySum);
    for (let unit = 0; unit < layerWeights.rows; unit++) {
      const before = effects[map.rows.indexOf(map.rowOf(layer - 1))];
      before[map.columnOf(layer - 1) + unit] += dot(layerWeights.row(unit), bySum);
    }
  }
  const ofLength = effects.reduce((sum, own, row) => sum + own[Lead.Length] * rows[row][Lead.Length], 0);
  const squaredDistance = inputs.reduce((sum, move) => sum + move * move, 0);
  return slopes.map((slope, i) => {
    if (inputs[i] === 0) return 0;
    const linear = i < map.links ? effects.reduce((sum, own) => sum + own[map.linksAt + i], 0) : 0;
    return inputs[i] * (slope + linear + (ofLength * inputs[i]) / squaredDistance);
  });
}

/** The chosen class's likeliest rival, the reported log-odds against it, and how the outputs make those up. */
function contest({ classes, decision, answer }: Engine): { rival: number; logOdds: number; contrast: Contrast } {
  const { chosen } = decision.struct;
  let rival = chosen === 0 ? 1 : 0;
  for (let i = 0; i < classes.size; i++) if (i !== chosen && answer.logit(i) > answer.logit(rival)) rival = i;
  const logOdds = Math.log(decision.probabilities.values[chosen] / decision.probabilities.values[rival]);
  // Doubt about the noise flattens the reported odds, and every effect with them.
  const flattening = logOdds / (answer.logit(chosen) - answer.logit(rival));
  const temperature = Number.isFinite(flattening) ? flattening : 1;
  if (classes.size === 2) return { rival, logOdds, contrast: [[0, 2 * (rival - chosen) * temperature]] };
  return {
    rival,
    logOdds,
    contrast: [
      [chosen, temperature],
      [rival, -temperature],
    ],
  };
}

/** Explains the prediction that the engine has just made. */
export function explain(engine: Engine): Omit<Explanation, 'prediction'> {
  const { classes, concept, calibrator, encoder } = engine;
  const { schema, scaler, tokens } = encoder;
  if (classes.size < 2) return { against: null, baseline: 0, inputs: [] };
  const { rival, logOdds, contrast } = contest(engine);
  const ownTokens = new Map(tokens.known().map(({ slot, field }) => [slot, field.name]));
  const indicated = schema.identities.map((identity, input) =>
    scaler.indicatorShare(input) > 0 ? tokens.vocabulary.slotOf(identity) : undefined,
  );
  const slots = [...ownTokens.keys(), ...indicated.filter((slot) => slot !== undefined)];
  const attribution = new Attribution(contrast, engine.map, schema.inputCount, slots);
  const explainHeads = (heads: HeadSet | undefined, filter: SoftmaxFilter, scale: number): void => {
    for (const head of heads?.active ?? []) {
      const laneWeights = head.lanes.map((_, i) => scale * filter.weight(head.struct.lane + i));
      head.explain?.(attribution, laneWeights);
    }
  };
  const isCalibrated = calibrator.struct.inUse;
  explainHeads(concept.heads, concept.blended, isCalibrated ? calibrator.temperature : 1);
  if (isCalibrated) explainHeads(calibrator.heads, calibrator.filter, 1);

  const tokenEffect = (slot: number | undefined): number => attribution.tokens.get(slot ?? -1) ?? 0;
  for (const [slot, name] of ownTokens) attribution.addEffect(name, tokenEffect(slot));
  inputEffects(engine, attribution).forEach((effect, input) => {
    const typical = scaler.indicatorShare(input) * tokenEffect(indicated[input]);
    if (effect !== typical) attribution.addEffect(schema.names[schema.columnOf[input]], effect - typical);
  });
  const inputs = Array.from(attribution.effects, ([input, effect]) => ({ input, effect }));
  inputs.sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const baseline = inputs.reduce((rest, { effect }) => rest - effect, logOdds);
  return { against: classes.labels[rival], baseline, inputs };
}

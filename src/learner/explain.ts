import type { Table } from '../kernels/arena.ts';
import type { Explanation } from '../types.ts';
import type { Learner } from './learner.ts';
import type { SparseHead } from './sparse-head.ts';

/** The outputs whose scores make up the log-odds of one class against another, each with its factor. */
type Contrast = [output: number, factor: number][];

function addRow(sum: Float64Array, table: Table, row: number, factor: number): void {
  const values = table.row(row);
  for (let i = 0; i < values.length; i++) sum[i] += factor * values[i];
}

function dot(a: Float32Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** What one unit of each feature of each row adds to the log-odds, through all the heads. */
function rowEffects({ heads, blend }: Learner, contrast: Contrast): Float64Array[] {
  return heads.banks.map((bank, i) => {
    const effects = new Float64Array(heads.map.width);
    for (const [output, factor] of contrast) {
      for (let head = 0; head < bank.heads; head++) {
        const lane = bank.settings.lane + head;
        // A sparse head carries the score that it corrects along with its own.
        const carriers = heads.sparseInUse.filter(({ struct }) => struct.baseLane === lane);
        const weight = carriers.reduce((sum, { struct }) => sum + blend.weight(struct.lane), blend.weight(lane));
        addRow(effects, bank.weights, output * bank.heads + head, factor * weight);
      }
      if (i > 0 || !heads.fast) continue;
      for (const head of [0, 1])
        addRow(
          effects,
          heads.fast.weights,
          2 * output + head,
          factor * heads.fast.struct.nearness * blend.weight(heads.fast.struct.lane + head),
        );
    }
    return effects;
  });
}

function slotEffect({ blend }: Learner, head: SparseHead, slot: number, contrast: Contrast): number {
  const score = contrast.reduce((sum, [output, factor]) => sum + factor * head.weights.get(slot, 1 + output), 0);
  return score * blend.weight(head.struct.lane);
}

/** Loads a typical record into the encoder: every number at its centre, and every indicator at its frequency. */
function readTypical({ encoder: { scaler, inputs } }: Learner): void {
  scaler.clear();
  for (let input = 0; input < inputs.columns; input++) scaler.raw.values[input] = scaler.indicatorShare(input) || NaN;
  scaler.scale();
}

/**
 * Each input's share of the log-odds, against a typical record. A hidden unit's change is divided among its inputs as
 * they moved its sum: the rescale rule of DeepLIFT (Shrikumar, Greenside and Kundaje, 2017).
 */
function inputEffects(learner: Learner, contrast: Contrast): Float64Array {
  const { heads, encoder } = learner;
  const { map } = heads;
  const tables = [encoder.inputs, ...map.rows, ...map.layers.map(({ sums }) => sums)];
  const actual = tables.map((table) => table.row(0).slice());
  readTypical(learner);
  map.apply(map.struct.usualLength, map.struct.lengthGain);
  const [inputs, ...moves] = actual.map((values, i) => values.map((value, at) => value - tables[i].values[at]));
  const [rows, sums] = [moves.slice(0, map.rows.length), moves.slice(map.rows.length)];

  const effects = rowEffects(learner, contrast);
  const slopes = new Float64Array(inputs.length);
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
  const ofLength = effects.reduce((sum, own, row) => sum + own[1] * rows[row][1], 0);
  const squaredDistance = inputs.reduce((sum, move) => sum + move * move, 0);
  return slopes.map((slope, i) => {
    if (inputs[i] === 0) return 0;
    const linear =
      i < map.links
        ? effects.reduce((sum, own) => sum + own[map.linksAt + i], 0)
        : slotEffect(learner, heads.tailHead, i - map.links, contrast);
    return inputs[i] * (slope + linear + (ofLength * inputs[i]) / squaredDistance);
  });
}

/** Explains the prediction that the learner has just made. */
export function explain(learner: Learner): Omit<Explanation, 'prediction'> {
  const { classes, chosen, answer, blend, encoder, heads } = learner;
  const { schema, scaler, tokens } = encoder;
  if (classes.size < 2) return { against: null, baseline: 0, inputs: [] };
  let rival = chosen === 0 ? 1 : 0;
  for (let i = 0; i < classes.size; i++) if (i !== chosen && answer.logit(i) > answer.logit(rival)) rival = i;
  const logOdds = Math.log(learner.probabilities.values[chosen] / learner.probabilities.values[rival]);
  // Doubt about the noise flattens the reported odds, and every effect with them.
  const flattening = logOdds / (answer.logit(chosen) - answer.logit(rival));
  const temperature = (Number.isFinite(flattening) ? flattening : 1) * (answer === blend ? 1 : answer.weight(0));
  const contrast: Contrast =
    classes.size === 2
      ? [[0, 2 * (rival - chosen) * temperature]]
      : [
          [chosen, temperature],
          [rival, -temperature],
        ];

  const byName = new Map<string, number>();
  const add = (name: string, effect: number): void => void byName.set(name, (byName.get(name) ?? 0) + effect);
  for (const [slot, name] of new Map(tokens.known().map(({ slot, field }) => [slot, field.name]))) {
    add(name, slotEffect(learner, heads.tokenHead, slot, contrast));
  }
  inputEffects(learner, contrast).forEach((effect, input) => {
    const share = scaler.indicatorShare(input);
    const slot = share > 0 ? tokens.vocabulary.slotOf(schema.identities[input]) : undefined;
    const typical = slot === undefined ? 0 : share * slotEffect(learner, heads.tokenHead, slot, contrast);
    if (effect !== typical) add(schema.names[schema.columnOf[input]], effect - typical);
  });
  const inputs = Array.from(byName, ([input, effect]) => ({ input, effect }));
  inputs.sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const baseline = inputs.reduce((rest, { effect }) => rest - effect, logOdds);
  return { against: classes.labels[rival], baseline, inputs };
}

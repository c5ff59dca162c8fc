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
  // The sparse heads carry the first slow head's score along with their own.
  const carried = heads.sparseInUse.map(({ struct }) => struct.lane);
  return heads.banks.map((bank, i) => {
    const effects = new Float64Array(heads.map.width);
    for (const [output, factor] of contrast) {
      for (let head = 0; head < bank.heads; head++) {
        const lanes = [bank.settings.lane + head, ...(i === 0 && head === 0 ? carried : [])];
        const weight = lanes.reduce((sum, lane) => sum + blend.weight(lane), 0);
        addRow(effects, bank.weights, output * bank.heads + head, factor * weight);
      }
      if (i > 0 || !heads.fast) continue;
      for (const head of [0, 1])
        addRow(effects, heads.fast.weights, 2 * output + head, factor * blend.weight(heads.fast.struct.lane + head));
    }
    return effects;
  });
}

function slotEffect({ blend }: Learner, head: SparseHead, slot: number, contrast: Contrast): number {
  const score = contrast.reduce((sum, [output, factor]) => sum + factor * head.weights.get(slot, 1 + output), 0);
  return score * blend.weight(head.struct.lane);
}

/**
 * Each input's share of the log-odds, against a record with every input missing. A hidden unit's change is divided
 * among its inputs as they moved its sum: the rescale rule of DeepLIFT (Shrikumar et al., 2017). Shares add up exactly.
 */
function inputEffects(learner: Learner, contrast: Contrast): Float64Array {
  const { heads, encoder } = learner;
  const { map } = heads;
  const inputs = encoder.inputs.row(0).slice();
  const rows = map.rows.map((row) => row.row(0).slice());
  const sums = map.layers.map((layer) => layer.sums.row(0).slice());
  const squaredLength = map.length ** 2;
  encoder.inputs.clear();
  map.apply(map.struct.usualLength, map.struct.lengthGain);

  const effects = rowEffects(learner, contrast);
  const slopes = new Float64Array(inputs.length);
  for (let layer = map.layers.length - 1; layer >= 0; layer--) {
    const { sums: blankSums, inputWeights, layerWeights } = map.layers[layer];
    const [row, at] = [map.rows.indexOf(map.rowOf(layer)), map.columnOf(layer)];
    const throughSums = Float64Array.from(sums[layer], (sum, unit) => {
      const moved = sum - blankSums.get(0, unit);
      return moved === 0
        ? 0
        : (effects[row][at + unit] * (rows[row][at + unit] - map.rows[row].get(0, at + unit))) / moved;
    });
    for (let i = 0; i < inputWeights.rows; i++) if (inputs[i] !== 0) slopes[i] += dot(inputWeights.row(i), throughSums);
    for (let unit = 0; unit < layerWeights.rows; unit++) {
      const before = effects[map.rows.indexOf(map.rowOf(layer - 1))];
      before[map.columnOf(layer - 1) + unit] += dot(layerWeights.row(unit), throughSums);
    }
  }
  const ofLength = effects.reduce((sum, own, row) => sum + own[1] * (rows[row][1] - map.rows[row].get(0, 1)), 0);
  return slopes.map((slope, i) => {
    const linear =
      i < map.links
        ? effects.reduce((sum, own) => sum + own[map.linksAt + i], 0)
        : slotEffect(learner, heads.tailHead, i - map.links, contrast);
    return inputs[i] === 0 ? 0 : inputs[i] * (slope + linear + (ofLength * inputs[i]) / squaredLength);
  });
}

/** Explains the prediction that the learner has just made. */
export function explain(learner: Learner): Omit<Explanation, 'prediction'> {
  const { classes, chosen, answer, blend, encoder, heads } = learner;
  if (classes.size < 2) return { against: null, baseline: 0, inputs: [] };
  let rival = chosen === 0 ? 1 : 0;
  for (let i = 0; i < classes.size; i++) if (i !== chosen && answer.logit(i) > answer.logit(rival)) rival = i;
  const logOdds = answer.logit(chosen) - answer.logit(rival);
  const temperature = answer === blend ? 1 : answer.weight(0);
  const contrast: Contrast =
    classes.size === 2
      ? [[0, 2 * (rival - chosen) * temperature]]
      : [
          [chosen, temperature],
          [rival, -temperature],
        ];

  const byName = new Map<string, number>();
  const add = (name: string, effect: number): void => void byName.set(name, (byName.get(name) ?? 0) + effect);
  for (const [slot, name] of new Map(encoder.tokens.known().map(({ slot, field }) => [slot, field.name]))) {
    for (const head of heads.tokenHeads) add(name, slotEffect(learner, head, slot, contrast));
  }
  inputEffects(learner, contrast).forEach((effect, input) => {
    if (effect !== 0) add(encoder.schema.names[encoder.schema.columnOf[input]], effect);
  });
  const inputs = Array.from(byName, ([input, effect]) => ({ input, effect }));
  inputs.sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const baseline = inputs.reduce((rest, { effect }) => rest - effect, logOdds);
  return { against: classes.labels[rival], baseline, inputs };
}

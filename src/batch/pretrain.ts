import { Arena, padded } from '../kernels/arena.ts';
import { BLOCK_ROWS } from './design.ts';
import type { Network } from './network.ts';
import { addProducts, type Doubles } from './products.ts';

const FISTA_STEPS = 50;
/** The autoencoders' sums are estimated from at most this many rows. */
const MOST_ROWS = 2048;
const SPREAD_ROWS = 128;
/** A unit that reads only rare inputs hardly varies in a sample, and must not be blown up for it. */
const LONGEST_WEIGHTS = 4;

/**
 * Minimises ‖Hϖ − Z‖² + ‖ϖ‖₁ by FISTA (Beck and Teboulle, 2009), given `gram` = HᵀH and `cross` = ZᵀH. Returns ϖᵀ, laid
 * out as `cross` is.
 */
export function sparseDecoder(arena: Arena, gram: Doubles, cross: Doubles, steps: number): Float32Array {
  const units = gram.rows;
  const matrix = arena.floats(units, units);
  const ahead = arena.floats(cross.rows, units);
  const product = arena.table(Float64Array, cross.rows, units);
  const solution = new Float32Array(cross.rows * cross.stride);
  let curvature = Number.MIN_VALUE;
  for (let i = 0; i < units; i++) {
    matrix.row(i).set(gram.row(i));
    curvature = Math.max(curvature, 2 * gram.row(i).reduce((sum, value) => sum + Math.abs(value), 0));
  }
  for (let step = 0, t = 1; step < steps; step++) {
    const next = (1 + Math.sqrt(1 + 4 * t * t)) / 2;
    const momentum = (t - 1) / next;
    t = next;
    product.clear();
    const shape = { rows: cross.rows, columns: units, depth: padded(units) };
    addProducts(arena.kernels, [product, 0, 0], [ahead, 0, 0], [matrix, 0, 0], shape);
    const [point, products, wanted] = [ahead.values, product.values, cross.values];
    for (let i = 0; i < solution.length; i++) {
      const moved = point[i] - (2 * (products[i] - wanted[i])) / curvature;
      const shrunk = Math.sign(moved) * Math.max(0, Math.abs(moved) - 1 / curvature);
      point[i] = shrunk + momentum * (shrunk - solution[i]);
      solution[i] = shrunk;
    }
  }
  return solution;
}

/**
 * Replaces a layer's random weights with those of a sparse autoencoder. The paper makes each bias the mean of its unit's
 * weights. That saturates units on wide data, which `standardise` avoids by giving each unit's sums unit spread.
 */
export function pretrain(
  network: Network,
  index: number,
  read: (position: number) => void,
  count: number,
  standardise: boolean,
): void {
  const scratch = new Arena();
  const rows = Math.min(count, MOST_ROWS);
  const { gram, cross, inputs } = sampleLayer(scratch, network, index, read, rows, count / rows);
  const decoder = sparseDecoder(scratch, gram, cross, FISTA_STEPS);
  const { stride } = cross;
  const sums = standardise ? inputs.map((row) => unitSums(decoder, stride, row)) : [];
  network.editLayer(index, (bias, weights) => {
    for (let unit = 0; unit < bias.length; unit++) {
      const trained = weights.map((_, input) => decoder[input * stride + unit]);
      const centre = mean(sums.map((row) => row[unit]));
      const spread = Math.sqrt(mean(sums.map((row) => (row[unit] - centre) ** 2)));
      const length = Math.sqrt(trained.reduce((sum, weight) => sum + weight * weight, 0));
      // Standardised, a unit that the penalty left without weights stays random.
      if (standardise && length === 0) continue;
      const gain = standardise ? Math.min(1 / spread, LONGEST_WEIGHTS / length) : 1;
      weights.forEach((row, input) => (row[unit] = gain * trained[input]));
      bias[unit] = standardise ? bias[unit] - gain * centre : mean(trained);
    }
  });
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
}

function unitSums(decoder: Float32Array, stride: number, inputs: Float32Array): Float64Array {
  const sums = new Float64Array(stride);
  inputs.forEach((value, input) => {
    for (let unit = 0; value !== 0 && unit < stride; unit++) sums[unit] += value * decoder[input * stride + unit];
  });
  return sums;
}

/** Sums over `rows` rows, times `factor`, of a layer's random units H and its inputs Z; and some rows of Z. */
function sampleLayer(
  scratch: Arena,
  network: Network,
  index: number,
  read: (position: number) => void,
  rows: number,
  factor: number,
): { gram: Doubles; cross: Doubles; inputs: Float32Array[] } {
  const { map, encoder } = network;
  const { bias, inputWeights, layerWeights } = map.layers[index];
  const units = bias.columns;
  const inputs = inputWeights.rows + layerWeights.rows;
  const block = scratch.floats(BLOCK_ROWS, units + inputs);
  const transposed = scratch.floats(block.stride, BLOCK_ROWS);
  const gram = scratch.table(Float64Array, units, units);
  const cross = scratch.table(Float64Array, inputs, units);
  const unitsOf = (layer: number): Float32Array =>
    map.rowOf(layer).values.subarray(map.columnOf(layer), map.columnOf(layer) + units);
  for (let from = 0; from < rows; from += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, rows - from);
    for (let i = 0; i < count; i++) {
      read(from + i);
      network.apply();
      const row = block.row(i);
      row.set(unitsOf(index));
      row.set(encoder.inputs.values.subarray(0, inputWeights.rows), units);
      if (layerWeights.rows > 0) row.set(unitsOf(index - 1), units + inputWeights.rows);
    }
    scratch.kernels.transposeRows(transposed.handle, block.handle, 0, count);
    const shape = { columns: units, depth: padded(count), factor };
    addProducts(scratch.kernels, [gram, 0, 0], [transposed, 0, 0], [transposed, 0, 0], { ...shape, rows: units });
    addProducts(scratch.kernels, [cross, 0, 0], [transposed, units, 0], [transposed, 0, 0], { ...shape, rows: inputs });
  }
  const kept = Array.from({ length: Math.min(rows, SPREAD_ROWS) }, (_, row) => block.row(row).slice(units));
  return { gram, cross, inputs: kept };
}

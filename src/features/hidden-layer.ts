import type { Arena, Table } from '../kernels/arena.ts';
import { LayerStruct, SIMD_WIDTH } from '../kernels/binary.ts';
import { slicewise, stepwise } from '../kernels/steps.ts';
import { mix, normal, seededRandom } from '../random.ts';
import { loadRow, loadTable } from '../snapshot/checks.ts';
import type { LayerWeights } from '../snapshot/feature-schemas.ts';
import { ACTIVATIONS, type Activation } from './activations.ts';
import type { Schema } from './schema.ts';
import { BLOCK_UNITS, LINKS_PER_ROUND, Wiring } from './wiring.ts';

const BIAS_RANGE = 0.8;
const DENSE_GAIN = 1.2;
const INPUTS_A_STEP = 16;

export interface LayerShape {
  seed: number;
  units: number;
  activation: Activation;
  readsInputs: boolean;
  readsLayer: boolean;
}

/** The layer writes `row` from column `to`, and finds the layer before in `previous` from column `from`. */
export interface LayerPlace {
  row: Table;
  to: number;
  previous: Table;
  from: number;
}

/** A random weight of about unit size, never so near zero as to waste a link. */
function drawWeight(random: () => number): number {
  const draw = 2 * random() - 1;
  return Math.sign(draw) * 0.4 + 1.1 * draw;
}

/**
 * Fixed random units. Their weights follow from the seed and the inputs' names, so snapshots leave them out, unless
 * they were loaded from a model that trained them.
 */
export class HiddenLayer {
  readonly struct: LayerStruct;
  /** The units' values before the activation. */
  readonly sums: Table;
  readonly bias: Table;
  /** A row for each input, and a row for each unit of the layer before. */
  readonly inputWeights: Table;
  readonly layerWeights: Table;
  readonly #shape: LayerShape;
  readonly #wiring: Wiring;
  readonly #bands;
  #loaded = false;

  constructor(arena: Arena, shape: LayerShape, place: LayerPlace) {
    const { units } = shape;
    this.#shape = shape;
    this.#wiring = new Wiring(shape.seed, units);
    this.sums = arena.floats(1, units);
    this.bias = arena.floats(1, units);
    this.inputWeights = arena.floats(0, units);
    this.layerWeights = arena.floats(shape.readsLayer ? units : 0, units);
    this.#bands = {
      bandWeights: arena.floats(0, SIMD_WIDTH),
      bandStarts: arena.table(Int32Array, 1, 0),
      ring: arena.floats(1, 0),
    };
    const activation = ACTIVATIONS.indexOf(shape.activation);
    this.struct = arena.struct(LayerStruct, {
      sums: this.sums,
      activation,
      bias: this.bias,
      inputWeights: this.inputWeights,
      layerWeights: this.layerWeights,
      ...this.#bands,
      ...place,
    });

    const random = seededRandom(shape.seed);
    for (let unit = 0; unit < units; unit++) this.bias.set(0, unit, BIAS_RANGE * (2 * random() - 1));
    const gain = Math.sqrt((shape.readsInputs ? 0.5 : 2) / units);
    for (let from = 0; from < this.layerWeights.rows; from++) {
      for (let unit = 0; unit < units; unit++) this.layerWeights.set(from, unit, gain * normal(random));
    }
  }

  /** Draws the weights of the inputs that the schema has gained. */
  drawNewInputs(schema: Schema): void {
    if (!this.#shape.readsInputs) return;
    const wiring = this.#wiring;
    const known = this.inputWeights.rows;
    wiring.linkNewColumns(schema);
    this.inputWeights.reshape(schema.inputCount, this.#shape.units);
    slicewise(schema.inputCount - known, INPUTS_A_STEP, (from, to) => {
      for (let input = known + from; input < known + to; input++) {
        const { among, units } = wiring.links[schema.columnOf[input]];
        const random = seededRandom(schema.identities[input] ^ mix(this.#shape.seed));
        const weights = this.inputWeights.row(input);
        for (const unit of units) weights[unit] = drawWeight(random) / Math.sqrt(wiring.fanIn(unit, among));
        const gain = DENSE_GAIN / Math.sqrt(among);
        for (let unit = wiring.sparseUnits; unit < weights.length; unit++) weights[unit] = gain * drawWeight(random);
      }
    });
    if (known === 0 && schema.firstNumbers > 0) stepwise(() => this.#band(schema.firstNumbers));
  }

  save(): LayerWeights | null {
    if (!this.#loaded) return null;
    const { bias, inputWeights, layerWeights } = this;
    return { bias: bias.row(0).slice(), inputWeights: inputWeights.save(), layerWeights: layerWeights.save() };
  }

  load(weights: LayerWeights | null): void {
    if (!weights) return;
    loadRow(this.bias, 0, weights.bias);
    loadTable(this.inputWeights, weights.inputWeights);
    loadTable(this.layerWeights, weights.layerWeights);
    this.markEdited();
  }

  /** Says that the weights are no longer those that the seed draws. */
  markEdited(): void {
    this.#loaded = true;
    this.struct.banded = 0;
  }

  /** Copies the first numbers' sparse weights into the form in which the kernel reads them four at a time. */
  #band(numbers: number): void {
    const { runs, sparseUnits } = this.#wiring;
    const { bandWeights, bandStarts, ring } = this.#bands;
    bandWeights.reshape(runs.length, SIMD_WIDTH);
    bandStarts.reshape(1, runs.length);
    ring.reshape(1, numbers + SIMD_WIDTH);
    runs.forEach(({ unit, start }, link) => {
      if (start < 0) return;
      bandStarts.set(0, link, Float32Array.BYTES_PER_ELEMENT * start);
      for (let i = 0; i < SIMD_WIDTH; i++)
        bandWeights.set(link, i, this.inputWeights.get((start + i) % numbers, unit + i));
    });
    const reach = runs.length / (LINKS_PER_ROUND * (sparseUnits / BLOCK_UNITS));
    Object.assign(this.struct, { banded: numbers, sparseUnits, reach });
  }
}

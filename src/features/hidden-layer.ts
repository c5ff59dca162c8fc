import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { mix, normal, seededRandom } from '../random.ts';
import { TUNE } from '../tune.ts';
import { ACTIVATIONS, type Activation } from './activations.ts';
import type { Schema } from './schema.ts';

export interface LayerShape {
  seed: number;
  units: number;
  activation: Activation;
  readsInputs: boolean;
  readsLayer: boolean;
}

/** A random weight of about unit size, never so near zero as to waste a link. */
function drawWeight(random: () => number): number {
  const draw = 2 * random() - 1;
  return Math.sign(draw) * TUNE.wMin + (1.5 - TUNE.wMin) * draw;
}

/**
 * Fixed random units. Three in four read one to three columns, and the rest read them all. Weights follow from the
 * seed and the inputs' names, so snapshots leave them out. A new column only adds links: what was learned stays valid.
 */
export class HiddenLayer {
  /** The units' values before the activation. */
  readonly sums: Table;
  readonly bias: Table;
  /** A row for each input, and a row for each unit of the layer before. */
  readonly inputWeights: Table;
  readonly layerWeights: Table;
  readonly #shape: LayerShape;
  readonly #kind: number;
  readonly #kernels: Kernels;
  /** For each column, the number of columns when it came, and the sparse units that read it. */
  readonly #links: { among: number; units: number[] }[] = [];
  #cohorts = 0;

  constructor(arena: Arena, shape: LayerShape) {
    const { units } = shape;
    this.#shape = shape;
    this.#kind = ACTIVATIONS.indexOf(shape.activation);
    this.#kernels = arena.kernels;
    this.sums = arena.floats(1, units);
    this.bias = arena.floats(1, units);
    this.inputWeights = arena.floats(0, units);
    this.layerWeights = arena.floats(shape.readsLayer ? units : 0, units);
    const random = seededRandom(shape.seed);
    for (let unit = 0; unit < units; unit++) this.bias.set(0, unit, TUNE.bias * (2 * random() - 1));
    const gain = Math.sqrt((shape.readsInputs ? 0.5 : 2) / units);
    for (let from = 0; from < this.layerWeights.rows; from++) {
      for (let unit = 0; unit < units; unit++) this.layerWeights.set(from, unit, gain * normal(random));
    }
  }

  /** Draws the weights of the inputs that the schema has gained. */
  follow(schema: Schema): void {
    if (!this.#shape.readsInputs) return;
    while (this.#cohorts < schema.cohorts.length) this.#link(schema.cohorts[this.#cohorts++]);
    const known = this.inputWeights.rows;
    this.inputWeights.reshape(schema.inputCount, this.#shape.units);
    for (let input = known; input < schema.inputCount; input++) {
      const { among, units } = this.#links[schema.columnOf[input]];
      const random = seededRandom(schema.identities[input] ^ mix(this.#shape.seed));
      const weights = this.inputWeights.row(input);
      for (const unit of units) weights[unit] = drawWeight(random) / Math.sqrt(this.#fanIn(unit, among));
      for (let unit = this.#sparseUnits(); unit < weights.length; unit++) {
        weights[unit] = (TUNE.dense * drawWeight(random)) / Math.sqrt(among);
      }
    }
  }

  /** Writes the units into `row` from column `to`. The layer before is in `previous`, from column `from`. */
  apply(row: Table, to: number, inputs: Table, previous: Table, from: number): void {
    const kernels = this.#kernels;
    kernels.project(this.sums.handle, this.bias.handle, inputs.handle, this.inputWeights.handle);
    if (this.#shape.readsLayer) kernels.projectUnits(this.sums.handle, previous.handle, from, this.layerWeights.handle);
    kernels.activateUnits(row.handle, to, this.sums.handle, this.#kind);
  }

  #sparseUnits(): number {
    return Math.floor(this.#shape.units * TUNE.sparseShare);
  }

  /** Among hundreds of columns, such as pixels, a unit that reads two says too little. */
  #fanIn(unit: number, columns: number): number {
    return Math.min(columns, (1 + (unit % 3)) * Math.max(1, Math.round(columns / TUNE.fanEvery)));
  }

  /** Deals all columns out to the sparse units afresh, and keeps the links of the new ones. */
  #link(columns: number): void {
    const known = this.#links.length;
    while (this.#links.length < columns) this.#links.push({ among: columns, units: [] });
    const random = seededRandom(this.#shape.seed + mix(columns));
    const sparseUnits = this.#sparseUnits();
    if (known > 0) {
      for (let column = known; column < columns; column++) {
        for (let unit = 0; unit < sparseUnits; unit++) {
          if (random() * columns < this.#fanIn(unit, columns)) this.#links[column].units.push(unit);
        }
      }
      return;
    }
    const deck = Array.from({ length: columns }, (_, column) => column);
    for (let unit = 0; unit < sparseUnits; unit++) {
      for (let i = 0; i < this.#fanIn(unit, columns); i++) {
        // Units take their first column in turn, so that none is left out by chance.
        const pick = i === 0 ? deck.indexOf(Math.floor(unit / 3) % columns) : i + Math.floor(random() * (columns - i));
        [deck[i], deck[pick]] = [deck[pick], deck[i]];
        this.#links[deck[i]].units.push(unit);
      }
    }
  }
}

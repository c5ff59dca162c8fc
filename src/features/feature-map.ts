import { type Arena, type Kernels, padded, type Table } from '../kernels/arena.ts';
import { Lead, MappingStruct, SIMD_WIDTH } from '../kernels/binary.ts';
import { stepwise } from '../kernels/steps.ts';
import { chain, fieldsOf, setFields } from '../kernels/struct.ts';
import { indices } from '../kernels/table.ts';
import { mix } from '../random.ts';
import { check } from '../snapshot/checks.ts';
import type { MapModel } from '../snapshot/feature-schemas.ts';
import type { Activation } from './activations.ts';
import type { Encoder } from './encoder.ts';
import { HiddenLayer } from './hidden-layer.ts';

export interface MapShape {
  seed: number;
  hidden: number;
  activation: Activation;
  layers: number;
  /** `stacked` puts every layer in one row (dRVFL); `ensemble` gives each layer a row of its own (edRVFL). */
  depth: 'stacked' | 'ensemble';
}

/** A row starts with the constant 1, the inputs' length and two zeros. */
export const LEAD = SIMD_WIDTH;
export const LENGTH_GAIN = 4;
/** The preconditioner is quadratic in a row's width, so only this many inputs get a direct link in it. */
export const MAX_LINKS = 128;

/** The fixed random map from an encoder's inputs to rows `[1, length, 0, 0, hidden units, direct links]`. */
export class FeatureMap {
  readonly rows: readonly Table[];
  readonly layers: readonly HiddenLayer[];
  /** The column of a row at which the direct links start. */
  readonly linksAt: number;
  readonly struct: MappingStruct;
  /** The columns of a row that hold a feature, and not padding. New inputs add to its end. */
  featureColumns: readonly number[];
  readonly #encoder: Encoder;
  readonly #kernels: Kernels;
  readonly #layerStride: number;
  #inputs = 0;

  constructor(arena: Arena, encoder: Encoder, { seed, hidden, activation, layers, depth }: MapShape) {
    const stacked = depth === 'stacked';
    this.#encoder = encoder;
    this.#kernels = arena.kernels;
    this.#layerStride = stacked ? padded(hidden) : 0;
    this.linksAt = LEAD + padded(hidden) * (stacked ? layers : 1);
    this.rows = Array.from({ length: stacked ? 1 : layers }, () => arena.floats(1, this.linksAt));
    this.layers = Array.from({ length: layers }, (_, layer) => {
      const shape = { units: hidden, activation, readsInputs: layer === 0 || !stacked, readsLayer: layer > 0 };
      const before = Math.max(0, layer - 1);
      const place = {
        row: this.rowOf(layer),
        to: this.columnOf(layer),
        previous: this.rowOf(before),
        from: this.columnOf(before),
      };
      return new HiddenLayer(arena, { seed: mix(seed) + layer, ...shape }, place);
    });
    const first = chain(this.layers.map(({ struct }) => struct));
    this.struct = arena.struct(MappingStruct, { first, inputs: encoder.inputs, linksAt: this.linksAt });
    const units = indices(stacked ? layers : 1).flatMap((layer) => indices(hidden, this.columnOf(layer)));
    this.featureColumns = [...Object.values(Lead), ...units];
  }

  /** The length of the inputs last mapped. */
  get length(): number {
    return this.struct.length;
  }

  get width(): number {
    return this.rows[0].columns;
  }

  /** How many inputs have a direct link in the row. */
  get links(): number {
    return this.width - this.linksAt;
  }

  rowOf(layer: number): Table {
    return this.rows[this.#layerStride > 0 ? 0 : layer];
  }

  columnOf(layer: number): number {
    return LEAD + layer * this.#layerStride;
  }

  /** Makes room for the inputs that the encoder has gained, and says whether there were any. */
  addNewInputs(): boolean {
    const { schema } = this.#encoder;
    if (schema.inputCount === this.#inputs) return false;
    this.#inputs = schema.inputCount;
    for (const layer of this.layers) layer.drawNewInputs(schema);
    for (const row of this.rows) row.reshape(1, this.linksAt + Math.min(padded(this.#inputs), MAX_LINKS));
    const beforeLinks = this.featureColumns.filter((column) => column < this.linksAt);
    this.featureColumns = [...beforeLinks, ...indices(Math.min(this.#inputs, MAX_LINKS), this.linksAt)];
    return true;
  }

  /** Maps the inputs last read. The length feature is `gain` times the excess over the usual length. */
  apply(usualLength: number, gain: number): void {
    this.struct.usualLength = usualLength;
    this.struct.lengthGain = gain;
    this.#kernels.mapInputs(this.struct.handle);
  }

  save(): MapModel {
    const layers = this.layers.map((layer) => layer.save());
    return { version: 1, ...fieldsOf(this.struct, 'usualLength', 'lengthGain'), layers };
  }

  /** The encoder must have been loaded. */
  load({ usualLength, lengthGain, layers }: MapModel): void {
    check(layers.length === this.layers.length, `it has ${layers.length} layers and should have ${this.layers.length}`);
    this.addNewInputs();
    stepwise(...layers.map((weights, i) => () => this.layers[i].load(weights)));
    setFields(this.struct, { usualLength, lengthGain });
  }
}

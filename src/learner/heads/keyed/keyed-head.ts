import * as v from 'valibot';
import type { Table } from '../../../kernels/arena.ts';
import {
  FoundRow,
  KEYS_A_ROW,
  KeyedLane,
  type KeyedStruct,
  KeyedTuningStruct,
  Pull,
  SIMD_WIDTH,
} from '../../../kernels/binary.ts';
import { countOf } from '../../../kernels/enums.ts';
import { link, setFields } from '../../../kernels/struct.ts';
import { check, loadRow } from '../../../snapshot/checks.ts';
import { amount, floats } from '../../../snapshot/values.ts';
import type { Attribution } from '../../attribution.ts';
import type { Lane } from '../../softmax-filter.ts';
import type { Tuning } from '../../tuning.ts';
import { type HeadContext, lanePrior } from '../head.ts';
import type { LeavingClass } from '../outputs.ts';
import { KeyStore, KeysTrainer, StoredKeys } from './key-store.ts';

export const KeyedModel = v.strictObject({
  asleep: v.boolean(),
  keys: StoredKeys,
  classMasses: floats,
  totalMass: amount,
});
export type KeyedModel = v.InferOutput<typeof KeyedModel>;

export const KeyedTrainer = v.strictObject({ version: v.literal(1), keys: KeysTrainer });
export type KeyedTrainer = v.InferOutput<typeof KeyedTrainer>;

/** What the heads on hashed keys share: their table, and two lanes, for weights on the log loss and for counts. */
export abstract class KeyedHead<Struct extends KeyedStruct> {
  readonly name: string;
  readonly lanes: readonly Lane[];
  readonly struct: Struct;
  readonly rests = true;
  protected readonly context: HeadContext;
  protected readonly store: KeyStore;
  readonly #tables: Record<'mass' | 'sums' | 'logits' | 'pulls' | 'found' | 'met' | 'wanted', Table>;

  constructor(context: HeadContext, name: string, struct: Struct, own: Tuning['text']) {
    const { arena, tuning } = context;
    const { weightsMean, countsMean, ...constants } = own;
    this.name = name;
    this.lanes = [
      { name, prior: lanePrior(tuning, weightsMean), isLogit: true },
      { name: `${name}Counts`, prior: lanePrior(tuning, countsMean) },
    ];
    this.struct = struct;
    this.context = context;
    this.store = new KeyStore(arena);
    this.#tables = {
      mass: arena.floats(1, 0),
      sums: arena.floats(0, SIMD_WIDTH),
      logits: arena.floats(1, 0),
      pulls: arena.floats(countOf(Pull), 0),
      found: arena.floats(countOf(FoundRow), 0),
      met: arena.floats(1, 0),
      wanted: arena.floats(1, 0),
    };
    const shared = { tuning: arena.constants(KeyedTuningStruct, constants), table: this.store.struct, ...this.#tables };
    link<KeyedStruct, keyof typeof shared>(struct, shared);
  }

  abstract get inUse(): boolean;

  /** It has a logit for each class, even where two share one output. */
  resize(): void {
    const { mass, sums, logits, pulls, wanted } = this.#tables;
    const classes = Math.max(2, this.context.classes.size);
    for (const table of [mass, logits, pulls, wanted]) table.reshape(table.rows, classes);
    sums.reshape(classes, SIMD_WIDTH);
    if (this.inUse) this.makeRoom();
  }

  dropClass({ index }: LeavingClass): void {
    const { mass } = this.#tables;
    this.struct.totalMass = Math.max(0, this.struct.totalMass - mass.get(0, index));
    mass.dropColumn(index);
    this.store.dropClass(index);
  }

  /** What it has learned was of no use, and would only weigh on snapshots. */
  onRest(): void {
    if (this.struct.asleep) this.onDrift();
  }

  onDrift(): void {
    this.store.clear();
    this.#tables.mass.clear();
    this.struct.totalMass = 0;
  }

  /** From 0 where one class is everything, to 1 where none is most: about how much a label tells. */
  protected get mixture(): number {
    const total = this.struct.totalMass + 1e-9;
    const sameness = this.#tables.mass.row(0).reduce((sum, mass) => sum + (mass / total) ** 2, 0);
    return Math.min(1, 2 * (1 - sameness));
  }

  /** What one of the keys last scored adds to the log-odds that are being explained. */
  protected keyEffect(attribution: Attribution, laneWeights: readonly number[], key: number): number {
    const { arena, classes } = this.context;
    const [forWeights, forCounts] = [laneWeights[KeyedLane.Weights], laneWeights[KeyedLane.Counts]];
    const scoreOf = (index: number): number =>
      arena.kernels.scoreOfKey(this.struct.handle, key, index, forWeights, forCounts);
    return attribution.contrast(classes.size === 2 ? () => (scoreOf(0) - scoreOf(1)) / 2 : scoreOf);
  }

  protected saveKeys(): KeyedModel {
    const { asleep, totalMass } = this.struct;
    return { asleep, keys: this.store.saveModel(), classMasses: this.#tables.mass.row(0).slice(), totalMass };
  }

  protected loadKeys({ asleep, keys, classMasses, totalMass }: KeyedModel): void {
    check(
      classMasses.every((mass) => mass >= 0),
      'a class has a negative mass',
    );
    loadRow(this.#tables.mass, 0, classMasses);
    if (keys.hashes.length > 0) this.store.loadModel(keys, classMasses.length);
    if (this.inUse) this.makeRoom();
    setFields<KeyedStruct, 'asleep' | 'totalMass'>(this.struct, { asleep, totalMass });
  }

  /** For all that one row may add or read. */
  protected makeRoom(): void {
    const { found, met, sums } = this.#tables;
    this.store.makeRoom();
    found.reshape(found.rows, KEYS_A_ROW);
    met.reshape(1, 2 * (Math.min(this.store.entryRoom, KEYS_A_ROW * sums.rows) + 1));
  }
}

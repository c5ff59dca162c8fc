import * as v from 'valibot';
import type { Table } from '../../../kernels/arena.ts';
import { LeafField, Pull, TreesStruct, TreesTuningStruct } from '../../../kernels/binary.ts';
import { countOf } from '../../../kernels/enums.ts';
import { fieldsOf, setFields } from '../../../kernels/struct.ts';
import { indices } from '../../../kernels/table.ts';
import { mix } from '../../../random.ts';
import { check, loadRow, loadTable } from '../../../snapshot/checks.ts';
import { amount, count, floatMatrix, floats, real } from '../../../snapshot/values.ts';
import type { Attribution } from '../../attribution.ts';
import type { Lane } from '../../softmax-filter.ts';
import type { BatchedHeads } from '../batched-heads.ts';
import { type Head, type HeadContext, lanePrior } from '../head.ts';
import type { LeavingClass } from '../outputs.ts';
import { dropFromLeaves, Forest, resizeLeaves, StoredForest } from './forest.ts';
import { Grower } from './grower.ts';
import { RowWindow, StoredWindow } from './window.ts';

const Model = v.strictObject({ asleep: v.boolean(), forest: StoredForest, bias: floatMatrix });
type Model = v.InferOutput<typeof Model>;

const Trainer = v.strictObject({
  version: v.literal(1),
  window: StoredWindow,
  leafVariances: floats,
  biasVariance: amount,
  doubts: floats,
  usualPull: amount,
  slope: real,
  curvature: amount,
  rows: count,
  due: count,
  /** Of the round that is under way. */
  pieces: count,
});
type Trainer = v.InferOutput<typeof Trainer>;

/** Units grown from the stream's residuals: small trees whose tests are fixed once made, and whose leaves go on learning. */
export class TreeHead implements Head<Model, Trainer> {
  readonly name = 'trees';
  readonly lanes: readonly Lane[];
  readonly struct: TreesStruct;
  readonly schemas = { model: Model, trainer: Trainer };
  readonly rests = true;
  readonly #context: HeadContext;
  readonly #base: BatchedHeads;
  readonly #forest: Forest;
  readonly #window: RowWindow;
  readonly #grower: Grower;
  readonly #tables: Record<'bias' | 'doubts' | 'logits' | 'pull', Table>;

  constructor(context: HeadContext, base: BatchedHeads) {
    const { arena, encoder, tuning } = context;
    const { mean, biasVariance: _, ...constants } = tuning.trees;
    const [forest, window] = [new Forest(arena, tuning.rounds.mostTrees), new RowWindow(arena, tuning)];
    const [bias, doubts] = [arena.floats(1, countOf(LeafField)), arena.floats(1, 0)];
    this.lanes = [{ name: this.name, prior: lanePrior(tuning, mean), isLogit: true }];
    this.#context = context;
    this.#base = base;
    this.#forest = forest;
    this.#window = window;
    this.#grower = new Grower(context, { window, forest, bias, doubts });
    this.#tables = { bias, doubts, logits: arena.floats(1, 0), pull: arena.floats(countOf(Pull), 0) };
    this.struct = arena.struct(TreesStruct, {
      tuning: arena.constants(TreesTuningStruct, constants),
      codes: encoder.codes.struct,
      forest: forest.struct,
      window: window.struct,
      ...this.#tables,
    });
    arena.kernels.bindTrees(this.struct.handle);
    this.onDrift();
  }

  get inUse(): boolean {
    const { options, encoder } = this.#context;
    return options.grow && encoder.codes.columns > 0;
  }

  resize(outputs: number): void {
    const { encoder, classes } = this.#context;
    const { bias, doubts, logits, pull } = this.#tables;
    const { columns } = encoder.codes;
    const window = this.#window;
    if (outputs !== pull.columns || columns !== window.codes.columns) {
      this.#grower.abandon();
      this.#unsettle();
    }
    doubts.reshape(1, classes.size);
    this.#forest.resize(outputs);
    resizeLeaves(bias, 1, outputs);
    logits.reshape(1, bias.columns);
    pull.reshape(pull.rows, outputs);
    if (this.inUse) window.resize(columns, outputs);
  }

  dropClass(leaving: LeavingClass): void {
    const { bias, doubts } = this.#tables;
    this.#grower.abandon();
    for (const leaves of [this.#forest.leaves, bias]) dropFromLeaves(leaves, leaving);
    doubts.dropColumn(leaving.index);
    this.#window.dropClass(leaving.index);
  }

  handleEvent(): void {
    const { struct } = this;
    const { slopeMemory } = this.#context.tuning.rounds;
    this.#window.makeRoom();
    if (struct.rows < struct.due || this.#base.hasJustStepped) return;
    if (!this.#grower.advance(this.#seed, this.#shortfall)) return;
    struct.slope *= slopeMemory;
    struct.curvature *= slopeMemory;
    struct.due = struct.rows + this.#wait;
  }

  onAlarm(): void {
    this.#unsettle();
  }

  onDrift(): void {
    const { tuning } = this.#context;
    for (const part of [this.#forest, this.#window, this.#tables.bias]) part.clear();
    this.#grower.abandon();
    this.#biasVariance = tuning.trees.biasVariance;
    setFields(this.struct, { slope: 0, curvature: 0, rows: 0, due: tuning.rounds.firstRows });
  }

  explain(attribution: Attribution, [weight]: readonly number[]): void {
    const { codes, schema } = this.#context.encoder;
    const scale = this.#forest.outputs === 1 ? weight / 2 : weight;
    const effects = this.#forest.attribute(codes.row, attribution.terms);
    effects.forEach((effect, column) => attribution.addEffect(schema.names[column], scale * effect));
  }

  saveModel(): Model {
    const bias = this.#tables.bias.save({ columns: indices(this.#forest.outputs) });
    return { asleep: this.struct.asleep, forest: this.#forest.save(), bias };
  }

  loadModel({ asleep, forest, bias }: Model): void {
    this.struct.asleep = asleep;
    this.#forest.load(forest, this.#context.encoder.codes.columns);
    loadTable(this.#tables.bias, bias, { columns: indices(this.#forest.outputs) });
  }

  saveTrainer(): Trainer {
    return {
      version: 1,
      window: this.#window.save(),
      leafVariances: this.#forest.saveField(LeafField.Variance),
      biasVariance: this.#biasVariance,
      doubts: this.#tables.doubts.row(0).slice(),
      ...fieldsOf(this.struct, 'usualPull', 'slope', 'curvature', 'rows', 'due'),
      pieces: this.#grower.pieces,
    };
  }

  loadTrainer(trainer: Trainer): void {
    const { version: _version, window, leafVariances, biasVariance, doubts, pieces, ...counts } = trainer;
    this.#window.load(window, this.#context.classes.size);
    for (let tree = 0; tree < this.#forest.size; tree++) this.#window.route(this.#forest, tree, tree);
    this.#forest.loadField(LeafField.Variance, leafVariances);
    this.#biasVariance = biasVariance;
    loadRow(this.#tables.doubts, 0, doubts);
    setFields(this.struct, counts);
    for (let piece = 0; piece < pieces; piece++) {
      check(
        counts.rows >= counts.due && !this.#grower.advance(this.#seed, this.#shortfall),
        'its round has too many pieces',
      );
    }
    this.#forgetIgnored();
  }

  /** Brings the next rounds nearer, since there is something new to learn. */
  #unsettle(): void {
    const { struct } = this;
    const { unsettledRows } = this.#context.tuning.rounds;
    if (struct.rows <= unsettledRows || this.#grower.pieces > 0) return;
    const left = struct.due - struct.rows;
    struct.rows = unsettledRows;
    struct.due = unsettledRows + Math.min(left, this.#wait);
  }

  /** An input that has come to be ignored is a gap from now on, so the trees are grown again as if it always was. */
  #forgetIgnored(): void {
    const { encoder, tuning } = this.#context;
    const ignored = indices(encoder.codes.columns).filter((column) => encoder.isIgnored(column));
    if (!this.#window.blank(ignored)) return;
    this.#grower.abandon();
    this.#forest.clear();
    this.#biasVariance = tuning.trees.biasVariance;
    const rows = Math.min(this.struct.rows, tuning.rounds.regrowingRows);
    setFields(this.struct, { slope: 0, curvature: 0, rows, due: Math.max(rows, tuning.rounds.firstRows) });
  }

  /** The rows from one round to the next. */
  get #wait(): number {
    const { rows } = this.struct;
    const { spacing, leastWaitShare, mostWaitShare, longestWait } = this.#context.tuning.rounds;
    const share = Math.max(Math.min(spacing / Math.sqrt(rows), mostWaitShare), leastWaitShare);
    return Math.ceil(Math.min(share * rows, longestWait));
  }

  /** By about what share larger logits would have predicted the recent rows better. Negative where the trees overfit. */
  get #shortfall(): number {
    return this.struct.slope / (this.struct.curvature + this.#context.tuning.rounds.priorCurvature);
  }

  get #seed(): number {
    return mix(mix(this.#context.options.seed) ^ this.struct.rows);
  }

  get #biasVariance(): number {
    return this.#tables.bias.get(0, this.#forest.outputs + LeafField.Variance);
  }

  set #biasVariance(variance: number) {
    this.#tables.bias.set(0, this.#forest.outputs + LeafField.Variance, variance);
  }
}

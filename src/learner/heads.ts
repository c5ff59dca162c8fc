import type { Encoder } from '../features/encoder.ts';
import { FeatureMap } from '../features/feature-map.ts';
import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState, statefulList } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';
import type { BatchedHeads } from './batched-heads.ts';
import type { Example } from './example.ts';
import { FastHeads } from './fast-heads.ts';
import { FAST_LANE, SLOW_LANE, TAIL_LANE, TOKEN_LANE } from './lanes.ts';
import { LOSSES } from './losses.ts';
import type { ResolvedOptions } from './options.ts';
import { PlainHead } from './plain-head.ts';
import { SlowHeads, STEADY } from './slow-heads.ts';
import { SparseHead } from './sparse-head.ts';

/** All of a model's heads, on one feature map. They fill a table with a row for each class and a lane for each head. */
export class Heads implements Stateful<SavedState> {
  readonly scores: Table;
  readonly map: FeatureMap;
  /** A bank for each row of the map. */
  readonly banks: readonly BatchedHeads[];
  readonly fast: FastHeads | undefined;
  readonly tokenHeads: readonly SparseHead[];
  readonly tailHead: SparseHead;
  readonly #encoder: Encoder;
  readonly #kernels: Kernels;
  readonly #lengthGain: number;
  readonly #state;

  constructor(arena: Arena, encoder: Encoder, options: ResolvedOptions) {
    const { a, epsilon, oneSided, batchSize, momentum } = options;
    const plain = options.heads === 'plain';
    const loss = { kind: LOSSES.indexOf(options.loss), a, epsilon, oneSided };
    const settings = { loss, ridge: 2 / (options.C * options.lambda * a * a), batchSize, momentum };
    const map = new FeatureMap(arena, encoder, options);
    const scores = arena.floats(0, SLOW_LANE + 4 * map.rows.length);
    const baseLane = SLOW_LANE + STEADY;
    this.#encoder = encoder;
    this.#kernels = arena.kernels;
    this.#lengthGain = plain ? 0 : TUNE.lengthGain;
    this.map = map;
    this.scores = scores;
    this.banks = map.rows.map((row, i) => {
      const wiring = { row, scores, lane: SLOW_LANE + 4 * i };
      return plain ? new PlainHead(arena, wiring, settings) : new SlowHeads(arena, wiring, settings, map.linksAt);
    });
    this.fast = plain ? undefined : new FastHeads(arena, { row: map.rows[0], scores, lane: FAST_LANE }, baseLane, loss);
    this.tokenHeads = [TUNE.tokenRidge0, TUNE.tokenRidge1].map((ridge, i) => {
      const wiring = { source: encoder.tokens.slots, from: 0, scores, lane: TOKEN_LANE + i, baseLane };
      return new SparseHead(arena, wiring, loss, ridge);
    });
    const tail = { source: encoder.inputs, from: TUNE.links, scores, lane: TAIL_LANE, baseLane };
    this.tailHead = new SparseHead(arena, tail, loss, TUNE.tailRidge);
    this.#state = {
      classes: 0,
      rows: 0,
      usualLength: 0,
      banks: statefulList(this.banks),
      fast: statefulList(this.fast ? [this.fast] : []),
      sparse: statefulList([...this.tokenHeads, this.tailHead]),
    };
  }

  get hasTokens(): boolean {
    return this.tokenHeads[0].weights.rows > 0;
  }

  get hasTail(): boolean {
    return this.tailHead.weights.rows > 0;
  }

  setClasses(classes: number): void {
    this.#state.classes = classes;
    this.#resize();
  }

  /** Scores the record that the encoder last read. */
  score(): void {
    this.map.apply(this.#state.usualLength, this.#lengthGain);
    for (const bank of this.banks) bank.score();
    this.fast?.score();
    if (this.hasTokens) for (const head of this.tokenHeads) head.score(this.#encoder.tokens.count);
    if (this.hasTail) this.tailHead.score(this.tailHead.weights.rows);
  }

  /** A bit for each slow head that missed the label. */
  mistakes(label: number): number {
    return this.#kernels.mistakes(this.scores.handle, SLOW_LANE, this.#state.classes, label);
  }

  /** Learns the record just scored, and makes room for whatever was new in it. */
  learn(example: Example): void {
    const state = this.#state;
    const { tokens } = this.#encoder;
    for (const bank of this.banks) bank.learn(example);
    if (!example.late) this.fast?.learn(example);
    if (this.hasTail) this.tailHead.learn(example, this.tailHead.weights.rows);
    state.usualLength += (this.map.length - state.usualLength) * Math.max(2 / (++state.rows + 1), 1 / 4000);
    this.#encoder.learn();
    if (this.map.follow()) this.#resize();
    if (!tokens.any) return;
    for (const head of this.tokenHeads) {
      if (tokens.fresh.length > 0) head.resize(tokens.vocabulary.size, this.#outputs());
      for (const slot of tokens.fresh) head.forget(slot);
      head.learn(example, tokens.count);
    }
  }

  renewYoung(): void {
    for (const bank of this.banks) if (bank instanceof SlowHeads) bank.renewYoung();
  }

  restartFromYoung(): void {
    for (const bank of this.banks) if (bank instanceof SlowHeads) bank.restartFromYoung();
    for (const head of [...this.tokenHeads, this.tailHead]) head.weights.clear();
    this.fast?.dropCorrection();
  }

  save(): SavedState {
    return saveState(this.#state);
  }

  load(saved: SavedState): void {
    this.map.follow();
    loadState(this.#state, saved);
    this.#resize();
  }

  /** Two classes share one score. */
  #outputs(): number {
    const { classes } = this.#state;
    return classes === 2 ? 1 : classes;
  }

  #resize(): void {
    const outputs = this.#outputs();
    this.scores.reshape(outputs, this.scores.columns);
    for (const bank of this.banks) bank.resize(outputs);
    this.fast?.resize(outputs);
    for (const head of this.tokenHeads) head.resize(head.weights.rows, outputs);
    this.tailHead.resize(Math.max(0, this.#encoder.inputs.columns - TUNE.links), outputs);
  }
}

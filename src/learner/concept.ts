import { type ModelStruct, Turn } from '../kernels/binary.ts';
import { link } from '../kernels/struct.ts';
import { outputsFor } from '../labels/classes.ts';
import { Blend } from './blend.ts';
import type { HeadContext } from './heads/head.ts';
import { HeadSet } from './heads/head-set.ts';
import type { LeavingClass } from './heads/outputs.ts';
import { Horizons } from './horizons.ts';
import { NoiseMeter } from './noise-meter.ts';
import { BatchWatch } from './order/batch-watch.ts';
import { Mixer } from './order/mixer.ts';
import { Rests } from './rests.ts';

/** All that has been learned of one meaning of the labels. A model answers by one, and keeps those that drifts replaced. */
export class Concept {
  readonly heads: HeadSet;
  readonly blend: Blend;
  readonly horizons: Horizons;
  readonly meter: NoiseMeter;
  readonly rests: Rests;
  readonly watch: BatchWatch;
  readonly mixer: Mixer;
  /** While it is parked: the evidence that it predicts better than the concept in use. */
  lead = 0;
  readonly #context: HeadContext;

  constructor(context: HeadContext, model: ModelStruct) {
    const { arena, tuning, encoder } = context;
    this.#context = context;
    this.heads = new HeadSet(context);
    this.blend = new Blend(arena, tuning);
    this.horizons = new Horizons(arena, tuning, this.blend);
    this.meter = new NoiseMeter(arena, tuning.noise, this.blend);
    this.rests = new Rests(model, this.heads.all, this.blend, tuning.rests);
    this.watch = new BatchWatch(arena, encoder.inputs, tuning);
    this.mixer = new Mixer(encoder, this.watch, tuning.mixing);
    this.resize();
  }

  /** Those that learn. */
  get blends(): Blend[] {
    return this.horizons.inUse ? [this.blend, this.horizons.ahead] : [this.blend];
  }

  /** The blend that answered the row last scored. */
  get blended(): Blend {
    return this.horizons.inUse ? this.horizons.mixed : this.blend;
  }

  get isInBatch(): boolean {
    return this.watch.struct.turn !== Turn.Fair || this.mixer.waiting > 0;
  }

  /** Fits every part to the classes, inputs and tokens. */
  resize(): void {
    const { size } = this.#context.classes;
    const outputs = outputsFor(size);
    for (const head of this.heads.all) head.resize(outputs);
    this.arrangeLanes();
    for (const part of [this.blend, this.horizons, this.meter, this.watch, this.mixer]) part.resize(size, outputs);
  }

  dropClass(leaving: LeavingClass): void {
    for (const head of this.heads.all) head.dropClass(leaving);
    for (const part of [this.blend, this.horizons, this.meter, this.watch, this.mixer]) part.dropClass(leaving.index);
  }

  /** Gives the blend the lanes of the heads that are active now. Returns whether those have changed. */
  arrangeLanes(): boolean {
    const { heads, blend, horizons } = this;
    // A migrated model has fast heads and no second blend until it learns.
    if (!heads.hasChanged && horizons.inUse === (heads.fast !== undefined)) return false;
    const lanes = heads.arrange();
    const { fast } = heads;
    if (fast && !horizons.inUse) horizons.startFrom(blend);
    if (!fast && horizons.inUse) blend.copyFrom(horizons.ahead);
    horizons.inUse = fast !== undefined;
    blend.setLanes(lanes);
    if (fast) horizons.setLanes(lanes, fast);
    return true;
  }

  /** Makes the row cycle work on this concept. */
  seatIn(model: ModelStruct): void {
    const { heads, blend } = this;
    const own = { blend: blend.struct, meter: this.meter.struct, batches: this.watch.struct };
    link(model, { heads: heads.base, watched: heads.base, scores: blend.scores, ...own });
    model.horizons = this.horizons.inUse ? this.horizons.struct.handle : 0;
  }

  /** Forgets all, and carries on from the young head of the concept that it replaces. */
  succeed(old: Concept): void {
    this.heads.all.forEach((head, i) => {
      head.inherit?.(old.heads.all[i]);
      head.onDrift?.();
    });
    this.rests.wakeAll();
    this.arrangeLanes();
    for (const part of [...this.blends, this.meter, this.watch]) part.reset();
    this.mixer.clear();
  }
}

import type { ModelStruct } from '../kernels/binary.ts';
import { link } from '../kernels/struct.ts';
import { outputsFor } from '../labels/classes.ts';
import { Blend } from './blend.ts';
import type { HeadContext } from './heads/head.ts';
import { HeadSet } from './heads/head-set.ts';
import type { LeavingClass } from './heads/outputs.ts';
import { NoiseMeter } from './noise-meter.ts';
import { BatchWatch } from './order/batch-watch.ts';
import { Mixer } from './order/mixer.ts';
import { Rests } from './rests.ts';

/** All that has been learned of one meaning of the labels. A model answers by one, and keeps those that drifts replaced. */
export class Concept {
  readonly heads: HeadSet;
  readonly blend: Blend;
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
    this.meter = new NoiseMeter(arena, tuning.noise, this.blend);
    this.rests = new Rests(model, this.heads.all, this.blend, tuning.rests);
    this.watch = new BatchWatch(arena, tuning.batches);
    this.mixer = new Mixer(encoder, this.watch, tuning.mixing);
    this.resize();
  }

  /** Fits every part to the classes, inputs and tokens. */
  resize(): void {
    const { size } = this.#context.classes;
    const outputs = outputsFor(size);
    for (const head of this.heads.all) head.resize(outputs);
    this.arrangeLanes();
    for (const part of [this.blend, this.meter, this.watch, this.mixer]) part.resize(size, outputs);
  }

  dropClass(leaving: LeavingClass): void {
    for (const head of this.heads.all) head.dropClass(leaving);
    for (const part of [this.blend, this.meter, this.watch, this.mixer]) part.dropClass(leaving.index);
  }

  /** Gives the blend the lanes of the heads that are active now. Returns whether those have changed. */
  arrangeLanes(): boolean {
    const { hasChanged } = this.heads;
    if (hasChanged) this.blend.setLanes(this.heads.arrange());
    return hasChanged;
  }

  /** Makes the row cycle work on this concept. */
  seatIn(model: ModelStruct): void {
    const { heads, blend } = this;
    const own = { blend: blend.struct, meter: this.meter.struct, batches: this.watch.struct };
    link(model, { heads: heads.base, watched: heads.base, scores: blend.scores, ...own });
    model.fast = heads.fast?.struct.handle ?? 0;
  }

  /** Forgets all, and carries on from the young head of the concept that it replaces. */
  succeed(old: Concept): void {
    this.heads.all.forEach((head, i) => {
      if (head.outlivesDrift) {
        head.loadModel(old.heads.all[i].saveModel());
        head.loadTrainer(old.heads.all[i].saveTrainer());
      }
      head.onDrift?.();
    });
    this.rests.wakeAll();
    this.arrangeLanes();
    for (const part of [this.blend, this.meter, this.watch]) part.reset();
    this.mixer.clear();
  }
}

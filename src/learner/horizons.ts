import type { Arena } from '../kernels/arena.ts';
import { HorizonsStruct, HorizonTuningStruct } from '../kernels/binary.ts';
import { link } from '../kernels/struct.ts';
import { check } from '../snapshot/checks.ts';
import type { ConceptModel, ConceptTrainer } from '../snapshot/online-schemas.ts';
import { Blend } from './blend.ts';
import type { Head } from './heads/head.ts';
import { type Lane, NO_VOTE } from './softmax-filter.ts';
import type { Tuning } from './tuning.ts';

/** While the fast heads are awake: a second blend for rows far ahead of the last label, which does without them. */
export class Horizons {
  readonly struct: HorizonsStruct;
  readonly ahead: Blend;
  /** Both blends as one, for the row last scored. */
  readonly mixed: Blend;
  inUse = false;

  constructor(arena: Arena, tuning: Tuning, next: Blend) {
    this.ahead = new Blend(arena, tuning);
    this.mixed = new Blend(arena, tuning);
    for (const { struct } of [this.ahead, this.mixed]) link(struct, { scores: next.scores });
    this.struct = arena.struct(HorizonsStruct, {
      tuning: arena.constants(HorizonTuningStruct, tuning.horizons),
      ahead: this.ahead.struct,
      mixed: this.mixed.struct,
    });
  }

  resize(classes: number): void {
    for (const blend of [this.ahead, this.mixed]) blend.resize(classes, 0);
  }

  dropClass(index: number): void {
    this.ahead.dropClass(index);
  }

  startFrom(blend: Blend): void {
    this.ahead.copyFrom(blend);
    this.struct.isAdrift = false;
  }

  setLanes(lanes: readonly Lane[], fast: Head): void {
    this.ahead.setLanes(lanes.map((lane) => (fast.lanes.includes(lane) ? { ...lane, prior: NO_VOTE } : lane)));
    this.mixed.setLanes(lanes);
    link(this.struct, { fast: fast.struct });
  }

  saveModel(): ConceptModel['ahead'] {
    const { ahead, struct } = this;
    return this.inUse ? { blend: ahead.saveModel(), noise: ahead.evenNoise, isAdrift: struct.isAdrift } : null;
  }

  load(model: ConceptModel['ahead'], trainer: ConceptTrainer['ahead'] | undefined): void {
    check((this.inUse || !model) && (trainer === undefined || !trainer === !model), 'it is there only in part');
    this.inUse = model !== null;
    if (!model) return;
    this.ahead.load(model.blend, trainer ?? undefined);
    this.ahead.struct.noise = model.noise;
    this.struct.isAdrift = model.isAdrift;
  }
}

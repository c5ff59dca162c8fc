import { type ModelStruct, Turn } from '../kernels/binary.ts';
import { stepwise } from '../kernels/steps.ts';
import { Concept } from './concept.ts';
import type { HeadContext } from './heads/head.ts';

/**
 * The concept in use, and those that drifts have parked. After an alarm or a drift, the parked ones predict each row
 * too, and one that goes on winning is recalled. That undoes a false alarm, and brings back a concept that returns.
 */
export class Concepts {
  current!: Concept;
  parked: Concept[] = [];
  /** The labels for which the parked concepts are still tried. */
  trialRows = 0;
  /** The labels for which the current concept has been wrong on nearly all. */
  changedRows = 0;
  readonly #context: HeadContext;
  readonly #model: ModelStruct;

  constructor(context: HeadContext, model: ModelStruct) {
    this.#context = context;
    this.#model = model;
    stepwise(() => (this.current = this.create()));
  }

  get all(): Concept[] {
    return [this.current, ...this.parked];
  }

  create(): Concept {
    return new Concept(this.#context, this.#model);
  }

  startTrial(): void {
    if (this.parked.length > 0) this.trialRows = this.#context.tuning.concepts.trialRows;
  }

  /** Follows the label of the row last scored. Returns whether the current concept must give way. */
  follow(turn: number, label: number): boolean {
    const { arena, tuning } = this.#context;
    const { winShare, longestChange, headStart } = tuning.concepts;
    this.changedRows = turn === Turn.Changed ? this.changedRows + 1 : 0;
    const { isBaffled } = this.current.watch.struct;
    if (isBaffled) this.startTrial();
    // A batch of the current concept's mistakes would speak for any other, so it can only finish a case that is half made.
    const isHalfMade = this.parked.some(({ lead }) => lead > headStart * tuning.drift.confirmingLead);
    if (this.trialRows === 0 || (turn >= Turn.Sorted && !isBaffled && !isHalfMade))
      return this.changedRows > longestChange;
    const wasRight = this.current.blend.struct.likeliest === label;
    this.trialRows--;
    for (const concept of this.parked) {
      const isRight = arena.kernels.judgeRow(concept.heads.base.handle, concept.blend.struct.handle) === label;
      const evidence = isRight === wasRight ? 0 : Math.log(2 * (isRight ? winShare : 1 - winShare));
      concept.lead = this.trialRows > 0 ? Math.max(0, concept.lead + evidence) : 0;
    }
    return this.changedRows > longestChange || this.parked.some(({ lead }) => lead > tuning.drift.confirmingLead);
  }

  /** Parks the current concept, for the one that leads or else for a new one. */
  replace(): void {
    const { concepts, drift } = this.#context.tuning;
    const { current: old, parked } = this;
    const [leader] = parked.toSorted((a, b) => b.lead - a.lead);
    if (leader?.lead > concepts.headStart * drift.confirmingLead) {
      this.current = leader;
      leader.watch.calm();
    } else {
      // Memory is never freed, so the concept that has learned the least is used again.
      const [least] = parked.toSorted((a, b) => a.watch.struct.total - b.watch.struct.total);
      this.current = parked.length < concepts.mostParked ? this.create() : least;
      this.current.succeed(old);
    }
    // What waits there may already be of the new meaning.
    old.mixer.dropWaiting();
    this.parked = [old, ...parked.filter((concept) => concept !== this.current)];
    for (const concept of this.all) concept.lead = 0;
    this.changedRows = 0;
    this.startTrial();
  }
}

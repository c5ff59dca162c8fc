import type { ModelStruct } from '../kernels/binary.ts';
import { checkNames } from '../snapshot/checks.ts';
import type { RestsTrainer } from '../snapshot/online-schemas.ts';
import type { Blend } from './blend.ts';
import type { Head } from './heads/head.ts';
import type { Tuning } from './tuning.ts';

type Rest = RestsTrainer['heads'][string];

/** Puts a costly head to sleep when it gains too little beside the rate of mistakes, and tries it again ever more rarely. */
export class Rests {
  readonly #model: ModelStruct;
  readonly #blend: Blend;
  readonly #tuning: Tuning['rests'];
  readonly #rests: Map<Head, Rest>;

  constructor(model: ModelStruct, heads: readonly Head[], blend: Blend, tuning: Tuning['rests']) {
    this.#model = model;
    this.#blend = blend;
    this.#tuning = tuning;
    this.#rests = new Map(
      heads.filter(({ rests }) => rests).map((head) => [head, { since: 0, idleReviews: 0, wakeAt: 0 }]),
    );
  }

  /** Beside the fast heads, no head shows what it is worth for rows far ahead, so none then falls asleep. */
  review(mistakeRate: number, hasStrings: boolean, hasFastHeads: boolean): void {
    const { examples } = this.#model;
    const { reviewEvery, idleReviews, leastGain, mostNoise, growth, longestSleep } = this.#tuning;
    const trialRows = hasStrings ? this.#tuning.stringTrialRows : this.#tuning.trialRows;
    this.#model.reviewAt = examples + reviewEvery;
    for (const [head, rest] of this.#rests) {
      if (head.struct.asleep) {
        if (examples >= rest.wakeAt) this.#set(head, false);
        continue;
      }
      if (!head.inUse || hasFastHeads) rest.since = examples;
      rest.idleReviews =
        head.inUse && this.#blend.evenNoise < mostNoise && this.#gainOf(head) < leastGain * mistakeRate
          ? rest.idleReviews + 1
          : 0;
      if (rest.idleReviews < idleReviews || examples < rest.since + trialRows) continue;
      for (const { name } of head.lanes) this.#blend.handOver(this.#blend.laneOf(name));
      this.#set(head, true);
      rest.wakeAt = examples + Math.min(longestSleep, Math.ceil(growth * examples));
    }
  }

  wakeAll(): void {
    for (const head of this.#rests.keys()) this.#set(head, false);
  }

  save(): RestsTrainer {
    const heads = Object.fromEntries(Array.from(this.#rests, ([{ name }, rest]) => [name, rest]));
    return { version: 1, reviewAt: this.#model.reviewAt, heads };
  }

  /** Without a stored state, every head's trial starts now. */
  load(stored: RestsTrainer | null): void {
    if (!stored) return this.wakeAll();
    checkNames(
      Object.keys(stored.heads),
      Array.from(this.#rests.keys(), ({ name }) => name),
    );
    for (const head of this.#rests.keys()) this.#rests.set(head, stored.heads[head.name]);
    this.#model.reviewAt = stored.reviewAt;
  }

  /** About how much the head lowers the log loss of a row, at best: the evidence for its weights, over the labels behind it. */
  #gainOf({ lanes }: Head): number {
    const { deviations, labelsRemembered } = this.#tuning;
    let evidence = 0;
    for (const { name } of lanes) {
      const { mean, deviation } = this.#blend.belief(this.#blend.laneOf(name));
      if (deviation > 0) evidence += Math.max(0, mean / deviation + deviations) ** 2 / 2;
    }
    return evidence / labelsRemembered;
  }

  #set(head: Head, asleep: boolean): void {
    Object.assign(this.#rests.get(head) as Rest, { since: this.#model.examples, idleReviews: 0 });
    head.struct.asleep = asleep;
    head.onRest?.();
  }
}

import { BINS, binOf, edgeOf } from './probability-bins.ts';

/** What comes of flagging every row whose probability of a class is at least `threshold`. */
export interface CurvePoint {
  threshold: number;
  precision: number;
  recall: number;
  /** The share of all rows that is flagged. */
  flagRate: number;
}

/** Both are null until there are rows in the class and rows outside it. */
export interface RankingScores {
  /** The chance that a row of the class got a higher probability of it than another row did. A tie counts half. */
  auc: number | null;
  /** The mean precision over the class's rows, when each is flagged with all the rows that are at least as probable. */
  averagePrecision: number | null;
}

export const UNRANKED: RankingScores = { auc: null, averagePrecision: null };

/** Far from overflow, even in a product of two sums of weights. */
const HEAVIEST_ROW = 2 ** 256;

/** The weight of a bin's rows, and that of all the rows from that bin up. */
interface Step {
  bin: number;
  members: number;
  others: number;
  found: number;
  flagged: number;
}

/** How well a class's probability ranks its members above the other rows, from a histogram of each. */
export class Ranking {
  /** How many rows of the class there have been. */
  members = 0;
  /** For each bin, the weight of the others and then of the members. */
  readonly #weights = new Float64Array(2 * BINS);
  /** How many others and members have come since the row weight last changed. */
  readonly #fresh = new Float64Array(2);
  readonly #halfLife: number;
  #rowWeight = 1;

  /**
   * `earlierRows` were outside the class and gave it no probability. A row's weight halves each time that the rarer
   * side, members or others, has gained `halfLife` rows.
   */
  constructor(earlierRows: number, halfLife: number) {
    this.#halfLife = halfLife;
    this.#weights[0] = earlierRows;
  }

  add(probability: number, isMember: boolean): void {
    const side = +isMember;
    this.members += side;
    this.#weights[2 * binOf(probability) + side] += this.#rowWeight;
    if (++this.#fresh[side] === this.#halfLife && this.#fresh[1 - side] >= this.#halfLife) this.#halveOlderRows();
  }

  scores(): RankingScores {
    let [pairsInOrder, precisions, allMembers, allOthers] = [0, 0, 0, 0];
    for (const { members, others, found, flagged } of this.#steps()) {
      pairsInOrder += others * (found - members / 2);
      precisions += members * (found / flagged);
      allMembers += members;
      allOthers += others;
    }
    if (allMembers === 0 || allOthers === 0) return UNRANKED;
    return { auc: Math.min(1, pairsInOrder / allMembers / allOthers), averagePrecision: precisions / allMembers };
  }

  /** From the highest threshold to the lowest. Empty while the class has no rows. */
  curve(): CurvePoint[] {
    const steps = this.#steps();
    const all = steps.at(-1);
    if (!all?.found) return [];
    return steps.map(({ bin, found, flagged }) => ({
      threshold: edgeOf(bin),
      precision: found / flagged,
      recall: found / all.found,
      flagRate: flagged / all.flagged,
    }));
  }

  /** The bins that hold rows, highest first. */
  #steps(): Step[] {
    const weights = this.#weights;
    const steps: Step[] = [];
    let [found, flagged] = [0, 0];
    for (let bin = BINS - 1; bin >= 0; bin--) {
      const others = weights[2 * bin];
      const members = weights[2 * bin + 1];
      if (members + others === 0) continue;
      found += members;
      flagged += members + others;
      steps.push({ bin, members, others, found, flagged });
    }
    return steps;
  }

  /** Doubling the weight of later rows does that with no pass over the bins. */
  #halveOlderRows(): void {
    this.#fresh.fill(0);
    this.#rowWeight *= 2;
    if (this.#rowWeight < HEAVIEST_ROW) return;
    for (let i = 0; i < this.#weights.length; i++) this.#weights[i] /= HEAVIEST_ROW;
    this.#rowWeight = 1;
  }
}

import type { Label, Prediction, Predictions, ScoreKeeper } from '../types.ts';
import { type CurvePoint, Ranking, type RankingScores, UNRANKED } from './ranking.ts';

/** Only the first classes met are ranked, since each costs time on every row and up to 0.8 MB. */
export const MAX_RANKED_CLASSES = 32;
/** Without a floor, the first row of each new class would make the log loss infinite. */
const LEAST_PROBABILITY = 1e-6;
/** In rows of the class, or outside it if those are rarer: enough to pin average precision to a point or two. */
const RECENT_HALF_LIFE = 500;
const UNSCORED = -1;
const MOST_UNRANKED_REMEMBERED = 1024;
/** A class with this many rows may take the ranking of one that has had a single row. */
const ROWS_TO_DISPLACE = 10;

/** What monitoring shows of a model's probabilities. */
export interface ProbabilityStats {
  /** Totals since the start: the log loss is `sum / count`. */
  logLoss: { sum: number; count: number };
  /** The recent scores of each ranked class that has come twice, by the text of its label. */
  rankings: (RankingScores & { label: string })[];
}

/** Log loss, and each class's ranking, over the rows that came with probabilities. */
export class ProbabilityScores implements ScoreKeeper {
  readonly #rankings = new Map<string, Ranking>();
  /** The rows of the classes that found no room. */
  readonly #unranked = new Map<string, number>();
  readonly #halfLife: number;
  #rows = 0;
  #logLossSum = 0;

  constructor(halfLife = Infinity) {
    this.#halfLife = halfLife;
  }

  /** Scores whose rankings forget, to follow a model that runs for good. */
  static recent(): ProbabilityScores {
    return new ProbabilityScores(RECENT_HALF_LIFE);
  }

  get logLoss(): ProbabilityStats['logLoss'] {
    return { sum: this.#logLossSum, count: this.#rows };
  }

  /** A model with no class yet gives no probabilities, and that row is not scored. */
  add(actual: Label, { probabilities }: Pick<Prediction, 'probabilities'>): void {
    let isAnswered = false;
    for (const text in probabilities) {
      isAnswered ||= probabilities[text] > 0;
      if (isAnswered && this.#rankings.size === MAX_RANKED_CLASSES) break;
      this.#meet(text);
    }
    if (!isAnswered) return;
    const actualText = String(actual);
    const own = this.#meet(actualText) ?? this.#displaceOneOff(actualText, 1);
    for (const [text, ranking] of this.#rankings) ranking.add(probabilityIn(probabilities, text), ranking === own);
    this.#logLossSum += lossOf(probabilityIn(probabilities, actualText));
    this.#rows++;
  }

  /** As `add` row by row. A null `actual` is not scored. */
  addMany(actual: ArrayLike<Label | null>, result: Pick<Predictions, 'classes' | 'probabilities'>): void {
    const { classes, probabilities } = result;
    const [texts, width] = [classes.map(String), classes.length];
    for (const text of texts) this.#meet(text);
    const columns = new Map<Label, number>();
    const columnOfText = new Map(texts.map((text, column) => [text, column]));
    const rowsOfColumn = texts.map(() => 0);
    const actualColumns = new Int32Array(actual.length).fill(UNSCORED);
    let scored = 0;
    for (let row = 0; row < actual.length; row++) {
      const label = actual[row];
      if (label == null || !hasPositive(probabilities, row * width, width)) continue;
      let column = columns.get(label);
      if (column === undefined) {
        // A class that the model lacks gets a column past the end.
        column = columnOfText.get(String(label)) ?? rowsOfColumn.push(0) - 1;
        columnOfText.set(String(label), column);
        columns.set(label, column);
        this.#meet(String(label));
      }
      actualColumns[row] = column;
      rowsOfColumn[column]++;
      this.#logLossSum += lossOf(column < width ? probabilities[row * width + column] : 0);
      scored++;
    }
    // Class by class, so that one histogram at a time is in the cache.
    for (const [text, ranking] of this.#rankings) {
      const column = columnOfText.get(text) ?? -1;
      const isGiven = column >= 0 && column < width;
      for (let row = 0; row < actualColumns.length; row++) {
        if (actualColumns[row] === UNSCORED) continue;
        ranking.add(isGiven ? probabilities[row * width + column] : 0, actualColumns[row] === column);
      }
    }
    this.#rows += scored;
    for (const [text, column] of columnOfText) {
      if (rowsOfColumn[column] > 0 && !this.#rankings.has(text)) this.#displaceOneOff(text, rowsOfColumn[column]);
    }
  }

  rankingOf(label: Label): RankingScores {
    return this.#rankings.get(String(label))?.scores() ?? UNRANKED;
  }

  curveOf(label: Label): CurvePoint[] {
    return this.#rankings.get(String(label))?.curve() ?? [];
  }

  stats(): ProbabilityStats {
    const recurring = [...this.#rankings].filter(([, { members }]) => members > 1);
    const rankings = recurring.map(([label, ranking]) => ({ label, ...ranking.scores() }));
    return { logLoss: this.logLoss, rankings };
  }

  #meet(text: string): Ranking | undefined {
    let ranking = this.#rankings.get(text);
    if (ranking === undefined && this.#rankings.size < MAX_RANKED_CLASSES) {
      ranking = new Ranking(this.#rows, this.#halfLife);
      this.#rankings.set(text, ranking);
    }
    return ranking;
  }

  /** Keeps junk labels from holding every ranking for good. The class is then scored on its later rows alone. */
  #displaceOneOff(text: string, newRows: number): Ranking | undefined {
    const rows = (this.#unranked.get(text) ?? 0) + newRows;
    if (rows === newRows && this.#unranked.size === MOST_UNRANKED_REMEMBERED) {
      for (const [other, count] of this.#unranked) if (count === 1) this.#unranked.delete(other);
      if (this.#unranked.size > MOST_UNRANKED_REMEMBERED / 2) this.#unranked.clear();
    }
    this.#unranked.set(text, rows % ROWS_TO_DISPLACE);
    const oneOff = rows >= ROWS_TO_DISPLACE && [...this.#rankings].findLast(([, { members }]) => members <= 1);
    if (!oneOff) return undefined;
    const ranking = new Ranking(0, this.#halfLife);
    this.#rankings.delete(oneOff[0]);
    this.#rankings.set(text, ranking);
    return ranking;
  }
}

function lossOf(probability: number): number {
  return -Math.log(probability > LEAST_PROBABILITY ? probability : LEAST_PROBABILITY);
}

/** A class named "constructor" that the model has not met would otherwise find what every object inherits. */
function probabilityIn(probabilities: Prediction['probabilities'], text: string): number {
  const probability = probabilities[text];
  return typeof probability === 'number' ? probability : 0;
}

function hasPositive(values: Float64Array, from: number, count: number): boolean {
  for (let i = from; i < from + count; i++) if (values[i] > 0) return true;
  return false;
}

import { Kind } from '../health/observation.ts';
import { check } from '../snapshot/checks.ts';
import type { SavedProbe } from '../snapshot/feature-schemas.ts';
import { Reading } from './readings.ts';
import { unixUnit } from './values/times.ts';
import { zigzags } from './zigzag.ts';

const FIRST_REVIEW = 16;
const MOST_LABELS_A_VALUE = 32;
/** So few values are told apart well enough as numbers. */
const FEW_VALUES = { most: 4, after: 256 };
const ONE_OFF = { share: 0.99, after: 1000 };
/** Such a name spares the wait for evidence from the labels. */
const CODE_NAME = /(?:^|[^a-z])(?:ids?|codes?|key|zip|zipcode|postcode|sku|mcc)(?:\.\d+)?$/i;
const CAMEL_CASE_CODE = /[a-z](?:Ids?|ID|Codes?|Key)(?:\.\d+)?$/;
const FEWEST_REPEATS = 4;
const UNIX_SHARE = 0.9;
const SENTENCE_SHARE = 0.1;

/** Watches one column's values and their labels for a while, to find how else they should be read. */
export class Probe {
  readonly column: number;
  /** The last learned event that it waits for. */
  readonly until: number;
  #counts = {
    values: 0,
    nextReview: FIRST_REVIEW,
    positives: 0,
    unixTimes: 0,
    wholes: 0,
    kept: 0,
    words: 0,
    sentences: 0,
    novelties: 0,
  };
  readonly #labelsByValue = new Map<number, number[]>();

  constructor(column: number, until: number) {
    this.column = column;
    this.until = until;
  }

  /** How many labels it holds. */
  get size(): number {
    return this.#counts.kept;
  }

  /** Whether more values could still change its verdict. */
  get isUndecided(): boolean {
    const { values, novelties } = this.#counts;
    const hasFewValues = values >= FEW_VALUES.after && this.#labelsByValue.size <= FEW_VALUES.most;
    const mayBeCode = this.#looksLikeCodes && !hasFewValues;
    return mayBeCode || (values < ONE_OFF.after && novelties >= ONE_OFF.share * values);
  }

  /** Says whether a review is due. */
  add(kind: Kind, value: number, label: number): boolean {
    const counts = this.#counts;
    if (kind === Kind.Number || kind === Kind.UnixTime) this.#addNumber(value, label);
    else counts.words++;
    counts.sentences += Number(kind === Kind.Sentence);
    counts.novelties += Number(kind === Kind.NewCategory);
    if (++counts.values < counts.nextReview) return false;
    counts.nextReview = Math.ceil(1.3 * counts.values);
    return true;
  }

  /** The readings that its values so far call for. */
  verdict(name: string): number {
    const { values, kept, positives, unixTimes, sentences, novelties } = this.#counts;
    const isTime = unixTimes >= Math.max(FIRST_REVIEW / 2, UNIX_SHARE * positives);
    const isOneOff = values >= ONE_OFF.after && novelties >= ONE_OFF.share * values;
    const recurs = kept - this.#labelsByValue.size >= FEWEST_REPEATS && this.#looksLikeCodes;
    const isCode = recurs && (CODE_NAME.test(name) || CAMEL_CASE_CODE.test(name) || zigzags(this.#labelsByValue));
    return (
      (isCode ? Reading.Code : 0) |
      (isTime ? Reading.Time : 0) |
      (sentences > SENTENCE_SHARE * values ? Reading.Text : 0) |
      (isOneOff ? Reading.OneOff : 0)
    );
  }

  save(): SavedProbe {
    const groups = [...this.#labelsByValue];
    const values = Float64Array.from(groups.flatMap(([value, labels]) => labels.map(() => value)));
    const labels = Int32Array.from(groups.flatMap(([, labels]) => labels));
    return { column: this.column, until: this.until, counts: { ...this.#counts }, values, labels };
  }

  static load({ column, until, counts, values, labels }: SavedProbe): Probe {
    check(values.length === counts.kept && labels.length === counts.kept, 'a probe has the wrong length');
    const probe = new Probe(column, until);
    values.forEach((value, at) => probe.#keep(value, labels[at]));
    probe.#counts = { ...counts };
    return probe;
  }

  /** Codes are whole, except among words: 250.1 may be one beside V45. */
  get #looksLikeCodes(): boolean {
    const { values, wholes, words, kept } = this.#counts;
    return 2 * wholes > values || (kept > 0 && words > 0);
  }

  #addNumber(value: number, label: number): void {
    const counts = this.#counts;
    counts.positives += Number(value > 0);
    counts.unixTimes += Number(unixUnit(value) > 0);
    counts.wholes += Number(Number.isInteger(value));
    this.#keep(value, label);
  }

  #keep(value: number, label: number): void {
    const labels = this.#labelsByValue.get(value);
    if (labels?.length === MOST_LABELS_A_VALUE) return;
    if (labels) labels.push(label);
    else this.#labelsByValue.set(value, [label]);
    this.#counts.kept++;
  }
}

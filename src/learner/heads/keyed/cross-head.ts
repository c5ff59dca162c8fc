import * as v from 'valibot';
import type { Table } from '../../../kernels/arena.ts';
import { CrossesStruct, CrossField, GAP_CODE } from '../../../kernels/binary.ts';
import { fieldsOf, setFields } from '../../../kernels/struct.ts';
import { indices } from '../../../kernels/table.ts';
import { mix, seededRandom } from '../../../random.ts';
import { check, loadRow } from '../../../snapshot/checks.ts';
import { count, floats, int32 } from '../../../snapshot/values.ts';
import type { Attribution } from '../../attribution.ts';
import type { Head, HeadContext } from '../head.ts';
import { KeyedHead, KeyedModel, KeyedTrainer } from './keyed-head.ts';

const MOST_TESTS = 14;

const Cross = v.strictObject({
  salt: int32,
  tests: v.pipe(v.array(v.strictObject({ column: count, cut: int32 })), v.maxLength(MOST_TESTS)),
});
type Cross = v.InferOutput<typeof Cross>;

const Model = v.strictObject({ ...KeyedModel.entries, crosses: v.pipe(v.array(Cross), v.maxLength(1024)) });
type Model = v.InferOutput<typeof Model>;

const Trainer = v.strictObject({ ...KeyedTrainer.entries, rows: count, due: count, drawn: count, worths: floats });
type Trainer = v.InferOutput<typeof Trainer>;

/**
 * Random cells, for thresholds, gaps and crossed ids. Each cross cuts a few columns at the values of the row on which it
 * was drawn, with no look at the label. The oldest is redrawn ever more rarely, which takes in new columns and scales. On a long
 * stream, those that do not lower the log loss are dropped instead.
 */
export class CrossHead extends KeyedHead<CrossesStruct> implements Head<Model, Trainer> {
  readonly schemas = { model: Model, trainer: Trainer };
  readonly #table: Table<Int32Array>;
  readonly #worths: Table;
  #crosses: Cross[] = [];
  #drawn = 0;

  constructor(context: HeadContext) {
    const { arena, encoder, tuning } = context;
    const crosses = arena.table(Int32Array, 0, CrossField.FirstTest + 2 * MOST_TESTS);
    const { judgedFrom } = tuning.crossDraws;
    const worths = arena.floats(1, 0);
    const fields = { worths, judgedFrom, codes: encoder.codes.struct, categories: encoder.tokens.categories, crosses };
    super(context, 'crosses', arena.struct(CrossesStruct, fields), tuning.crosses);
    this.#table = crosses;
    this.#worths = worths;
    arena.kernels.bindCrosses(this.struct.handle);
  }

  get inUse(): boolean {
    return this.context.encoder.codes.columns > 0;
  }

  handleEvent(): void {
    const { struct } = this;
    const { longestWait, judgedFrom, leastMixture } = this.context.tuning.crossDraws;
    this.makeRoom();
    if (struct.rows < struct.due) return;
    if (struct.rows < judgedFrom) {
      struct.due = struct.rows + this.#replaceOldest();
      return;
    }
    // A rare class takes longer to show what a cross is worth, and to make up for one that is dropped.
    const trial = Math.ceil(longestWait / Math.max(leastMixture, this.mixture));
    const hasHadTrial = struct.rows >= judgedFrom + trial;
    if (hasHadTrial) this.#replaceWorst();
    struct.due = (hasHadTrial ? struct.rows : judgedFrom) + trial;
  }

  override onDrift(): void {
    super.onDrift();
    this.#worths.clear();
    setFields(this.struct, { rows: 0, due: 0 });
  }

  /** A cell's effect is shared evenly among its tests. */
  explain(attribution: Attribution, laneWeights: readonly number[]): void {
    const { arena, encoder } = this.context;
    this.#crosses.forEach(({ tests }, index) => {
      const effect = this.keyEffect(attribution, laneWeights, arena.kernels.cellOf(this.struct.handle, index));
      for (const { column } of tests) attribution.addEffect(encoder.schema.names[column], effect / tests.length);
    });
    for (const [hash, { name }] of encoder.tokens.categoryFields()) {
      attribution.addEffect(name, this.keyEffect(attribution, laneWeights, hash));
    }
  }

  saveModel(): Model {
    return { ...this.saveKeys(), crosses: this.#crosses };
  }

  loadModel({ crosses, ...keys }: Model): void {
    const { columns } = this.context.encoder.codes;
    for (const { column } of crosses.flatMap(({ tests }) => tests)) check(column < columns, 'a cross reads no column');
    this.#setCrosses(crosses);
    this.loadKeys(keys);
  }

  saveTrainer(): Trainer {
    const draws = { ...fieldsOf(this.struct, 'rows', 'due'), drawn: this.#drawn, worths: this.#worths.row(0).slice() };
    return { version: 1, keys: this.store.saveTrainer(), ...draws };
  }

  loadTrainer({ keys, rows, due, drawn, worths }: Trainer): void {
    loadRow(this.#worths, 0, worths);
    this.store.loadTrainer(keys);
    setFields(this.struct, { rows, due });
    this.#drawn = drawn;
  }

  /** Returns the rows to wait for the next. */
  #replaceOldest(): number {
    const { count, mostBits, settlingRows, longestWait } = this.context.tuning.crossDraws;
    const cross = this.#draw(mostBits);
    if (cross.tests.length > 0) this.#setCrosses([...this.#crosses, cross].slice(-count));
    const isFilling = this.#crosses.length < count && cross.tests.length > 0;
    return isFilling ? 1 : Math.ceil(Math.min(longestWait, this.struct.rows ** 2 / (count * settlingRows)));
  }

  #replaceWorst(): void {
    const { count, leastWorth, longestWait, mostDropped, tried, mostTriedBits } = this.context.tuning.crossDraws;
    const worths = this.#worths.row(0);
    const idle = indices(worths.length).filter((index) => worths[index] < leastWorth * longestWait);
    const dropped = idle.sort((a, b) => worths[a] - worths[b]).slice(0, mostDropped);
    const kept = this.#crosses.filter((_, index) => !dropped.includes(index));
    const drawn = indices(Math.min(tried, count - kept.length)).map(() => this.#draw(mostTriedBits));
    this.#setCrosses([...kept, ...drawn.filter(({ tests }) => tests.length > 0)]);
  }

  /** Coarse and fine crosses in turn, of the columns whose values in this row can come again. */
  #draw(mostBits: number): Cross {
    const { encoder, options, tuning } = this.context;
    const { codes, tokens, schema } = encoder;
    const { categoryBits, numberBits } = tuning.crossDraws;
    const salt = mix(mix(options.seed) + ++this.#drawn);
    const random = seededRandom(salt);
    const pool = indices(codes.columns).filter((column) => {
      const code = codes.row.values[column];
      return codes.isNumber(column) ? code !== GAP_CODE : tokens.vocabulary.hasRecurred(code);
    });
    const tests: Cross['tests'] = [];
    for (let bits = 1 + (this.#drawn % mostBits); bits > 0 && pool.length > 0 && tests.length < MOST_TESTS; ) {
      const [column] = pool.splice(Math.floor(random() * pool.length), 1);
      // A category alone is a key already, so the first one takes little of the cross.
      const valueBits = tests.length === 0 ? 1 : Math.min(categoryBits, Math.log2(1.5 + schema.indicators[column]));
      bits -= codes.isNumber(column) ? numberBits : valueBits;
      tests.push({ column, cut: codes.row.values[column] });
    }
    return { salt, tests };
  }

  #setCrosses(crosses: Cross[]): void {
    this.#crosses = crosses;
    this.#worths.reshape(1, crosses.length).clear();
    this.#table.reshape(crosses.length, this.#table.columns);
    crosses.forEach(({ salt, tests }, index) => {
      this.#table.row(index).set([salt, tests.length, ...tests.flatMap(({ column, cut }) => [column, cut])]);
    });
  }
}

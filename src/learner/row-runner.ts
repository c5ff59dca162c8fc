import { InputError } from '../errors.ts';
import type { Field } from '../features/fields.ts';
import { flatRows } from '../features/flat-rows.ts';
import type { Table } from '../kernels/arena.ts';
import { RowsStruct } from '../kernels/binary.ts';
import type { Label, LearnManyOptions, LearnManyResult, NumericRows } from '../types.ts';
import { checkWeight } from './checks.ts';
import type { Learner } from './learner.ts';

// As in the rows kernel.
const [NEEDS_HOST, SKIPPED] = [-1, -2];
const [LABEL, WEIGHT, TRUSTED] = [0, 1, 2];
const [PREDICTED, CONFIDENCE, SUSPICION, PROBABILITIES] = [0, 1, 2, 3];
/** Values handed to the kernels at a time: few enough to leave the weights in the cache. */
const CHUNK_VALUES = 2048;

type Labels = ArrayLike<Label | null> | undefined;

/** Checked rows. `classes` has each row's class, counting those that the rows will add, or SKIPPED. */
export interface Job extends LearnManyOptions {
  values: Float64Array;
  fields: readonly Field[];
  labels: Labels;
  classes: Int32Array;
  classCount: number;
}

/** Runs numeric rows through a learner, inside the kernels wherever a row brings nothing new. */
export class RowRunner {
  readonly #learner: Learner;
  readonly #struct: RowsStruct;
  readonly #tables: Record<'values' | 'given' | 'results', Table<Float64Array>> & { inputs: Table<Int32Array> };

  constructor(learner: Learner, abstainBelow: number) {
    const { arena, encoder } = learner;
    const [values, given, results] = [0, 1, 2].map(() => arena.table(Float64Array, 0, 0));
    this.#learner = learner;
    this.#tables = { values, given, results, inputs: arena.table(Int32Array, 1, 0) };
    const parts = { model: learner.struct, scaling: encoder.scaler.struct };
    this.#struct = arena.struct(RowsStruct, { ...parts, ...this.#tables, abstainBelow });
  }

  /** Throws unless every row can be learned. */
  check(rows: NumericRows, labels: Labels, options: LearnManyOptions): Job {
    const { encoder, classes: known } = this.#learner;
    const { values, count, columns } = flatRows(rows, options, labels?.length);
    for (const name of ['weights', 'trusted'] as const) {
      const length = options[name]?.length ?? count;
      if (length !== count) throw new InputError(`${name} has ${length} values for ${count} rows`);
    }
    const classes = new Int32Array(count).fill(SKIPPED);
    const added = new Map<string, number>();
    for (let row = 0; labels && row < count; row++) {
      const label = labels[row];
      if (label === null || label === undefined) continue;
      if (options.weights) checkWeight(options.weights[row]);
      classes[row] = known.indexOf(label);
      if (classes[row] >= 0) continue;
      classes[row] = added.get(String(label)) ?? known.size + added.size;
      known.checkRoom(added.set(String(label), classes[row]).size, label);
    }
    const fields = encoder.flatFields(columns);
    return { ...options, values, fields, labels, classes, classCount: known.size + added.size };
  }

  run(job: Job): LearnManyResult {
    const count = job.classes.length;
    const width = job.fields.length;
    const { values, given, results } = this.#tables;
    const chunk = Math.min(count, Math.ceil(CHUNK_VALUES / (width + job.classCount + 1)));
    const out = {
      predicted: new Int32Array(count),
      confidence: new Float64Array(count),
      probabilities: new Float64Array(count * job.classCount),
      suspicion: new Float64Array(count),
    };
    values.reshape(1, chunk * width);
    given.reshape(chunk, 3);
    results.reshape(chunk, PROBABILITIES + job.classCount).clear();
    this.#struct.late = Boolean(job.late);
    this.#findInputs(job);
    for (let first = 0; first < count; first += chunk) {
      const size = Math.min(chunk, count - first);
      this.#stage(job, first, size);
      this.#runChunk(job, first, size);
      this.#collect(out, first, size, job.classCount);
    }
    return { classes: this.#learner.classes.labels, ...out };
  }

  #findInputs({ fields }: Job): void {
    const { inputs } = this.#tables;
    const { encoder } = this.#learner;
    inputs.reshape(1, fields.length);
    fields.forEach((field, column) => {
      const unread = field.role === 'ignore' ? SKIPPED : NEEDS_HOST;
      inputs.set(0, column, field.role === 'auto' ? encoder.inputOf(field) : unread);
    });
  }

  #stage({ values, fields, classes, weights, trusted }: Job, first: number, size: number): void {
    const { values: given, stride } = this.#tables.given;
    this.#tables.values.values.set(values.subarray(first * fields.length, (first + size) * fields.length));
    for (let row = 0; row < size; row++) {
      given[row * stride + LABEL] = classes[first + row];
      given[row * stride + WEIGHT] = weights ? weights[first + row] : 1;
      given[row * stride + TRUSTED] = trusted?.[first + row] ? 1 : 0;
    }
  }

  #runChunk(job: Job, first: number, size: number): void {
    const learner = this.#learner;
    const struct = this.#struct;
    for (let row = 0; row < size; ) {
      if (learner.decision.isPlain && learner.classes.size > 0) {
        row = learner.arena.kernels.runRows(struct.handle, row, size);
        if (struct.events !== 0) learner.handle(struct.events);
        if (struct.events !== 0 || row === size) continue;
      }
      this.#runOne(job, first + row, row);
      row++;
    }
  }

  /** The way of a single record, for a row with a new class, a new input or a category, and for rules of decision. */
  #runOne(job: Job, index: number, row: number): void {
    const learner = this.#learner;
    const { results } = this.#tables;
    const { schema } = learner.encoder;
    const { inputCount } = schema;
    const label = job.labels?.[index] ?? null;
    learner.encoder.readFlat(job.fields, job.values, index * job.fields.length);
    learner.predict();
    if (label === null || !job.late) learner.countPrediction();
    const probabilities = learner.probabilities.values;
    results.set(row, PREDICTED, learner.predicted);
    results.set(row, CONFIDENCE, learner.confidence);
    results.set(row, SUSPICION, 0);
    for (let i = 0; i < learner.classes.size; i++) results.set(row, PROBABILITIES + i, probabilities[i]);
    if (label === null) return;
    const known = job.classes[index] < learner.classes.size ? job.classes[index] : -1;
    const suspicion = learner.learn(
      label,
      known,
      job.weights?.[index] ?? 1,
      Boolean(job.trusted?.[index]),
      Boolean(job.late),
    );
    results.set(row, SUSPICION, suspicion);
    if (schema.inputCount > inputCount) this.#findInputs(job);
  }

  #collect(out: Omit<LearnManyResult, 'classes'>, first: number, size: number, classCount: number): void {
    const { values, stride } = this.#tables.results;
    const { predicted, confidence, suspicion, probabilities } = out;
    for (let row = 0, at = 0, to = first * classCount; row < size; row++, at += stride) {
      predicted[first + row] = values[at + PREDICTED];
      confidence[first + row] = values[at + CONFIDENCE];
      suspicion[first + row] = values[at + SUSPICION];
      for (let i = 0; i < classCount; i++) probabilities[to++] = values[at + PROBABILITIES + i];
    }
  }
}

import { InputError } from '../errors.ts';
import type { Field } from '../features/fields.ts';
import { flatRows, type Others } from '../features/flat-rows.ts';
import type { Table } from '../kernels/arena.ts';
import { Given, NO_CLASS, Result, RowsStruct, Unplaced } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { LIMITS } from '../limits.ts';
import type { Label, LearnManyOptions, LearnManyResult, LearnOptions, NumericRows } from '../types.ts';
import { checkAllowed, checkAnnotations, checkWeight } from './checks.ts';
import type { Engine } from './engine.ts';
import { dropJunk, learnLabel } from './learn-label.ts';
import { ManyResults } from './many-results.ts';

/** Values handed to the kernels at a time: few enough to leave the weights in the cache. */
const CHUNK_VALUES = 2048;
// Plain constants, since the loops over rows run measurably slower on look-ups in the enums.
const { Label: LABEL, Weight: WEIGHT, Trusted: TRUSTED } = Given;
/** The kernels leave a row to the host if its class is one that they do not have. */
const FOR_HOST = LIMITS.classes;

type Labels = ArrayLike<Label | null> | undefined;

/** Checked rows. `classes` has each row's class among `known`, NO_CLASS, or FOR_HOST. */
export interface Job extends LearnManyOptions {
  values: Float64Array;
  others: Others | undefined;
  fields: readonly Field[];
  labels: Labels;
  known: readonly Label[];
  classes: Int32Array;
}

function optionsOf(
  { weights, trusted, late, sources, auditOf, answered }: LearnManyOptions,
  row: number,
): LearnOptions {
  return {
    weight: weights?.[row],
    trusted: Boolean(trusted?.[row]),
    late,
    source: sources?.[row] ?? undefined,
    auditOf: auditOf?.[row] ?? undefined,
    answered: answered?.[row] ?? undefined,
  };
}

/** Runs flat rows through an engine, inside the kernels wherever a row is all numbers and brings nothing new. */
export class RowRunner {
  readonly #engine: Engine;
  readonly #struct: RowsStruct;
  readonly #tables: Record<'values' | 'given' | 'results', Table<Float64Array>> & { inputs: Table<Int32Array> };

  constructor(engine: Engine) {
    const { arena } = engine;
    const [values, given, results] = [0, 1, 2].map(() => arena.table(Float64Array, 0, 0));
    this.#engine = engine;
    this.#tables = { values, given, results, inputs: arena.table(Int32Array, 1, 0) };
    this.#struct = arena.struct(RowsStruct, {
      model: engine.struct,
      attention: engine.encoder.watch.struct,
      ...this.#tables,
    });
  }

  /** Throws unless every row can be learned. */
  check(rows: NumericRows, labels: Labels, options: LearnManyOptions): Job {
    const { encoder, classes: known } = this.#engine;
    const { values, others, count, columns } = flatRows(rows, options, labels?.length);
    for (const name of ['weights', 'trusted', 'sources', 'auditOf', 'answered'] as const) {
      const length = options[name]?.length ?? count;
      if (length !== count) throw new InputError(`${name} has ${length} values for ${count} rows`);
    }
    const classes = new Int32Array(count).fill(NO_CLASS);
    const [seen, recurring] = [new Set<string>(), new Set<string>()];
    for (let row = 0; labels && row < count; row++) {
      const label = labels[row];
      if (label === null || label === undefined) continue;
      if (options.weights) checkWeight(options.weights[row]);
      if (options.sources || options.auditOf) checkAnnotations(optionsOf(options, row));
      classes[row] = known.indexOf(label);
      if (classes[row] >= 0) continue;
      classes[row] = FOR_HOST;
      checkAllowed(this.#engine.options, label);
      (seen.has(String(label)) ? recurring : seen).add(String(label));
      known.checkRoom(Math.max(1, recurring.size), label);
    }
    return { ...options, values, others, fields: encoder.flatFields(columns), labels, known: known.labels, classes };
  }

  run(job: Job): LearnManyResult {
    const { classes } = this.#engine;
    const count = job.classes.length;
    const out = new ManyResults(count, classes.labels);
    this.#struct.late = Boolean(job.late);
    this.#findInputs(job);
    for (let first = 0; first < count; ) {
      const size = Math.min(count - first, Math.ceil(CHUNK_VALUES / (job.fields.length + classes.size + 1)));
      const { labels } = classes;
      // One more, since the row that brings a new class has a place for it.
      this.#tables.results.reshape(size, Result.Probabilities + classes.size + 1);
      if (!job.others) this.#stage(job, first, size);
      const done = this.#runChunk(job, first, size);
      out.collect(this.#tables.results, first, done, labels);
      first += done;
    }
    return out.finish(classes.labels);
  }

  #findInputs({ fields }: Job): void {
    const { inputs } = this.#tables;
    const { encoder } = this.#engine;
    inputs.reshape(1, fields.length);
    fields.forEach((field, column) => {
      const unread = field.role === 'ignore' ? Unplaced.Ignored : Unplaced.NeedsHost;
      inputs.set(0, column, field.role === 'auto' ? encoder.inputOf(field) : unread);
    });
  }

  #stage(job: Job, first: number, size: number): void {
    const { values, fields, classes, weights, trusted, labels, sources, auditOf } = job;
    const { classes: known, sources: judged } = this.#engine;
    this.#tables.values.reshape(1, size * fields.length);
    const { values: given, stride } = this.#tables.given.reshape(size, countOf(Given));
    const isPlain = known.labels === job.known && !sources && !auditOf && !judged.inUse;
    this.#tables.values.values.set(values.subarray(first * fields.length, (first + size) * fields.length));
    for (let row = 0, at = first; row < size; row++, at++) {
      let index = classes[at];
      if (!isPlain && index !== NO_CLASS) {
        const isJudged = judged.inUse || sources !== undefined || (auditOf?.[at] ?? null) !== null;
        index = isJudged ? -1 : known.indexOf(labels?.[at]);
        if (index < 0) index = FOR_HOST;
      }
      given[row * stride + LABEL] = index;
      given[row * stride + WEIGHT] = weights ? weights[at] : 1;
      given[row * stride + TRUSTED] = trusted?.[at] ? 1 : 0;
    }
  }

  /** Stops early where the classes change. Returns how many rows it ran. */
  #runChunk(job: Job, first: number, size: number): number {
    const engine = this.#engine;
    const struct = this.#struct;
    const { labels } = engine.classes;
    let row = 0;
    while (row < size && engine.classes.labels === labels) {
      if (job.others) {
        this.#runAsRecord(job, first, row++);
        continue;
      }
      engine.encoder.clearStrings();
      row = engine.arena.kernels.runRows(struct.handle, row, size);
      if (struct.events !== 0) engine.handleEvents(struct.events);
      else if (row < size) this.#runAsRecord(job, first, row++);
    }
    return row;
  }

  /** For a row with a new class, a new input, a category or a source, which only the host can read. */
  #runAsRecord(job: Job, first: number, row: number): void {
    const engine = this.#engine;
    const { encoder } = engine;
    const { revision } = encoder.schema;
    const at = first + row;
    const label = job.labels?.[at] ?? null;
    const index = label === null ? 0 : engine.classes.indexOf(label);
    encoder.readFlat(job.fields, job.values, at * job.fields.length, job.others);
    if (label === null) engine.predict();
    else learnLabel(engine, label, index, optionsOf(job, at));
    engine.arena.kernels.recordResult(this.#struct.handle, row);
    if (label !== null && index < 0) dropJunk(engine, label);
    if (encoder.schema.revision !== revision) this.#findInputs(job);
  }
}

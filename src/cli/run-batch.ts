import { atLine } from '../../connectors/files/errors.ts';
import type { Batch, RowError } from '../../connectors/files/index.ts';
import { InputError } from '../errors.ts';
import type { OnlineClassifier } from '../index.ts';
import type { Label, LearnManyResult, LearnResult, NumericRows, Predictions, Predictor } from '../types.ts';

/** What a model made of a batch. A row that it refused, or never reached, has no prediction. */
export interface Outcome<Result extends Predictions> {
  result: Result;
  /** The rows that have no prediction. */
  unused: ReadonlySet<number>;
  /** The row at which it stopped, if nothing takes bad rows. */
  failure?: RowError;
}

type OnBadRow = ((error: RowError) => void) | undefined;

export function learnBatch(
  model: OnlineClassifier,
  batch: Batch,
  late: boolean,
  onBadRow: OnBadRow,
): Outcome<LearnManyResult> {
  const { labels, weights, trusted, sources, auditOf } = batch;
  const many = whole(batch, (values, columns) =>
    model.learnMany(values, labels, {
      columns,
      late,
      weights: given(weights),
      trusted: given(trusted),
      sources: given(sources),
      auditOf: given(auditOf),
    }),
  );
  return (
    many ??
    rowByRow(model, batch, onBadRow, (row) => {
      const label = labels[row];
      if (label === null) return { prediction: model.predict(batch.features(row)), suspicion: 0 };
      return model.learn(batch.features(row), label, {
        weight: weights[row],
        trusted: trusted[row],
        source: sources[row] ?? undefined,
        auditOf: auditOf[row] ?? undefined,
        answered: batch.answered?.[row] ?? undefined,
        late,
      });
    })
  );
}

export function predictBatch(model: Predictor, batch: Batch, onBadRow: OnBadRow): Outcome<Predictions> {
  return (
    whole(batch, (values, columns) => model.predictMany(values, { columns })) ??
    rowByRow(model, batch, onBadRow, (row) => ({ prediction: model.predict(batch.features(row)), suspicion: 0 }))
  );
}

function given<Item>(list: Item[]): Item[] | undefined {
  return list.length > 0 ? list : undefined;
}

function whole<Result extends Predictions>(
  { numeric, mixed }: Batch,
  run: (values: NumericRows, columns: readonly string[]) => Result,
): Outcome<Result> | undefined {
  try {
    const result = numeric ? run(numeric.values, numeric.columns) : mixed && run(mixed.rows, mixed.columns);
    return result && { result, unused: new Set() };
  } catch (error) {
    // The model is untouched, so going row by row finds the line and keeps the rows before it.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function rowByRow(
  model: Predictor,
  batch: Batch,
  onBadRow: OnBadRow,
  run: (row: number) => LearnResult,
): Outcome<LearnManyResult> {
  const unused = new Set<number>();
  let failure: RowError | undefined;
  const results = batch.lines.map((line, row) => {
    try {
      if (!failure) return run(row);
    } catch (error) {
      if (onBadRow) onBadRow(atLine(line, error));
      else failure = atLine(line, error);
    }
    unused.add(row);
    return undefined;
  });
  return { result: pack([...model.classes], results), unused, failure };
}

/** Single results in the form that `learnMany` gives. */
function pack(classes: readonly Label[], results: readonly (LearnResult | undefined)[]): LearnManyResult {
  const texts = classes.map(String);
  const indexOf = new Map<Label | null, number>(classes.map((label, at) => [label, at]));
  const predicted = new Int32Array(results.length).fill(-1);
  const confidence = new Float64Array(results.length);
  const suspicion = new Float64Array(results.length);
  const probabilities = new Float64Array(results.length * classes.length);
  results.forEach((result, row) => {
    if (!result) return;
    predicted[row] = indexOf.get(result.prediction.label) ?? -1;
    confidence[row] = result.prediction.confidence;
    suspicion[row] = result.suspicion;
    for (let at = 0; at < texts.length; at++) {
      const probability = result.prediction.probabilities[texts[at]];
      if (typeof probability === 'number') probabilities[row * texts.length + at] = probability;
    }
  });
  return { classes, predicted, confidence, probabilities, suspicion };
}

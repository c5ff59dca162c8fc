// Turns format 1, which release 0.1.0 wrote, into format 2. Format 1 was that release's objects as they lay in memory,
// so its numbers and names are written out here: they must not follow the kernels when those change.
import type { Matrix, Values } from '../kernels/table.ts';
import { indices } from '../kernels/table.ts';
import { check } from './checks.ts';
import { describeColumns } from './format-1-columns.ts';

/** Nothing here is checked. A part that is missing throws or becomes undefined, which the schemas then refuse. */
// oxlint-disable-next-line typescript/no-explicit-any
type Old = any;

/** The value that an old online model gets for each option that format 1 did not have. */
const ADDED_OPTIONS = { grow: true };
const LEAD = 4;
const MOST_LINKS = 128;
const MOST_TOKEN_COLUMNS = 128;
const SLOW_HEADS = ['steady', 'supple', 'robust', 'young'];
const FAST_LANES = ['correction', 'instant', 'lastLabel', 'labelAverage'];
const SPARSE_HEADS = ['tokens', 'tail', 'cells'];

const padded = (count: number): number => (count + 3) & ~3;
const ofLayer = (name: string, layer: number): string => (layer === 0 ? name : `${name}:${layer + 1}`);
const byName = <T>(names: readonly string[], value: (index: number) => T): Record<string, T> =>
  Object.fromEntries(names.map((name, index) => [name, value(index)]));

/** Part of a table whose rows are padded. */
function pick(table: Old, rows = indices(table.rows), columns = indices(table.columns)): Matrix<Values> {
  const stride = padded(table.columns);
  const isInside = rows.every((row) => row < table.rows && (columns.at(-1) ?? -1) < table.columns);
  check(isInside && table.values.length === table.rows * stride, 'a table has the wrong shape');
  const values = new table.values.constructor(rows.length * columns.length);
  let at = 0;
  for (const row of rows) for (const column of columns) values[at++] = table.values[row * stride + column];
  return { rows: rows.length, columns: columns.length, values };
}

const rowOf = (table: Old, row: number): Values => pick(table, [row]).values;
const columnOf = (table: Old, column: number): Values => pick(table, undefined, [column]).values;
/** One head's rows, in a table that has a row for each output and head. */
const headOf = (table: Old, head: number, heads: number, columns: number[]): Matrix<Values> =>
  pick(table, indices(table.rows / heads, head, heads), columns);

/** The columns of `count` padded layers from column `first` on that hold a unit. */
function unitColumns(hidden: number, count: number, first: number): number[] {
  return indices(count).flatMap((layer) => indices(hidden, first + layer * padded(hidden)));
}

function encoder({ schema, scaler, vocabulary }: Old): { model: object; trainer: object } {
  const [centres, gains, offsets, spreads, counts, chances, streaks] = indices(7).map((i) =>
    rowOf(scaler.statistics, i),
  );
  const scales = { centres, gains, offsets, counts, chances, courses: new Float64Array(centres.length) };
  const { literal, profile } = describeColumns(schema, scales);
  const columns = schema.names.length;
  return {
    model: {
      schema: { ...schema, readings: new Int32Array(columns), format1: { columns, literal } },
      scales,
      vocabulary: vocabulary.hashes,
      profile,
    },
    trainer: {
      version: 1,
      scales: { spreads, streaks, trends: new Float64Array(streaks.length), ...scaler.counts },
      vocabulary: { counts: vocabulary.counts, hand: vocabulary.hand },
      learned: 0,
      sample: {
        inherits: true,
        events: new Float64Array(0),
        widths: new Int32Array(0),
        kinds: new Uint8Array(0),
        values: new Float32Array(0),
      },
      probes: { open: [], done: new Uint8Array(columns), nextRound: 0 },
    },
  };
}

function map(layers: Old, { usualLength, lengthGain }: Old): object {
  const weights = ({ bias, inputWeights, layerWeights }: Old): object => ({
    bias: rowOf(bias, 0),
    inputWeights: pick(inputWeights),
    layerWeights: pick(layerWeights),
  });
  return { version: 1, usualLength, lengthGain, layers: layers.map((layer: Old) => layer && weights(layer)) };
}

/** The factors were made from an earlier moment, which was not kept. They are remade from the latest. */
function preconditioner(old: Old, features: number[]): object {
  const below = (width: number): number[] => features.filter((column) => column < width);
  const columns = below(old.width);
  const starts = [0];
  for (let row = 1; row < old.width; row++) starts.push(starts[row - 1] + padded(row));
  const packed = rowOf(old.moment, 0);
  const lower = Float32Array.from(
    columns.flatMap((row, i) => columns.slice(0, i + 1).map((at) => packed[starts[row] + at])),
  );
  return {
    moment: { mass: old.mass, sum: { size: columns.length, lower } },
    factored: null,
    ages: SLOW_HEADS.map((_, head) => old.ages[head] ?? 0),
    refresh: null,
    sample: pick(old.sample, undefined, below(old.sample.columns)),
    sampleMass: old.sampleMass,
    rowsSeen: old.rowsSeen,
    rowsFolded: old.rowsFolded,
  };
}

function bank(old: Old, names: string[], features: number[]): { model: object; trainer: object } {
  const { weights, velocities, rows, slopes, rowWeights, filled } = old;
  const inBatch = indices(filled.size);
  const batch = {
    size: rows.rows,
    mass: filled.mass,
    rows: pick(rows, inBatch, features),
    rowWeights: pick(rowWeights, [0], inBatch).values,
    slopes: byName(names, (head) => pick(slopes, inBatch, indices(slopes.columns / 4, head, 4))),
    velocities: byName(names, (head) => headOf(velocities, head, names.length, features)),
  };
  const { seen, age, youngSeen, youngAge, nextRefresh, adopted, steps } = old;
  const own = old.preconditioner
    ? {
        seen,
        age,
        youngSeen,
        youngAge,
        nextRefresh,
        stepped: 0,
        adopted,
        preconditioner: preconditioner(old.preconditioner, features),
      }
    : { steps };
  return {
    model: byName(names, (head) => headOf(weights, head, names.length, features)),
    trainer: { version: 1, batch, ...own },
  };
}

function fast({ weights, recent, lastInputs, counts }: Old, features: number[]): { model: object; trainer: object } {
  const [residuals, usualResiduals, lastLabel, labelAverage] = indices(4).map((i) => columnOf(recent, i));
  const [correction, instant] = [0, 1].map((head) => headOf(weights, head, 2, features));
  const { awake, usualGap, steps, runs, runsVariance } = counts;
  return {
    model: { awake, correction, instant, lastLabel, labelAverage, lastInputs: rowOf(lastInputs, 0), usualGap },
    trainer: { version: 1, residuals, usualResiduals, steps, runs, runsVariance },
  };
}

function sparse({ weights }: Old): { model: object; trainer: object } {
  return {
    model: { weights: pick(weights, undefined, indices(weights.columns - 1, 1)) },
    trainer: { version: 1, precisions: columnOf(weights, 0) },
  };
}

/** `names` has a name for each lane. A lane with no prior variance was off. */
function filter(old: Old, names: string[]): { model: object; trainer: object } {
  const [value, low, high, priorVariance, size, weight] = indices(6).map((row) => rowOf(old.parameters, row));
  const on = indices(names.length).filter((lane) => priorVariance[lane] > 0);
  const covariance = pick(old.covariance, on, on);
  const noise = names.indexOf('noise');
  if (noise >= 0) {
    // The noise's parameter was its share, and is now the log-odds of that, with a belief that starts afresh.
    value[noise] = Math.log(value[noise] / (1 - value[noise]));
    [low[noise], high[noise], priorVariance[noise], size[noise]] = [-10, 2.2, 1.44, 1];
    const at = on.indexOf(noise);
    for (let i = 0; i < on.length; i++) {
      covariance.values[at * on.length + i] = covariance.values[i * on.length + at] = i === at ? 0.1 : 0;
    }
  }
  const scoring = on.filter((lane) => names[lane] !== 'noise');
  return {
    model: {
      weights: Object.fromEntries(scoring.map((lane) => [names[lane], weight[lane]])),
      biases: rowOf(old.classes, 0),
      shares: rowOf(old.classes, 1),
    },
    trainer: {
      version: 1,
      labels: old.counts.labels,
      parameters: on.map((i) => ({
        name: names[i],
        value: value[i],
        low: low[i],
        high: high[i],
        priorVariance: priorVariance[i],
        size: size[i],
      })),
      covariance,
    },
  };
}

function onlineHeads({ options, learner }: Old): {
  heads: [string, { model: object; trainer: object }][];
  lanes: string[];
} {
  const { hidden, layers, depth } = options;
  const { banks, fast: fastHeads, sparse: sparseHeads } = learner.heads;
  const isPlain = options.heads === 'plain';
  const stacked = depth === 'stacked' ? layers : 1;
  const links = Math.min(MOST_LINKS, learner.encoder.schema.columnOf.length);
  const features = [0, 1, ...unitColumns(hidden, stacked, LEAD), ...indices(links, LEAD + stacked * padded(hidden))];
  const bankNames = isPlain ? ['plain'] : SLOW_HEADS;
  const bankLanes = banks.flatMap((_: Old, layer: number) => indices(4).map((i) => ofLayer(bankNames[i], layer)));
  return {
    heads: [
      ...banks.map((old: Old, i: number) => [ofLayer(isPlain ? 'plain' : 'slow', i), bank(old, bankNames, features)]),
      ...fastHeads.map((old: Old, i: number) => [ofLayer('fast', i), fast(old, features)]),
      ...sparseHeads.map((old: Old, i: number) => [SPARSE_HEADS[i], sparse(old)]),
    ],
    lanes: [...SPARSE_HEADS, 'noise', ...bankLanes, ...(isPlain ? [] : FAST_LANES)],
  };
}

function online(state: Old): object {
  const { learner } = state;
  const { examples, correctsFlips, ...counts } = learner.counts;
  const { inUse, ...calibratorCounts } = learner.calibrator.counts;
  const { proven, ...noiseCounts } = learner.meter.latest;
  const { heads, lanes } = onlineHeads(state);
  const laterHeads = state.options.heads === 'plain' ? [] : ['text', 'crosses', 'trees'];
  const layer = (name: 'model' | 'trainer'): object =>
    Object.fromEntries([...heads.map(([head, own]) => [head, own[name]]), ...laterHeads.map((head) => [head, null])]);
  const features = encoder(learner.encoder);
  const blend = filter(learner.blend, lanes);
  const calibration = filter(learner.calibrator.filter, ['temperature']);
  const [selectionExcess, selectionVariance] = [0, 1].map((row) =>
    learner.classes.length > 0 ? rowOf(learner.calibrator.tilt, row) : new Float64Array(1),
  );
  const [cutoffs, predicted, anchors, masses] = indices(4).map((row) => rowOf(learner.meter.classes, row));
  const classExamples = rowOf(learner.classExamples, 0);
  const [steady, supple, robust] = rowOf(learner.leads, 0);
  return {
    model: {
      options: { ...ADDED_OPTIONS, ...state.options },
      labels: learner.classes,
      examples,
      encoder: features.model,
      map: map(learner.heads.layers, learner.heads.length),
      heads: layer('model'),
      blend: blend.model,
      noise: {
        fitted: rowOf(learner.blend.parameters, 0)[lanes.indexOf('noise')],
        confirmed: proven,
        hidden: 0,
        skill: 1,
      },
      ahead: null,
      correctsFlips,
      calibrator: { inUse, filter: calibration.model, heads: null },
    },
    trainer: {
      counts: { version: 1, classExamples, keepChances: classExamples.map(() => 1), lessons: examples, ...counts },
      encoder: features.trainer,
      heads: layer('trainer'),
      blend: blend.trainer,
      noise: {
        version: 1,
        ...noiseCounts,
        agreement: 100,
        agreementVariance: 100,
        classes: { cutoffs, predicted, anchors, masses },
        anchorLabels: pick(learner.meter.counts),
      },
      calibrator: {
        version: 1,
        ...calibratorCounts,
        heads: null,
        audits: 0,
        misses: 0,
        lastLabel: 0,
        sameClass: 0,
        selectionExcess,
        selectionVariance,
        filter: calibration.trainer,
      },
      drift: { version: 1, drifts: learner.drifts, youth: 0, ...learner.detector, leads: { steady, supple, robust } },
      rests: null,
      ahead: null,
      order: null,
      labels: null,
      concepts: { version: 1, trialRows: 0, changedRows: 0, parked: [] },
    },
  };
}

/** The columns of a batch model's weights that belong to a feature. */
function batchFeatures({ options, network }: Old, width: number): number[] {
  const { schema, vocabulary } = network.encoder;
  const tokens = vocabulary.inputs.filter((input: number) => input < 0).length;
  const sparseTokens = tokens > MOST_TOKEN_COLUMNS ? tokens : 0;
  const linksAt = ['elm', 'helm'].includes(options.model) ? 0 : LEAD;
  const links = options.directLinks ? schema.columnOf.length : 0;
  const tokensAt = linksAt + padded(links);
  const unitsAt = tokensAt + padded(tokens - sparseTokens);
  return [
    ...(linksAt > 0 ? [0, 1] : []),
    ...indices(links, linksAt),
    ...indices(tokens - sparseTokens, tokensAt),
    ...unitColumns(options.hidden, (width - sparseTokens - unitsAt) / padded(options.hidden), unitsAt),
    ...indices(sparseTokens, width - sparseTokens),
  ];
}

function batch(state: Old): object {
  const { network, banks } = state;
  const { model, trainer } = encoder(network.encoder);
  return {
    model: {
      ...state,
      network: { encoder: model, map: map(network.layers, network), range: network.range ?? null },
      banks: banks.map(({ weights, ...solution }: Old) => ({
        weights: pick(weights, undefined, batchFeatures(state, weights.columns)),
        ...solution,
      })),
    },
    trainer: { encoder: trainer },
  };
}

export function fromFormat1(tree: unknown): unknown {
  const { kind, state } = tree as Old;
  return { kind, ...(kind === 'batch' ? batch(state) : online(state)) };
}

import { delayHistogram } from '../../../src/stream/delays.ts';
import { LabelJoin, type Scores } from '../../../src/stream/index.ts';
import type { ClassCounts, Histogram, PipelineTotals } from '../stats.ts';

const CONFIDENCE_BOUNDS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];
const LATENCY_BOUNDS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600];

type Tree = { [key: string]: number | Tree };

export function emptyTotals(): PipelineTotals {
  const scores = { rows: 0, correct: 0, abstentions: 0, majorityCorrect: 0, lastLabelCorrect: 0 };
  return {
    events: 0,
    labels: 0,
    learned: 0,
    suspects: 0,
    drifts: 0,
    reviews: 0,
    changes: 0,
    publishedBytes: 0,
    deadLetters: 0,
    commits: 0,
    restores: 0,
    throttledSeconds: 0,
    predicted: classCounts(),
    abstentions: 0,
    confidence: emptyHistogram(CONFIDENCE_BOUNDS),
    latency: emptyHistogram(LATENCY_BOUNDS),
    scores: { ...scores, labelled: classCounts(), hits: classCounts() },
    logLoss: { sum: 0, count: 0 },
    join: joinTotals(new LabelJoin()),
  };
}

/** One run of one task adds to `counts` as it works. Only `settle`, called after a commit, moves the process's totals. */
export class Meter {
  readonly counts: PipelineTotals = emptyTotals();
  readonly #settled: PipelineTotals = emptyTotals();
  readonly #totals: PipelineTotals;

  constructor(totals: PipelineTotals) {
    this.#totals = totals;
  }

  settle(): void {
    addGrowth(this.#totals as unknown as Tree, this.counts as unknown as Tree, this.#settled as unknown as Tree);
  }
}

export function observe(histogram: Histogram, value: number): void {
  const { bounds, counts } = histogram;
  let bucket = 0;
  while (bucket < bounds.length && value > bounds[bucket]) bucket++;
  counts[bucket]++;
  histogram.sum += value;
}

export function scoreTotals(scores: Scores): PipelineTotals['scores'] {
  const [labelled, hits] = [classCounts(), classCounts()];
  for (const { label, rows, recall } of scores.summary().classes) {
    labelled[String(label)] = rows;
    hits[String(label)] = Math.round(rows * (recall ?? 0));
  }
  return { ...scores.counts(), labelled, hits };
}

export function joinTotals(join: Pick<LabelJoin, 'stats'>): PipelineTotals['join'] {
  const {
    pendingEvents: _events,
    pendingLabels: _labels,
    bytes: _bytes,
    keptShare: _share,
    delay,
    ...counts
  } = join.stats();
  return { ...counts, delay: delayHistogram(delay) };
}

/** Adds to `totals` what each number has gained since `settled`, and brings `settled` up to date. */
function addGrowth(totals: Tree, counts: Tree, settled: Tree): void {
  for (const [key, value] of Object.entries(counts)) {
    if (typeof value !== 'number') {
      addGrowth(totals[key] as Tree, value, settled[key] as Tree);
      continue;
    }
    totals[key] = ((totals[key] as number) ?? 0) + (value - ((settled[key] as number) ?? 0));
    settled[key] = value;
  }
}

function emptyHistogram(bounds: number[]): Histogram {
  return { bounds: [...bounds], counts: Array.from({ length: bounds.length + 1 }, () => 0), sum: 0 };
}

function classCounts(): ClassCounts {
  return Object.create(null);
}

import { type ClassifierOptions, OnlineClassifier } from 'hrvfl';
import { learnOnline } from 'hrvfl/rxjs';
import { from } from 'rxjs';
import type { Example } from '../cases.ts';
import { asParsed, INPUTS, mixedRows, numberRows } from './generated.ts';
import { type Peer, PEERS, runPeer } from './peers.ts';
import { runVowpalWabbit } from './shapes.ts';

const DISTINCT_ROWS = 100_000;
const FILE_ROWS = 1_000_000;
const RECORD_REPEATS = 5;
const ROWS_PER_CALL = 10_000;

/** One way to predict and learn the workload. */
export interface Contender {
  name: string;
  rows: number;
  /** Runs a new model over the rows. */
  seconds(): number;
}

const examples = lazy(() => asParsed(numberRows(DISTINCT_ROWS)));
const mixed = lazy(() => asParsed(mixedRows(DISTINCT_ROWS)));

export const CONTENDERS = {
  vwPairsFile: vowpalWabbitReader('VW -q', '-q xx'),
  many: learnMany('`learnMany`', {}),
  plain: learnMany("`learnMany`, `heads: 'plain'`", { heads: 'plain' }),
  vwFile: vowpalWabbitReader('VW linear', ''),
  vwNetworkFile: vowpalWabbitReader('VW --nn 10', '--nn 10 --inpass'),
  learn: learnEach('`learn`', examples),
  mixed: learnEach('`learn`, mixed records', mixed),
  vwMixed: rowByRow(PEERS.vw, 50_000, 'VW linear, Python API, mixed records', mixed),
  vwPairsMixed: rowByRow(PEERS.vwPairs, 20_000, 'VW -q, Python API, mixed records', mixed),
  operator: onRecords('`learnOnline`', (model) => from(examples()).pipe(learnOnline(model)).subscribe()),
  vw: rowByRow(PEERS.vw, 50_000, 'VW linear, Python API'),
  vwPairs: rowByRow(PEERS.vwPairs, 20_000, 'VW -q, Python API'),
  vwNetwork: rowByRow(PEERS.vwNetwork, 20_000, 'VW --nn 10, Python API'),
  stdlib: rowByRow(PEERS.stdlib, 50_000),
  moaTree: rowByRow(PEERS.moaTree, 50_000),
  moaForest: rowByRow(PEERS.moaForest, 1000),
  moaSmallForest: rowByRow(
    { ...PEERS.moaForest, learner: `${PEERS.moaForest.learner} -s 10` },
    5000,
    'MOA ARF, 10 trees',
  ),
  riverLogistic: rowByRow(PEERS.riverLogistic, 20_000),
  riverTree: rowByRow(PEERS.riverTree, 10_000),
  riverForest: rowByRow(PEERS.riverForest, 10_000),
  riverPatches: rowByRow(PEERS.riverPatches, 5000),
} satisfies Record<string, Contender>;

function vowpalWabbitReader(name: string, options: string): Contender {
  const rows = FILE_ROWS;
  const sample = { name: 'numbers', rows, dataFolder: '' };
  return { name: `${name}, text file`, rows, seconds: () => runVowpalWabbit(sample, options).seconds };
}

function rowByRow(peer: Peer, rows: number, name = peer.name, records = examples): Contender {
  const passes = peer.toolkit.needsWarmUp ? 2 : 1;
  return { name, rows, seconds: () => runPeer(peer, records().slice(0, rows), { passes }).seconds[passes - 1] };
}

function learnEach(name: string, records: () => Example[]): Contender {
  return onRecords(name, (model) => {
    for (const { features, label } of records()) model.learn(features, label);
  });
}

function learnMany(name: string, options: ClassifierOptions): Contender {
  const batches = lazy(() =>
    Array.from({ length: DISTINCT_ROWS / ROWS_PER_CALL }, (_, call) => {
      const batch = examples().slice(call * ROWS_PER_CALL, (call + 1) * ROWS_PER_CALL);
      const rows = Float64Array.from(batch.flatMap(({ features }) => Object.values(features)));
      return { rows, labels: batch.map(({ label }) => label) };
    }),
  );
  return inProcess(name, FILE_ROWS / DISTINCT_ROWS, options, (model) => {
    for (const { rows, labels } of batches()) model.learnMany(rows, labels, { columns: INPUTS });
  });
}

function onRecords(name: string, pass: (model: OnlineClassifier) => void): Contender {
  return inProcess(name, RECORD_REPEATS, {}, pass);
}

function inProcess(
  name: string,
  repeats: number,
  options: ClassifierOptions,
  pass: (model: OnlineClassifier) => void,
): Contender {
  const warmUp = lazy(() => pass(new OnlineClassifier(options)));
  const rows = DISTINCT_ROWS * repeats;
  return {
    name,
    rows,
    seconds() {
      warmUp();
      const model = new OnlineClassifier(options);
      const seconds = time(() => {
        for (let repeat = 0; repeat < repeats; repeat++) pass(model);
      });
      if (model.version !== rows) throw new Error(`${name} learned ${model.version} of ${rows} rows`);
      return seconds;
    },
  };
}

function time(work: () => unknown): number {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}

import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type ClassifierOptions, OnlineClassifier } from 'hrvfl';
import { learnOnline } from 'hrvfl/rxjs';
import { from } from 'rxjs';
import { type Peer, PEERS, runPeer } from './peers.ts';
import { ensureInstalled, PYTHON } from './toolkits.ts';
import { csvFile, INPUTS, speedExamples, vowpalWabbitFile } from './workload.ts';

const DISTINCT_ROWS = 100_000;
const FILE_REPEATS = 20;
const RECORD_REPEATS = 5;
const ROWS_PER_CALL = 10_000;

/** One way to predict and learn the workload. */
export interface Contender {
  name: string;
  rows: number;
  /** Runs a new model over the rows. */
  seconds(): number;
}

const examples = lazy(() => speedExamples(DISTINCT_ROWS));
const csv = lazy(() => csvFile(examples(), FILE_REPEATS));

export const CONTENDERS = {
  command: {
    name: '`hrvfl learn`, CSV file',
    rows: DISTINCT_ROWS * FILE_REPEATS,
    seconds: () => commandSeconds(csv()),
  },
  vwPairsFile: vowpalWabbitReader(PEERS.vwPairs),
  many: learnMany('`learnMany`', {}),
  plain: learnMany("`learnMany`, `heads: 'plain'`", { heads: 'plain' }),
  vwFile: vowpalWabbitReader(PEERS.vw),
  vwNetworkFile: vowpalWabbitReader(PEERS.vwNetwork, 5),
  learn: onRecords('`learn`', (model) => {
    for (const { features, label } of examples()) model.learn(features, label);
  }),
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

/** The whole process of `hrvfl learn` on a CSV file. */
export function commandSeconds(path: string): number {
  const require = createRequire(import.meta.url);
  const main = join(dirname(require.resolve('hrvfl/package.json')), require('hrvfl/package.json').bin.hrvfl);
  return processSeconds(process.execPath, [main, 'learn', path, '--label', 'label']);
}

export function processSeconds(command: string, args: string[]): number {
  return time(() => execFileSync(command, args, { stdio: 'pipe' }));
}

/** The makers' wheel has no `vw` executable. Its module runs the same native reader and learner threads. */
function vowpalWabbitReader(peer: Peer, repeats = FILE_REPEATS): Contender {
  const file = lazy(() => vowpalWabbitFile(examples(), repeats));
  return {
    name: `${peer.name}, text file`,
    rows: DISTINCT_ROWS * repeats,
    seconds() {
      ensureInstalled(peer.toolkit);
      const options = [...peer.learner.split(' '), '--binary', '--quiet', '--data', file()];
      return processSeconds(PYTHON, ['-m', 'vowpalwabbit', ...options]);
    },
  };
}

function rowByRow(peer: Peer, rows: number, name = peer.name): Contender {
  const passes = peer.toolkit.needsWarmUp ? 2 : 1;
  return { name, rows, seconds: () => runPeer(peer, examples().slice(0, rows), { passes }).seconds[passes - 1] };
}

function learnMany(name: string, options: ClassifierOptions): Contender {
  const batches = lazy(() =>
    Array.from({ length: DISTINCT_ROWS / ROWS_PER_CALL }, (_, call) => {
      const batch = examples().slice(call * ROWS_PER_CALL, (call + 1) * ROWS_PER_CALL);
      const rows = Float64Array.from(batch.flatMap(({ features }) => Object.values(features)));
      return { rows, labels: batch.map(({ label }) => label) };
    }),
  );
  return inProcess(name, FILE_REPEATS, options, (model) => {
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

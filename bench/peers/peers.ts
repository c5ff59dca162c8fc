import { execFileSync } from 'node:child_process';
import type { Example } from '../cases.ts';
import { oneHot, standardised, vowpalWabbitLines } from './encodings.ts';
import { ensureInstalled, moa, river, stdlib, type Toolkit, vowpalWabbit } from './toolkits.ts';

export interface Peer {
  name: string;
  toolkit: Toolkit;
  /** Tells the toolkit's runner which learner to make. */
  learner: string;
  encode(rows: Example['features'][]): unknown[];
  /** Too slow for more than one seed. */
  slow?: boolean;
}

/**
 * What a runner reads from standard input. In each of `passes` timed passes, a new model predicts row `i` and then
 * learns row `i - delay`. Labels are class indices; the true ones stay behind.
 */
export interface Task<Row = unknown> {
  learner: string;
  rows: Row[];
  labels: number[];
  classes: number;
  delay: number;
  seed: number;
  passes: number;
}

/** What a runner prints: the last pass's class indices (-1 for no prediction) and each pass's time. */
export interface Outcome {
  predicted: number[];
  seconds: number[];
}

const riverPeer = (name: string, learner: string): Peer => ({ name, toolkit: river, learner, encode: (rows) => rows });
const moaPeer = (name: string, learner: string): Peer => ({ name, toolkit: moa, learner, encode: (rows) => rows });
const vowpalWabbitPeer = (name: string, learner: string): Peer => ({
  name,
  toolkit: vowpalWabbit,
  learner,
  encode: (rows) => vowpalWabbitLines(standardised(rows)),
});

export const PEERS = {
  vw: vowpalWabbitPeer('VW linear', '--loss_function logistic'),
  vwPairs: vowpalWabbitPeer('VW -q', '--loss_function logistic -q xx'),
  vwNetwork: vowpalWabbitPeer('VW --nn 10', '--loss_function logistic --nn 10 --inpass'),
  stdlib: { name: 'stdlib', toolkit: stdlib, learner: '{}', encode: (rows) => oneHot(standardised(rows)) },
  moaTree: moaPeer('MOA HT', 'trees.HoeffdingTree'),
  riverLogistic: riverPeer('River LR', 'logistic'),
  riverTree: riverPeer('River HAT', 'hat'),
  riverForest: { ...riverPeer('River ARF', 'arf'), slow: true },
  moaForest: { ...moaPeer('MOA ARF', 'meta.AdaptiveRandomForest'), slow: true },
  riverPatches: { ...riverPeer('River SRP', 'srp'), slow: true },
} satisfies Record<string, Peer>;

export function runPeer(
  peer: Peer,
  examples: readonly Example[],
  { delay = 0, seed = 0, passes = 1 } = {},
): { predicted: (string | undefined)[]; seconds: number[] } {
  ensureInstalled(peer.toolkit);
  const classes = [...new Set(examples.map(({ label }) => label))].sort();
  const task: Task = {
    learner: peer.learner,
    rows: peer.encode(examples.map(({ features }) => features)),
    labels: examples.map(({ label }) => classes.indexOf(label)),
    classes: classes.length,
    delay,
    seed,
    passes,
  };
  const [command, ...args] = peer.toolkit.runner;
  const output = execFileSync(command, args, { input: JSON.stringify(task), encoding: 'utf8', maxBuffer: Infinity });
  const { predicted, seconds } = JSON.parse(output) as Outcome;
  return { predicted: predicted.map((index) => classes[index]), seconds };
}

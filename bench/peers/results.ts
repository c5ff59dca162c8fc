import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';
import { type Example, loadCase } from '../cases.ts';
import { type Peer, runPeer } from './peers.ts';

const HEADER = 'peer,version,case,noise,delay,seed,accuracy';

export interface Trial {
  name: string;
  noise: number;
  /** How many later rows are predicted before a row's label is learned. */
  delay: number;
  seed: number;
}

/** Accuracy against the true labels. The first `delay` rows, which every learner must guess at, are left out. */
export function score(examples: readonly Example[], predicted: readonly unknown[], delay: number): number {
  const right = examples.filter(({ truth }, row) => row >= delay && predicted[row] === truth);
  return right.length / (examples.length - delay);
}

/** The peers' accuracies, kept in a CSV file because measuring them all takes an hour. */
export class PeerResults {
  readonly #path: string;
  readonly #accuracies: Map<string, number>;

  constructor(path = fileURLToPath(new URL('results.csv', import.meta.url))) {
    this.#path = path;
    const rows = parse(readFileSync(path), { from: 2 });
    this.#accuracies = new Map(rows.map((cells) => [cells.slice(0, -1).join(), Number(cells.at(-1))]));
  }

  get(peer: Peer, trial: Trial): number | undefined {
    return this.#accuracies.get(keyOf(peer, trial));
  }

  /** Runs the peer and saves the file, so that an interrupted benchmark carries on where it stopped. */
  measure(peer: Peer, trial: Trial, dataFolder: string): void {
    const examples = loadCase(dataFolder, trial.name, trial);
    this.#accuracies.set(keyOf(peer, trial), score(examples, runPeer(peer, examples, trial).predicted, trial.delay));
    const lines = [...this.#accuracies].map(([key, accuracy]) => `${key},${accuracy.toFixed(5)}`).sort();
    writeFileSync(this.#path, `${[HEADER, ...lines].join('\n')}\n`);
  }
}

function keyOf(peer: Peer, { name, noise, delay, seed }: Trial): string {
  return [peer.name, peer.toolkit.version, name, noise, delay, seed].join();
}

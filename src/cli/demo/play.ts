import { setTimeout as sleep } from 'node:timers/promises';
import type { OnlineClassifier } from '../../index.ts';
import { type DemoExample, demoStream } from '../../stream/generators/demo.ts';
import type { Feed } from './feed.ts';
import { Lap } from './lap.ts';
import type { View } from './view.ts';

export interface PlayOptions {
  rows: number;
  seed: number;
  /** Rows a second; Infinity for no waiting. */
  rate: number;
  signal: AbortSignal;
  view?: View;
  feed?: Feed;
}

const FRAMES_A_SECOND = 10;
const MOST_ROWS_A_FRAME = 2000;

/** Runs the model through the demo's stream once, or until the signal aborts. */
export async function playLap(model: OnlineClassifier, options: PlayOptions): Promise<Lap> {
  const { rows, seed, rate, signal, view, feed } = options;
  const lap = new Lap(rows);
  const rowsAFrame = Math.min(MOST_ROWS_A_FRAME, Math.ceil(rate / FRAMES_A_SECOND));
  let drifted = false;
  const stopListening = model.onDrift(() => (drifted = true));
  let frame: DemoExample[] = [];
  let due = performance.now();

  for (const example of demoStream({ rows, seed })) {
    drifted = false;
    const result = model.learn(example.features, example.label);
    lap.add(example, result, drifted);
    if (frame.push(example) < rowsAFrame && lap.total.rows < rows) continue;
    await feed?.(frame);
    view?.update(lap);
    // Time lost to a stall is not made up in a burst. Even a wait of 0 lets signals and scrapes in.
    due = Math.max(performance.now(), due + (1000 * frame.length) / rate);
    await sleep(Math.max(0, due - performance.now()), undefined, { signal }).catch(() => {});
    if (signal.aborted) break;
    frame = [];
  }
  stopListening();
  return lap;
}

import type { InputHealth, Predictor } from '../../../src/index.ts';
import type { Log } from '../log.ts';

/** Judging a wide model's inputs takes a while, so it gets at most this share of the time. */
const SHARE_OF_TIME = 0.01;
const LOG_EVERY_MS = 10_000;
const MOST_INPUTS_LOGGED = 20;

/** Keeps the health of the served model's inputs, and logs its changes. */
export class InputWatch {
  health: InputHealth[] = [];
  readonly #log: Log;
  #checked = { events: 0, dueAt: 0 };
  #logged = { faults: '', dueAt: 0 };

  constructor(log: Log) {
    this.#log = log;
  }

  /** Call it now and then, with the number of events scored so far. */
  check(model: Partial<Predictor> | undefined, events: number): void {
    const now = performance.now();
    if (model?.inputHealth && events !== this.#checked.events && now >= this.#checked.dueAt) {
      this.health = model.inputHealth();
      this.#checked = { events, dueAt: now + (performance.now() - now) / SHARE_OF_TIME };
    }
    const broken = this.health.filter(({ status }) => status !== 'ok');
    const faults = broken.map(({ input, status }) => `${input} ${status}`).join();
    if (faults === this.#logged.faults || now < this.#logged.dueAt) return;
    this.#logged = { faults, dueAt: now + LOG_EVERY_MS };
    if (broken.length === 0)
      return this.#log({ level: 'info', message: 'All inputs are as the model learned them again' });
    // The detail is left out, since its figures come from the records.
    const inputs = broken.slice(0, MOST_INPUTS_LOGGED).map(({ input, status }) => ({ input, status }));
    this.#log({
      level: 'warn',
      message: 'Some inputs are not as the model learned them',
      count: broken.length,
      inputs,
    });
  }
}

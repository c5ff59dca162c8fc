// A clock that leaps from one timer to the next, once nothing else is left to run.
import { Heap } from '../../../src/stream/heap.ts';

export const EPOCH = 1_800_000_000_000;

export class VirtualTime {
  now = 0;
  #timers = new Heap('place', ({ order }) => order);
  #order = 0;

  /** Gives the function that cancels it. */
  after(milliseconds, ring) {
    const timer = { ring, order: this.#order++, place: -1 };
    this.#timers.add(timer, this.now + milliseconds);
    return () => timer.place >= 0 && this.#timers.remove(timer);
  }

  /** Ends early if the signal aborts. */
  sleep(milliseconds, signal) {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const cancel = this.after(milliseconds, wake);
      function wake() {
        cancel();
        signal?.removeEventListener('abort', wake);
        resolve();
      }
      signal?.addEventListener('abort', wake);
    });
  }

  /** Runs the timers until `work` has settled. */
  run(work) {
    let hasSettled = false;
    const step = () => {
      if (hasSettled) return;
      this.now = this.#timers.leastKey ?? this.now;
      for (let timer = this.#timers.least; this.#timers.leastKey === this.now; timer = this.#timers.least) {
        this.#timers.remove(timer);
        timer.ring();
      }
      // From a microtask, the next tick comes only when all the others have run.
      queueMicrotask(() => process.nextTick(step));
    };
    setImmediate(step);
    return work.finally(() => (hasSettled = true));
  }
}

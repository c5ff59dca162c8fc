// An object on a thread of its own, whose methods are called one at a time.
import { on } from 'node:events';
import { parentPort, type Transferable, Worker } from 'node:worker_threads';

type Methods<Target> = Record<keyof Target, (...args: never[]) => unknown>;

export class Thread<Target extends Methods<Target>> {
  readonly #worker: Worker;
  readonly #replies: AsyncIterator<unknown[]>;

  /** `source` is one of `#threads`, which calls `serveOnThread`. It finds `start` in its `workerData`. */
  constructor(source: string, start?: unknown) {
    this.#worker = new Worker(source, { eval: true, workerData: start, execArgv: [] });
    this.#replies = on(this.#worker, 'message');
  }

  /** An error ends the thread. */
  async call<Name extends keyof Target>(
    name: Name,
    ...args: Parameters<Target[Name]>
  ): Promise<ReturnType<Target[Name]>> {
    this.#worker.postMessage([name, args]);
    return (await this.#replies.next()).value[0];
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}

/** `movable` gives the buffers of a reply that are handed over, and not copied. */
export function serveOnThread<Target extends Methods<Target>>(
  target: Target,
  movable: (reply: unknown) => Transferable[] = () => [],
): void {
  parentPort?.on('message', ([name, args]: [keyof Target, never[]]) => {
    const reply = target[name](...args);
    parentPort?.postMessage(reply, movable(reply));
  });
}

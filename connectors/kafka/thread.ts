// An object on a thread of its own, whose methods are called one at a time.
import { on } from 'node:events';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { parentPort, type Transferable, Worker } from 'node:worker_threads';

type Methods<Target> = Record<keyof Target, (...args: never[]) => unknown>;

export class Thread<Target extends Methods<Target>> {
  readonly #worker: Worker;
  readonly #replies: AsyncIterator<unknown[]>;

  /** `entry` is a module under this folder that calls `serveOnThread`. It finds `start` in its `workerData`. */
  constructor(entry: string, start?: unknown) {
    // Found from the package's root, since a thread can only load compiled code.
    const root = pathToFileURL(createRequire(import.meta.url).resolve('hrvfl/package.json'));
    this.#worker = new Worker(new URL(`dist/connectors/kafka/${entry}.js`, root), { workerData: start, execArgv: [] });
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

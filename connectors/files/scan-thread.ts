import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Scan } from './scan.ts';
import { type ScanRequest, scanBlock } from './scan-block.ts';

/** A thread takes about as long to start as this many characters take to scan. */
const WORTH_A_THREAD = 4 * 2 ** 20;

/** Scans on a second thread once the input proves large, so that the first is free to learn. */
export class ScanThread {
  #scanned = 0;
  #worker: Worker | undefined;
  #ready = false;
  readonly #waiting: { request: ScanRequest; resolve: (scan: Scan | undefined) => void }[] = [];

  async scan(request: ScanRequest): Promise<Scan | undefined> {
    this.#scanned += request.text.length;
    if (!this.#worker && this.#scanned > WORTH_A_THREAD && availableParallelism() > 1) this.#worker = this.#start();
    if (!this.#ready) return scanBlock(request);
    this.#worker?.ref();
    this.#worker?.postMessage(request);
    return new Promise((resolve) => this.#waiting.push({ request, resolve }));
  }

  close(): void {
    this.#scanned = -Infinity;
    this.#ready = false;
    void this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(new URL('./scan-worker.js', import.meta.url), { execArgv: [] });
    worker.on('message', (message: Scan | undefined | 'ready') => {
      if (message === 'ready') this.#ready = this.#scanned > 0;
      else this.#waiting.shift()?.resolve(message);
      if (this.#waiting.length === 0) worker.unref();
    });
    // A bundler may have left the worker's file behind. The thread only adds speed, so the work carries on here.
    worker.on('error', () => {
      this.#ready = false;
      for (const { request, resolve } of this.#waiting.splice(0)) resolve(scanBlock(request));
    });
    return worker;
  }
}

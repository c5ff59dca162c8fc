import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Turns Ctrl-C, or a request to end, into an abort, so that the command can keep its work. It then exits with the
 * status that shells expect. Further signals are ignored, as npm passes on the one that the terminal also sent.
 */
export function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      process.exitCode ??= 128 + constants.signals[signal];
      controller.abort();
    });
  }
  return controller.signal;
}

/** Aborts, and does not crash, when whoever reads standard output or error has gone, as `head` does. */
export function abortOnClosedOutput(): AbortSignal {
  const controller = new AbortController();
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') {
      process.stderr.write(`hrvfl: cannot write the output: ${error.message}\n`);
      process.exitCode = 1;
    }
    controller.abort();
  });
  return controller.signal;
}

import { TestScheduler } from 'rxjs/testing';
import { expect } from 'vitest';

export function marbles(run) {
  new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(run);
}

/** Everything that a synchronous stream emits; it fails if the stream errors or has not completed. */
export function collect(stream$) {
  const values = [];
  let end = 'still open';
  stream$.subscribe({ next: (value) => values.push(value), error: (e) => (end = e), complete: () => (end = 'done') });
  expect(end).toBe('done');
  return values;
}

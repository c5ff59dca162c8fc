import { from, lastValueFrom, Observable, type ObservableInput, Subject, takeUntil, tap } from 'rxjs';

/**
 * Like `from(source).pipe(concatMap(handle))`, but takes the next item only when `handle` has completed for the last.
 * RxJS has no backpressure, so the plain form reads a whole file into memory while a slow sink works.
 *
 * Unsubscribing or an error closes the source. Subscribers share it, so subscribe once.
 */
export function pullEach<T, R>(
  source: AsyncIterable<T> | Iterable<T>,
  handle: (item: T) => ObservableInput<R>,
): Observable<R> {
  return new Observable((subscriber) => {
    const stop$ = new Subject<void>();
    const emit = tap<R>((value) => subscriber.next(value));

    async function pull(): Promise<void> {
      for await (const item of source) {
        if (subscriber.closed) return;
        await lastValueFrom(from(handle(item)).pipe(emit, takeUntil(stop$)), { defaultValue: undefined });
        if (subscriber.closed) return;
      }
    }

    pull().then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return () => stop$.next();
  });
}

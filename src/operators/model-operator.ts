import { map, type OperatorFunction } from 'rxjs';
import { countRejectedEvent } from '../stream/rejections.ts';
import type { Rejected } from './events.ts';
import { asRecord, isRejected, reject } from './reject.ts';

/** Maps each event through `use`, and reports the ones that the model refuses as values counted against it. */
export function modelOperator<In, Out>(
  model: object,
  use: (event: In) => Out,
): OperatorFunction<In, Out | Rejected<In>> {
  return map((value) => {
    const event = asRecord(value);
    if (isRejected(event)) return event as Rejected<In>;
    try {
      return use(event);
    } catch (error) {
      const rejected = reject(event, error);
      countRejectedEvent(model);
      return rejected;
    }
  });
}

import { OnlineClassifier, withOptions } from '../../../src/index.ts';
import { checkNamed } from '../../../src/options/named.ts';
import type { Edit } from '../stored/example-log.ts';
import type { Omission, Selection } from '../stored/model-schemas.ts';
import { type ParcelItem, type ParcelRecord, unpackParcel } from '../stored/parcels.ts';
import { teachAgain } from './teach.ts';

export type TimedParcel = ParcelRecord & { timestamp: number };

/** A model in the making, beside the live one. It replaces that only if every step succeeds. */
export class Draft {
  model: OnlineClassifier;
  readonly counts = { relearned: 0, leftOut: 0 };

  constructor(snapshot: Uint8Array) {
    this.model = OnlineClassifier.restore(snapshot);
  }

  /** Learns what the live model went on to learn. */
  replay(records: ParcelRecord[]): void {
    for (const record of records) for (const item of unpackParcel(record).items) teachAgain(this.model, item);
  }

  /** As `replay`, without the selection, and without what earlier rollbacks took out. */
  relearn(records: TimedParcel[], without: Selection, omissions: Omission[]): void {
    for (const record of records) {
      const earlier = omissions.filter((omission) => covers(omission, record.offset));
      for (const item of unpackParcel(record).items) {
        if (isSelected(without, item, record)) this.counts.leftOut++;
        else if (!earlier.some(({ only }) => only === null || isSelected(only, item, record))) {
          teachAgain(this.model, item);
          this.counts.relearned++;
        }
      }
    }
  }

  edit(edit: Edit): void {
    checkNamed(this.model, edit.options, edit.retire);
    this.repeat(edit);
  }

  /** An edit that was made before may name a class or an input that only the labels left out had. */
  repeat({ options, retire }: Edit): void {
    const model = OnlineClassifier.restore(withOptions(this.model.snapshot(), options));
    const leaving = retire.map(String);
    for (const label of model.classes.filter((one) => leaving.includes(String(one)))) model.retire(label);
    this.model = model;
  }
}

export function covers({ first, next }: Omission, offset: number): boolean {
  return offset >= first && offset < next;
}

/** A label is of a span by its own timestamp, or by when it reached the learner's queue, which may be weeks later. */
function isSelected({ spans, sources }: Selection, { given, time }: ParcelItem, { timestamp }: TimedParcel): boolean {
  if (given?.source !== undefined && sources.includes(given.source)) return true;
  return spans.some(({ from, to }) => (time >= from && time <= to) || (timestamp >= from && timestamp <= to));
}

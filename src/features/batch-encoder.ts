import type { Arena } from '../kernels/arena.ts';
import { Encoder } from './encoder.ts';
import type { ColumnRoles } from './fields.ts';

/** Has an encoder read each of a batch's rows in turn, and after each calls `take` with the row's class. */
export type Pass = (encoder: Encoder, take: (label: number) => void) => void;

/** An encoder that has learned a batch of rows. Where they turn out to need other readings, it has them from the first row. */
export function encoderOfBatch(arena: Arena, roles: ColumnRoles, pass: Pass): Encoder {
  const learn = (readings: ReadonlyMap<string, number>): Encoder => {
    const encoder = new Encoder(arena, roles);
    // A value that comes once, such as a whole sentence, would give the units a way to memorise its row.
    encoder.indicators.fewestSightings = 2;
    for (const [key, bits] of readings) encoder.schema.addReadings(key, bits);
    pass(encoder, (label) => {
      encoder.study(label);
      encoder.learn();
    });
    encoder.watch.settle();
    return encoder;
  };
  const first = learn(new Map());
  return first.schema.foundReadings.size > 0 ? learn(first.schema.foundReadings) : first;
}

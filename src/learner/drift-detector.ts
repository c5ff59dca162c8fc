import type { Arena, Table } from '../kernels/arena.ts';
import { DriftDetectorStruct, DriftTuningStruct, SlowLane } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { fieldsOf, setFields } from '../kernels/struct.ts';
import type { DriftTrainer } from '../snapshot/online-schemas.ts';
import type { Tuning } from './tuning.ts';

/** Watches the first bank's mistakes for an alarm, and its young head for a drift. */
export class DriftDetector {
  readonly struct: DriftDetectorStruct;
  /** Confirmed so far. */
  drifts = 0;
  readonly #leads: Table;

  constructor(arena: Arena, { winShare, youth, ...tuning }: Tuning['drift']) {
    const evidence = { winEvidence: Math.log(2 * winShare), lossEvidence: Math.log(2 * (1 - winShare)) };
    this.#leads = arena.floats(1, countOf(SlowLane));
    this.struct = arena.struct(DriftDetectorStruct, {
      tuning: arena.constants(DriftTuningStruct, { ...tuning, ...evidence }),
      leads: this.#leads,
      youth,
    });
  }

  /** Forgets the young head's leads and the usual rate of mistakes, after a drift. */
  reset(): void {
    this.#leads.clear();
    setFields(this.struct, { rows: 0, excess: 0, grace: 0 });
  }

  save(): DriftTrainer {
    const { [SlowLane.Steady]: steady, [SlowLane.Supple]: supple, [SlowLane.Robust]: robust } = this.#leads.values;
    const sums = fieldsOf(this.struct, 'rows', 'mistakeRate', 'excess', 'grace', 'youth');
    return { version: 1, drifts: this.drifts, ...sums, leads: { steady, supple, robust } };
  }

  load({ version: _version, drifts, leads, ...sums }: DriftTrainer): void {
    this.drifts = drifts;
    setFields(this.struct, sums);
    this.#leads.set(0, SlowLane.Steady, leads.steady);
    this.#leads.set(0, SlowLane.Supple, leads.supple);
    this.#leads.set(0, SlowLane.Robust, leads.robust);
  }
}

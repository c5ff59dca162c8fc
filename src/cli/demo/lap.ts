import { type DemoExample, type DemoPhase, demoPhases } from '../../stream/generators/demo.ts';
import type { LearnResult } from '../../types.ts';

/** How many steps a lap's history has. */
export const STEPS = 50;

/** Sums over some rows. */
export interface Tally {
  rows: number;
  /** Predictions that match the true label, and the label as given. */
  right: number;
  agreed: number;
  wrongLabels: number;
  suspicion: number;
  drifts: number;
}

const emptyTally = (): Tally => ({ rows: 0, right: 0, agreed: 0, wrongLabels: 0, suspicion: 0, drifts: 0 });

/** One pass through the demo's phases, scored against the true labels that only a made-up stream has. */
export class Lap {
  readonly length: number;
  readonly total: Tally = emptyTally();
  readonly phases: (DemoPhase & { tally: Tally })[];
  readonly steps: Tally[] = [];
  /** The rows at which the model confirmed a drift. */
  readonly driftsAt: number[] = [];

  constructor(length: number) {
    this.length = length;
    this.phases = demoPhases(length).map((phase) => ({ ...phase, tally: emptyTally() }));
  }

  phaseAt(row: number): DemoPhase & { tally: Tally } {
    return this.phases.findLast(({ from }) => from <= row) ?? this.phases[0];
  }

  add({ id, label, truth }: DemoExample, { prediction, suspicion }: LearnResult, drifted: boolean): void {
    const step = (this.steps[Math.floor((STEPS * id) / this.length)] ??= emptyTally());
    for (const tally of [this.total, this.phaseAt(id).tally, step]) {
      tally.rows++;
      tally.right += Number(prediction.label === truth);
      tally.agreed += Number(prediction.label === label);
      tally.wrongLabels += Number(label !== truth);
      tally.suspicion += suspicion;
      tally.drifts += Number(drifted);
    }
    if (drifted) this.driftsAt.push(id + 1);
  }
}

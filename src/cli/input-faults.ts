import { quote } from '../../connectors/files/errors.ts';
import type { Batch } from '../../connectors/files/index.ts';
import type { InputFault } from '../report/types.ts';
import { faultsIn } from '../stream/worst-first.ts';
import type { Predictor } from '../types.ts';
import { firstFew } from './terminal.ts';

/** Rows between two looks: a fifth of those so far, and too few for a model to take a fault for normal. */
const STRIDE = { least: 1000, share: 0.2, most: 20_000 };
const MOST_FAULTS = 1000;

/** A model knows the health of its latest inputs only, so this looks now and then, and tells of each fault once. */
export class InputFaults {
  readonly #model: Predictor;
  readonly #faults = new Map<string, InputFault>();
  readonly #tell = firstFew('further input faults are not shown');
  #rows = 0;
  #nextLook = STRIDE.least;
  #line = 0;

  constructor(model: Predictor) {
    this.#model = model;
  }

  /** The first fault of each input, gravest first. */
  get all(): InputFault[] {
    return faultsIn([...this.#faults.values()]);
  }

  /** Call it once the model has had the batch. */
  after({ lines }: Batch): void {
    this.#rows += lines.length;
    this.#line = lines.at(-1) ?? this.#line;
    if (this.#rows < this.#nextLook) return;
    this.#nextLook = this.#rows + Math.min(STRIDE.most, Math.max(STRIDE.least, STRIDE.share * this.#rows));
    this.look();
  }

  look(): void {
    for (const health of faultsIn(this.#model.inputHealth())) {
      const key = `${health.status} ${health.input}`;
      if (this.#faults.has(key) || this.#faults.size === MOST_FAULTS) continue;
      this.#faults.set(key, { ...health, line: this.#line });
      this.#tell(`input ${quote(health.input)} by line ${this.#line}: ${health.status} (${health.detail})`);
    }
  }
}

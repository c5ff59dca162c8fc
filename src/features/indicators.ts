import type { Field } from './fields.ts';
import type { Scaler } from './scaler.ts';
import type { Schema } from './schema.ts';
import type { Tokens } from './tokens.ts';

const MAX_INDICATORS = 256;

/** Gives common category values inputs of their own, which the random map reads as it does numbers. */
export class Indicators {
  /** How often a value must have come before it can get one. */
  fewestSightings = 1;
  readonly #schema: Schema;
  readonly #tokens: Tokens;
  readonly #scaler: Scaler;

  constructor(schema: Schema, tokens: Tokens, scaler: Scaler) {
    this.#schema = schema;
    this.#tokens = tokens;
    this.#scaler = scaler;
  }

  /** For the values of a record whose tokens have just been learned. */
  add(): void {
    const schema = this.#schema;
    const { vocabulary } = this.#tokens;
    if (schema.indicatorCount >= MAX_INDICATORS) return;
    for (const { slot, field } of this.#tokens.valuesThat(this.#isEarned)) {
      if (schema.indicatorCount >= MAX_INDICATORS || !this.#isEarned(slot, field)) continue;
      const input = schema.addInput(field.column, vocabulary.hashAt(slot));
      vocabulary.indicate(slot, input);
      this.#scaler.resize(schema.inputCount);
      this.#scaler.markIndicator(input);
    }
  }

  /** The more indicators a column has, the more often a value must come to earn the next one. */
  readonly #isEarned = (slot: number, { column }: Field): boolean => {
    const { vocabulary } = this.#tokens;
    const count = vocabulary.countAt(slot);
    if (column < 0 || vocabulary.hasIndicator(slot) || count < this.fewestSightings) return false;
    const eighths = this.#schema.indicators[column] / 8;
    return count > eighths * eighths;
  };
}

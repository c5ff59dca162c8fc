import { valueAt } from '../../../src/features/paths.ts';
import { plainRecord } from '../../../src/features/values/plain.ts';
import type { OnlineClassifier, Predictor } from '../../../src/index.ts';
import type { KafkaRecord } from '../client/types.ts';
import type { DecodedEvent } from './decoder.ts';
import { Hook } from './hooks.ts';
import type { Codec, Output, Settings } from './options.ts';

/** Makes the records of the predictions topic. */
export class Outputs {
  readonly #reasons: number;
  readonly #carry: readonly string[];
  readonly #encode: Codec['encodePrediction'];
  readonly #hook: Hook;

  constructor({ reasons, carry, maxFailures }: Settings, { encodePrediction }: Codec) {
    this.#reasons = reasons;
    this.#carry = carry;
    this.#encode = encodePrediction;
    this.#hook = new Hook('encodePrediction', maxFailures);
  }

  of(model: Predictor, { id, features, body }: DecodedEvent): Output {
    const output: Output = { id, prediction: model.predict(features) };
    if (this.#reasons > 0) {
      const { against, inputs } = (model as OnlineClassifier).explain(features);
      output.reasons = { against, inputs: inputs.slice(0, this.#reasons) };
    }
    if (this.#carry.length > 0) {
      const fields = Object.fromEntries(this.#carry.map((path) => [path, valueAt(body, path) ?? null]));
      output.fields = plainRecord(fields) as Output['fields'];
    }
    return output;
  }

  /** Gives a promise only if there is a hook, since waiting costs more than writing. */
  encode(output: Output, event: KafkaRecord): string | Promise<Buffer> {
    const encode = this.#encode;
    if (!encode) return JSON.stringify(output);
    return this.#hook.call(event, async () => Buffer.from(await encode(output, event)));
  }
}

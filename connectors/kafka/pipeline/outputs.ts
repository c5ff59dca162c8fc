import { valueAt } from '../../../src/features/paths.ts';
import { plainRecord } from '../../../src/features/values/plain.ts';
import type { OnlineClassifier, Predictor } from '../../../src/index.ts';
import type { KafkaRecord } from '../client/types.ts';
import { scalarJson } from '../stored/json.ts';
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

  /**
   * Gives a promise only if there is a hook, since waiting costs more than writing. Fractions are slow to write, so a
   * caller that has the JSON of the prediction's probabilities may pass it.
   */
  encode(output: Output, event: KafkaRecord, probabilities?: string): string | Promise<Buffer> {
    const encode = this.#encode;
    if (encode) return this.#hook.call(event, async () => Buffer.from(await encode(output, event)));
    if (probabilities === undefined || output.reasons || output.fields) return JSON.stringify(output);
    const { label, confidence, modelVersion } = output.prediction;
    const answer = `"label":${scalarJson(label)},"confidence":${confidence},"probabilities":${probabilities}`;
    return `{"id":${scalarJson(output.id as DecodedEvent['id'])},"prediction":{${answer},"modelVersion":${modelVersion}}}`;
  }
}

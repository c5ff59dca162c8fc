import * as v from 'valibot';
import { TextStruct } from '../../../kernels/binary.ts';
import type { Attribution } from '../../attribution.ts';
import type { Head, HeadContext } from '../head.ts';
import { KeyedHead, KeyedModel, KeyedTrainer } from './keyed-head.ts';

const Model = v.strictObject({ ...KeyedModel.entries, hasMetText: v.boolean() });
type Model = v.InferOutput<typeof Model>;

/** Learns text from its words, word pairs and pieces of words. */
export class TextHead extends KeyedHead<TextStruct> implements Head<Model, KeyedTrainer> {
  readonly schemas = { model: Model, trainer: KeyedTrainer };
  readonly readsGrams = true;
  #hasMetText = false;

  constructor(context: HeadContext) {
    const { arena, encoder, tuning } = context;
    super(context, 'text', arena.struct(TextStruct, { grams: encoder.grams.list }), tuning.text);
    arena.kernels.bindText(this.struct.handle);
  }

  get inUse(): boolean {
    return this.#hasMetText;
  }

  admitTokens(): void {
    this.#hasMetText ||= this.context.encoder.grams.texts.length > 0;
  }

  handleEvent(): void {
    this.makeRoom();
  }

  explain(attribution: Attribution, laneWeights: readonly number[]): void {
    const { grams } = this.context.encoder;
    const fieldOfGram = new Map<number, string>();
    grams.texts.forEach(({ field }, i) => grams.ofText(i).forEach((gram) => fieldOfGram.set(gram, field.name)));
    for (const [gram, name] of fieldOfGram) {
      attribution.addEffect(name, this.keyEffect(attribution, laneWeights, gram));
    }
  }

  saveModel(): Model {
    return { ...this.saveKeys(), hasMetText: this.#hasMetText };
  }

  loadModel({ hasMetText, ...keys }: Model): void {
    this.#hasMetText = hasMetText;
    this.loadKeys(keys);
  }

  saveTrainer(): KeyedTrainer {
    return { version: 1, keys: this.store.saveTrainer() };
  }

  loadTrainer({ keys }: KeyedTrainer): void {
    this.store.loadTrainer(keys);
  }
}

import { checkExample, type Features, InputError } from '../../../src/index.ts';
import { idText } from '../../../src/stream/join-checks.ts';
import type { GivenLabel } from '../../../src/stream/join-types.ts';
import type { KafkaRecord } from '../client/types.ts';
import { messageOf } from '../errors.ts';
import { textOfFeatures, textOfJson } from '../stored/event-text.ts';
import { callHook } from './hooks.ts';
import type { Codec, Fields } from './options.ts';

type Body = Record<string, unknown>;
type Path = readonly string[];

export interface DecodedEvent {
  id: string | number | null;
  features: Features;
  body: Body;
  /** The record's text, if it was JSON. */
  json: string | null;
}

export interface DecodedLabel {
  id: string | number;
  given: GivenLabel;
  event?: string;
}

/** Reads events and labels out of records. Whatever is wrong with a record is thrown as an InputError. */
export class RecordDecoder {
  readonly #codec: Codec;
  readonly #maxBytes: number;
  readonly #id: Path | null;
  readonly #features: Path;
  readonly #label: Path;
  readonly #late: { weight: Path; trusted: Path };
  readonly #inline: { weight: Path | null; trusted: Path | null };
  /** Those of the other parts that lie within the features, where a label would give the answer away. */
  readonly #hidden: Path[];
  readonly #isStandard: boolean;

  constructor({ id, features, label, weight, trusted, flat, idFromKey }: Fields, codec: Codec, maxBytes: number) {
    this.#codec = codec;
    this.#maxBytes = maxBytes;
    this.#id = idFromKey ? null : (id ?? 'id').split('.');
    this.#features = flat ? [] : (features ?? 'features').split('.');
    this.#label = (label ?? 'label').split('.');
    this.#late = { weight: (weight ?? 'weight').split('.'), trusted: (trusted ?? 'trusted').split('.') };
    this.#inline = flat ? { weight: weight?.split('.') ?? null, trusted: trusted?.split('.') ?? null } : this.#late;
    this.#hidden = [this.#id, this.#label, this.#inline.weight, this.#inline.trusted]
      .filter((path): path is Path => path !== null && this.#features.every((key, depth) => key === path[depth]))
      .map((path) => path.slice(this.#features.length));
    this.#isStandard = this.#features.join('.') === 'features' && this.#hidden.length === 0;
  }

  /** Gives a promise only if there is a hook, since waiting costs more than parsing. */
  event(record: KafkaRecord): DecodedEvent | Promise<DecodedEvent> {
    const { decodeEvent } = this.#codec;
    if (decodeEvent) {
      return callHook('decodeEvent', () => decodeEvent(this.#checked(record))).then((body) =>
        this.#event(record, asBody(body), null),
      );
    }
    const json = this.#text(record);
    return this.#event(record, parse(json), json);
  }

  /** The label that came with an event, if any. */
  inlineLabel({ body }: DecodedEvent): GivenLabel | null {
    return this.#given(body, this.#inline);
  }

  /** What learning needs of the event. Its own text will do, and costs least, if it holds nothing else. */
  textOf({ features, body, json }: DecodedEvent, ignored: readonly string[] = []): string {
    let kept: unknown = features;
    for (const name of Array.isArray(features) ? [] : ignored) {
      if (typeof (features as Body)[name] !== 'object') kept = without(kept, [name]);
    }
    const isBare = json !== null && this.#isStandard && kept === features && hasOnlyStandardFields(body);
    const text = isBare ? textOfJson(json) : textOfFeatures(kept as Features, json !== null);
    if (3 * text.length > this.#maxBytes) this.#checkSize(Buffer.byteLength(text));
    return text;
  }

  /** Gives a promise only if there is a hook, as `event` does. */
  lateLabel(record: KafkaRecord): DecodedLabel | Promise<DecodedLabel> {
    const { decodeLabel } = this.#codec;
    if (!decodeLabel) return this.#lateLabel(record, parse(this.#text(record)));
    return callHook('decodeLabel', () => decodeLabel(this.#checked(record))).then((body) =>
      this.#lateLabel(record, asBody(body)),
    );
  }

  #lateLabel(record: KafkaRecord, body: Body): DecodedLabel {
    const [id, given] = [this.#idOf(record, body), this.#given(body, this.#late)];
    if (id === null) throw new InputError(`The label has no ${this.#id ? `"${this.#id.join('.')}" field` : 'key'}`);
    if (given === null) throw new InputError(`The label has no "${this.#label.join('.')}" field`);
    return { id, given };
  }

  #event(record: KafkaRecord, body: Body, json: string | null): DecodedEvent {
    let features = valueAt(body, this.#features);
    if (typeof features !== 'object' || features === null) {
      throw new InputError(
        `The event has no "${this.#features.join('.')}" object. If its features are at the top level, use --flat.`,
      );
    }
    for (const path of this.#hidden) features = without(features, path);
    return { id: this.#idOf(record, body), features: features as Features, body, json };
  }

  #idOf({ key }: KafkaRecord, body: Body): DecodedEvent['id'] {
    const id = this.#id ? valueAt(body, this.#id) : key?.toString();
    if (id == null) return null;
    const text = idText(id);
    return typeof id === 'number' ? id : text;
  }

  #given(body: Body, paths: { weight: Path | null; trusted: Path | null }): GivenLabel | null {
    const label = valueAt(body, this.#label) as GivenLabel['label'] | null | undefined;
    if (label == null) return null;
    checkExample(NO_FEATURES, label);
    const weight = (paths.weight && valueAt(body, paths.weight)) ?? undefined;
    const trusted = (paths.trusted && valueAt(body, paths.trusted)) ?? undefined;
    if (weight !== undefined && !Number.isFinite(weight)) throw new InputError("A label's weight must be a number");
    if (trusted !== undefined && typeof trusted !== 'boolean') throw new InputError('"trusted" must be true or false');
    return { label, weight: weight as number | undefined, trusted };
  }

  #text(record: KafkaRecord): string {
    // Trimming also drops the byte-order mark of a file that was piped into a console producer.
    return this.#checked(record).value.toString().trimStart();
  }

  #checked(record: KafkaRecord): KafkaRecord & { value: Buffer } {
    if (record.value === null) throw new InputError('The record has no value');
    this.#checkSize(record.value.length);
    return record as KafkaRecord & { value: Buffer };
  }

  #checkSize(bytes: number): void {
    if (bytes > this.#maxBytes) throw new InputError(`The record has ${bytes} bytes; the limit is ${this.#maxBytes}`);
  }
}

const NO_FEATURES = {};
const STANDARD_FIELDS = new Set(['id', 'features', 'label', 'weight', 'trusted']);

function hasOnlyStandardFields(body: Body): boolean {
  for (const key in body) if (!STANDARD_FIELDS.has(key)) return false;
  return true;
}

function parse(json: string): Body {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw new InputError(`The record is not JSON: ${messageOf(error)}`);
  }
  return asBody(value);
}

function asBody(value: unknown): Body {
  if (typeof value === 'object' && value !== null) return value as Body;
  throw new InputError(`A record must be an object, not ${value === null ? 'null' : typeof value}`);
}

function valueAt(body: Body, path: Path): unknown {
  let value: unknown = body;
  for (const key of path) value = (value as Body | null | undefined)?.[key];
  return value;
}

function without(value: unknown, [key, ...deeper]: Path): unknown {
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return value;
  const { [key]: inner, ...rest } = value as Body;
  return deeper.length === 0 ? rest : { ...rest, [key]: without(inner, deeper) };
}

import { valueAt, without } from '../../../src/features/paths.ts';
import { openRecord, plainRecord } from '../../../src/features/values/plain.ts';
import { type Features, InputError, type Label } from '../../../src/index.ts';
import { checkLabel } from '../../../src/labels/classes.ts';
import { checkGivenLabel, idText } from '../../../src/stream/join-checks.ts';
import type { GivenLabel } from '../../../src/stream/join-types.ts';
import type { KafkaRecord } from '../client/types.ts';
import { messageOf } from '../errors.ts';
import { textOfFeatures, textOfJson } from '../stored/event-text.ts';
import type { SentLabel } from '../stored/sent-label.ts';
import { Hook } from './hooks.ts';
import type { Codec, Fields } from './options.ts';
import { REVIEW_FIELD } from './review-queue.ts';

type Body = Record<string, unknown>;
type Id = string | number;

const NOTES = ['weight', 'trusted', 'source', 'auditOf'] as const;

/** Where a label and what is said of it lie. Those that are left out are not read. */
type LabelPaths = { label: string } & Pick<Fields, (typeof NOTES)[number]>;

const STANDARD_PATHS: LabelPaths = { label: 'label', ...Object.fromEntries(NOTES.map((name) => [name, name])) };
const STANDARD_FIELDS = new Set(['id', 'features', ...Object.keys(STANDARD_PATHS)]);

export interface DecodedEvent {
  id: Id | null;
  features: Features;
  body: Body;
  /** The record's text, if it was JSON. */
  json: string | null;
}

/** A row that comes back from review brings the text of its event, and so needs no join. */
export type DecodedLabel = { given: SentLabel } & ({ id: Id; event?: undefined } | { id: Id | null; event: string });

/**
 * Finds events and labels in records, and leaves the reading of values to the features layer. Whatever is wrong with a
 * record is thrown as an InputError.
 */
export class RecordDecoder {
  readonly #codec: Codec;
  readonly #hooks: Record<'event' | 'label', Hook>;
  readonly #maxBytes: number;
  /** Null for the record's key, and for features that are the whole record. */
  readonly #id: string | null;
  readonly #features: string | null;
  readonly #late: LabelPaths;
  readonly #inline: LabelPaths;
  readonly #isSourceNamed: boolean;
  /** Those of the other parts that lie within the features, where a label would give the answer away. */
  readonly #hidden: string[];
  readonly #isStandard: boolean;

  constructor(fields: Fields, codec: Codec, maxBytes: number, maxFailures?: number) {
    const { id = 'id', features = 'features', flat, idFromKey, ...named } = fields;
    this.#codec = codec;
    this.#hooks = { event: new Hook('decodeEvent', maxFailures), label: new Hook('decodeLabel', maxFailures) };
    this.#maxBytes = maxBytes;
    this.#id = idFromKey ? null : id;
    this.#features = flat ? null : features;
    this.#late = { ...STANDARD_PATHS, ...named };
    this.#inline = flat ? { label: 'label', ...named } : this.#late;
    this.#isSourceNamed = named.source !== undefined;
    const prefix = flat ? '' : `${features}.`;
    this.#hidden = [...(idFromKey ? [] : [id]), ...Object.values(this.#inline)]
      .filter((path) => path.startsWith(prefix))
      .map((path) => path.slice(prefix.length));
    this.#isStandard = this.#features === 'features' && this.#hidden.length === 0;
  }

  /** Gives a promise only if there is a hook, since waiting costs more than parsing. */
  event(record: KafkaRecord): DecodedEvent | Promise<DecodedEvent> {
    const { decodeEvent } = this.#codec;
    const value = this.#valueOf(record);
    if (decodeEvent) {
      const decoding = this.#hooks.event.call(record, async () => asBody(await decodeEvent(record)));
      return decoding.then((body) => this.#event(record, body, null));
    }
    const json = jsonOf(value);
    return this.#event(record, parse(json), json);
  }

  /** The label that came with an event, if any. */
  inlineLabel({ body }: DecodedEvent): GivenLabel | null {
    return this.#given(body, this.#inline);
  }

  /** What learning needs of the event. Its own text will do, and costs least, if it holds nothing else. */
  textOf({ features, body, json }: DecodedEvent, ignored: readonly string[] = []): string {
    let kept = features;
    for (const name of Array.isArray(features) ? [] : ignored) {
      if (Object.hasOwn(features, name) && typeof (features as Body)[name] !== 'object') kept = without(kept, name);
    }
    const isBare = json !== null && this.#isStandard && kept === features && hasOnlyStandardFields(body);
    return this.#checked(isBare ? textOfJson(json) : textOfFeatures(kept));
  }

  /** Gives a promise only if there is a hook, as `event` does. */
  lateLabel(record: KafkaRecord): DecodedLabel | Promise<DecodedLabel> {
    const { decodeLabel } = this.#codec;
    const value = this.#valueOf(record);
    if (!decodeLabel) return this.#lateLabel(record, parse(jsonOf(value)));
    const decoding = this.#hooks.label.call(record, async () => asBody(await decodeLabel(record)));
    return decoding.then((body) => this.#lateLabel(record, body));
  }

  #lateLabel(record: KafkaRecord, body: Body): DecodedLabel {
    // The review queue's records have one shape, whatever that of the other labels.
    const isChecked = body[REVIEW_FIELD] != null;
    const [idPath, paths] = isChecked ? ['id', STANDARD_PATHS] : [this.#id, this.#late];
    const [id, given] = [idOf(record, body, idPath), this.#given(body, paths)];
    if (given === null) throw new InputError(`The label has no "${paths.label}" field`);
    if (given.auditOf !== undefined && body.answered != null) {
      given.answered = fieldOf(body, 'answered') as Label;
      checkLabel(given.answered);
    }
    if (isChecked && body.features != null) {
      return { id, given, event: this.#checked(textOfFeatures(plainRecord(body.features))) };
    }
    if (id === null) throw new InputError(`The label has no ${idPath === null ? 'key' : `"${idPath}" field`}`);
    return { id, given };
  }

  #event(record: KafkaRecord, body: Body, json: string | null): DecodedEvent {
    const path = this.#features;
    const found = path === null ? body : this.#isStandard ? body.features : valueAt(body, path);
    if (typeof found !== 'object' || found === null) {
      throw new InputError(`The event has no "${path}" object. If its features are at the top level, use --flat.`);
    }
    let features = found;
    for (const hidden of this.#hidden) features = without(features, hidden);
    // The learner gets them as text, so the scorer must see no more than text can hold.
    if (json === null) features = plainRecord(features);
    return { id: idOf(record, body, this.#id), features, body, json };
  }

  #given(body: Body, paths: LabelPaths): SentLabel | null {
    const label = fieldOf(body, paths.label);
    if (label === undefined) return null;
    const given = {
      label,
      weight: fieldOf(body, paths.weight),
      trusted: fieldOf(body, paths.trusted),
      source: this.#sourceOf(fieldOf(body, paths.source)),
      auditOf: fieldOf(body, paths.auditOf),
    } as GivenLabel;
    checkGivenLabel(given);
    return given;
  }

  /** Debezium's envelope has a record called `source`, which names nobody. */
  #sourceOf(value: unknown): unknown {
    if (typeof value === 'number') return String(value);
    return typeof value === 'string' || this.#isSourceNamed ? value : undefined;
  }

  #valueOf({ value }: KafkaRecord): Buffer {
    if (value === null) throw new InputError('The record has no value');
    this.#checkSize(value.length);
    return value;
  }

  #checked(text: string): string {
    if (3 * text.length > this.#maxBytes) this.#checkSize(Buffer.byteLength(text));
    return text;
  }

  #checkSize(bytes: number): void {
    if (bytes > this.#maxBytes) throw new InputError(`The record has ${bytes} bytes; the limit is ${this.#maxBytes}`);
  }
}

/** Trimming also drops the byte-order mark of a file that was piped into a console producer. */
export function jsonOf(value: Buffer): string {
  return value.toString().trimStart();
}

export function parse(json: string): Body {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw new InputError(`The record is not JSON: ${messageOf(error)}`);
  }
  return asBody(value);
}

function asBody(value: unknown): Body {
  if (typeof value === 'object' && value !== null) return openRecord(value) as Body;
  throw new InputError(`A record must be an object, not ${value === null ? 'null' : typeof value}`);
}

/** Undefined for a null, and without a path. Most are a plain value at the top of the record, or absent. */
function fieldOf(body: Body, path: string | undefined): unknown {
  if (path === undefined) return undefined;
  const value = body[path];
  if (typeof value === 'string' || typeof value === 'number') return value;
  return value === undefined && !path.includes('.') ? undefined : (valueAt(body, path) ?? undefined);
}

function idOf({ key }: KafkaRecord, body: Body, path: string | null): Id | null {
  const id = path === null ? key?.toString() : fieldOf(body, path);
  if (id == null) return null;
  const text = idText(id);
  return typeof id === 'number' ? id : text;
}

function hasOnlyStandardFields(body: Body): boolean {
  for (const key in body) if (!STANDARD_FIELDS.has(key)) return false;
  return true;
}

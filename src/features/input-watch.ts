import { diagnose } from '../health/diagnose.ts';
import { LearnedSample } from '../health/learned-sample.ts';
import { Observation } from '../health/observation.ts';
import { checkProfile } from '../health/profile.ts';
import { RecentSample } from '../health/recent-sample.ts';
import { Tally } from '../health/tally.ts';
import type { InputHealth } from '../health/types.ts';
import type { Arena } from '../kernels/arena.ts';
import { AttentionStruct } from '../kernels/binary.ts';
import type { EncoderTrainer, Profile } from '../snapshot/feature-schemas.ts';
import type { FieldTree } from './fields.ts';
import { MOST_OBSERVED, Observer, type Walk } from './observer.ts';
import { Probes } from './probes.ts';
import type { Schema } from './schema.ts';
import type { Vocabulary } from './vocabulary.ts';

const MOST_NEW = 256;
const ABSENT = new Tally();

type Saved = Pick<EncoderTrainer, 'learned' | 'sample' | 'probes'>;

/** Takes a second look at some records: at recent ones for their health, and at learned ones for how to read them too. */
export class InputWatch {
  /** Tells the kernels which rows they must leave to the host. */
  readonly struct: AttentionStruct;
  readonly #schema: Schema;
  readonly #fields: FieldTree;
  readonly #observer: Observer;
  readonly #probes: Probes;
  readonly #learned = new LearnedSample();
  readonly #seen = new Observation();
  #recent = new RecentSample();

  constructor(arena: Arena, fields: FieldTree, schema: Schema, vocabulary: Vocabulary) {
    this.struct = arena.struct(AttentionStruct, {});
    this.#schema = schema;
    this.#fields = fields;
    this.#observer = new Observer(fields, schema, vocabulary);
    this.#probes = new Probes(schema);
  }

  /** For every record that is read. */
  see(walk: Walk): void {
    if (this.struct.unwatched-- > 0) return;
    this.#observer.observe(walk, this.#recent.next());
    this.struct.unwatched = this.#recent.gap;
  }

  /** For every record that is learned. */
  study(walk: Walk, label: number, isBatch: boolean): void {
    const event = ++this.struct.learned;
    if (event < this.struct.due) return;
    this.#observer.observe(walk, this.#seen);
    const width = Math.min(MOST_OBSERVED, this.#schema.keys.length);
    if (event >= this.#learned.due && width > 0) {
      this.#learned.add(event, this.#seen, width, (key) => this.#schema.columnNamed(key));
    }
    this.#probes.add(event, this.#seen, label, isBatch);
    this.#schedule();
  }

  /** Ends the studying of a batch of rows, of which it keeps only the profile. */
  settle(): void {
    this.#learned.settle();
    this.#probes.close();
    this.struct.learned = 0;
  }

  health(): InputHealth[] {
    const [profile, tallies, events] = [this.profile(), this.#recent.tallies(), this.#recent.size];
    const healthOf = (input: string): InputHealth => ({
      input,
      ...diagnose(tallies.get(input) ?? ABSENT, events, profile, this.#schema.columnNamed(input)),
    });
    const isRead = (input: string): boolean => !this.#fields.isIgnored(input);
    const unknown = [...tallies.keys()].filter((input) => this.#schema.columnNamed(input) < 0 && isRead(input));
    const arrivals = unknown.map(healthOf).filter(({ status }) => status === 'new');
    const known = this.#schema.givenNames(MOST_OBSERVED).filter(isRead);
    return [...known.map(healthOf), ...arrivals.slice(0, MOST_NEW)];
  }

  /** From here on the two share their recent events. */
  inherit(previous: InputWatch): void {
    this.#recent = previous.#recent;
    this.struct.unwatched = previous.struct.unwatched;
  }

  profile(): Profile {
    return this.#learned.profile(this.struct.learned);
  }

  loadProfile(profile: Profile): void {
    checkProfile(profile, this.#schema.keys.length);
    this.#learned.inherited = profile;
  }

  save(): Saved {
    return { learned: this.struct.learned, sample: this.#learned.save(), probes: this.#probes.save() };
  }

  load({ learned, sample, probes }: Saved): void {
    this.struct.learned = learned;
    this.#learned.load(sample, this.#schema.keys.length);
    this.#probes.load(probes);
    this.#schedule();
  }

  #schedule(): void {
    this.struct.due = this.#probes.areOpen ? 0 : this.#learned.due;
  }
}

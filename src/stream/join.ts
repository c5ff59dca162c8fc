import { MemoryStore } from './join-memory.ts';
import { resolveJoinOptions } from './join-options.ts';
import { JoinRules } from './join-rules.ts';
import type { GivenLabel, JoinEntry, JoinOptions } from './join-types.ts';

/**
 * Matches labels to events by id, in either order, and scores the prediction that each event carried.
 *
 * It has no clock. Each event and label brings its own time, and those two alone decide whether they are close enough
 * to match; `advance` ends the waits that have run out. With record times from two sources, advance to the time that
 * the slower one has reached.
 *
 * With a default label, silence is a label too, but is known only when the wait ends. So that the labels that do come
 * are not learned ahead of it, every event then waits out `ttl`, and `advance` gives them all in the order of their times.
 */
export class LabelJoin<E = unknown, L extends GivenLabel = GivenLabel> extends JoinRules<E, L> {
  readonly #store: MemoryStore<E, L>;

  constructor(options: JoinOptions<E, L> = {}) {
    const resolved = resolveJoinOptions(options);
    const store = new MemoryStore<E, L>(resolved.maxPending, resolved.maxBytes, resolved.sizeOf);
    super(resolved, store);
    this.#store = store;
  }

  /** Rebuilds a join from `entries()`, or from what `onChange` reported, oldest first for any one id. */
  static restore<E, L extends GivenLabel = GivenLabel>(
    changes: Iterable<readonly [id: string, entry: JoinEntry<E, L> | null]>,
    options?: JoinOptions<E, L>,
  ): LabelJoin<E, L> {
    const join = new LabelJoin(options);
    const held = [...new Map(changes)].filter((pair): pair is [string, JoinEntry<E, L>] => pair[1] !== null);
    for (const [id, entry] of held.sort(([, a], [, b]) => a.sequence - b.sequence)) join.adopt(id, entry);
    return join;
  }

  *entries(): Generator<[id: string, entry: JoinEntry<E, L>]> {
    for (const { id, entry } of this.#store.slots.values()) yield [id, entry];
  }
}

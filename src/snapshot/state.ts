/** A part of a model that knows how to save itself, and to load what it saved into a new twin. */
export interface Stateful<Saved = unknown> {
  save(): Saved;
  load(saved: Saved): void;
}

export type SavedState = Record<string, unknown>;

function isStateful(value: unknown): value is Stateful {
  return typeof value === 'object' && value !== null && 'load' in value;
}

/** The fields of `state`, with each stateful part replaced by what it saves. */
export function saveState(state: object): SavedState {
  return Object.fromEntries(Object.entries(state).map(([key, part]) => [key, isStateful(part) ? part.save() : part]));
}

/** Loads the fields of `state` in their order, so that a part may rely on those before it. */
export function loadState(state: object, saved: SavedState): void {
  for (const [key, part] of Object.entries(state)) {
    if (!(key in saved)) throw new Error(`its part "${key}" is missing`);
    if (isStateful(part)) part.load(saved[key]);
    else Reflect.set(state, key, saved[key]);
  }
}

/** Parts of which a new twin has just as many. */
export function statefulList(parts: readonly Stateful[]): Stateful<unknown[]> {
  return {
    save: () => parts.map((part) => part.save()),
    load: (saved) => parts.forEach((part, i) => part.load(saved[i])),
  };
}

/** A part whose snapshot is the fields of its `state`. */
export abstract class Part implements Stateful<SavedState> {
  protected abstract readonly state: object;

  save(): SavedState {
    return saveState(this.state);
  }

  load(saved: SavedState): void {
    loadState(this.state, saved);
  }
}

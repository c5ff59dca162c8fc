// Every display shows only so many sources and inputs, so they agree here on which matter most.
import type { InputHealth, InputStatus, ModelStats } from '../types.ts';

const GRAVEST_FIRST: readonly InputStatus[] = ['missing', 'changed-type', 'shifted', 'new', 'one-off'];

/** The bad sources, then the others, each by how many wrong labels they have given. */
export function worstSources(sources: ModelStats['sources']): ModelStats['sources'] {
  return sources.toSorted(
    (a, b) => Number(b.isBad) - Number(a.isBad) || b.labels * b.noiseRate - a.labels * a.noiseRate,
  );
}

/** The inputs that are not `ok`. */
export function faultsIn<Input extends InputHealth>(health: readonly Input[]): Input[] {
  return GRAVEST_FIRST.flatMap((wanted) => health.filter(({ status }) => status === wanted));
}

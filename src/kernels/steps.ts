// Lets a model be opened a little at a time, by code that otherwise runs straight through.

type Step = () => void;

/** Set only while a step of `inSteps` runs. */
let putOff: Step[] | undefined;

/** Runs the steps in order: now, or within `inSteps` after the current one. Code that follows must not depend on them. */
export function stepwise(...steps: Step[]): void {
  if (putOff) putOff.push(...steps);
  else for (const step of steps) step();
}

/** As `stepwise`, for a loop over `count` items, of which `size` take well under a millisecond. True if it is done. */
export function slicewise(count: number, size: number, work: (from: number, to: number) => void): boolean {
  if (!putOff || (count <= size && putOff.length === 0)) {
    work(0, count);
    return true;
  }
  for (let from = 0; from < count; from += size) putOff.push(() => work(from, Math.min(count, from + size)));
  return false;
}

/** Runs `start`, then all that it put off, and yields after each step. */
export function* inSteps(start: Step): Generator<void, void> {
  for (const stack = [start]; stack.length > 0; yield) {
    const added: Step[] = (putOff = []);
    try {
      stack.pop()?.();
    } finally {
      putOff = undefined;
    }
    for (let i = added.length - 1; i >= 0; i--) stack.push(added[i]);
  }
}

// Tells codes from quantities by their labels. Along a quantity the classes' shares change smoothly or in steps; along
// a code each value differs from both its neighbours, and in the same direction.

/** In standard errors: the first as chance would spread the sum, and the second as its own terms do. */
const EVIDENCE = 5;
const BREADTH = 2;
/** Rare values are compared with several neighbours on each side, until these have so many labels. */
const NEIGHBOURS = 12;

/** How many pairs of labels agree, one from each list. */
function matches(a: readonly number[], b: readonly number[]): number {
  let count = 0;
  for (const label of a) for (const other of b) count += Number(label === other);
  return count;
}

function agreement(a: readonly number[], b: readonly number[]): number {
  return matches(a, b) / (a.length * b.length);
}

function neighbours(groups: readonly (readonly number[])[], of: number, step: number): number[] {
  const labels: number[] = [];
  for (let at = of + step; groups[at] && labels.length < NEIGHBOURS; at += step) labels.push(...groups[at]);
  return labels;
}

/** The variance of one pair's agreement, beyond what each label's own class explains. */
function pairVariance(labels: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  const moment = (power: number): number =>
    [...counts.values()].reduce((sum, count) => sum + (count / labels.length) ** power, 0);
  return moment(2) - 2 * moment(3) + moment(2) ** 2;
}

/**
 * Takes the labels that came with each value. With p the classes' shares at a value, it sums unbiased estimates of
 * (p − p below)·(p − p above), which is at most zero wherever the shares only rise or fall.
 */
export function zigzags(labelsByValue: ReadonlyMap<number, readonly number[]>): boolean {
  const groups = [...labelsByValue].sort(([a], [b]) => a - b).map(([, labels]) => labels);
  let [sum, squares, weights] = [0, 0, 0];
  for (let i = 1; i + 1 < groups.length; i++) {
    const own = groups[i];
    if (own.length < 2) continue;
    const [below, above] = [neighbours(groups, i, -1), neighbours(groups, i, 1)];
    const [l, n, r] = [below.length, own.length, above.length];
    const within = (matches(own, own) - n) / (n * (n - 1));
    const bend = within - agreement(own, below) - agreement(own, above) + agreement(below, above);
    const weight = 1 / (2 / (n * (n - 1)) + 1 / (n * l) + 1 / (n * r) + 1 / (l * r));
    sum += weight * bend;
    squares += (weight * bend) ** 2;
    weights += weight;
  }
  return sum > BREADTH * Math.sqrt(squares) && sum > EVIDENCE * Math.sqrt(weights * pairVariance(groups.flat()));
}

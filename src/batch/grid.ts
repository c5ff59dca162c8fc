import { type FitOptions, type ResolvedFitOptions, resolveFitOptions } from './options.ts';

const MOST_CANDIDATES = 10_000;

/** The values to try for each option. Every combination is tried. */
export type Grid = { readonly [Name in keyof FitOptions]?: readonly NonNullable<FitOptions[Name]>[] };

export interface Candidate {
  settings: FitOptions;
  options: ResolvedFitOptions;
}

/** Checks every combination of the grid's values, each laid over the base options. */
export function candidatesOf(base: FitOptions, grid: Grid, rows: number): Candidate[] {
  let all: FitOptions[] = [{}];
  for (const [name, values] of Object.entries(grid)) {
    if (!Array.isArray(values) || values.length === 0) throw new TypeError(`grid.${name} must list some values`);
    if (all.length * values.length > MOST_CANDIDATES) {
      throw new RangeError(`the grid has more than ${MOST_CANDIDATES} combinations`);
    }
    all = all.flatMap((settings) => values.map((value) => ({ ...settings, [name]: value })));
  }
  return all.map((settings) => ({ settings, options: resolveFitOptions({ ...base, ...settings }, rows) }));
}

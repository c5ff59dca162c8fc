export type { Rows } from './examples.ts';
export { fit } from './fit.ts';
export { FittedModel, type Solution } from './fitted-model.ts';
export type { Grid } from './grid.ts';
export { MODELS, type ModelName } from './models.ts';
export type { FitOptions, ResolvedFitOptions } from './options.ts';
export {
  crossValidate,
  gridSearch,
  type SearchOptions,
  type SearchResult,
  type ValidationOptions,
  type ValidationResult,
} from './validation.ts';

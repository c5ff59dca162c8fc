import type { Label, ManyOptions } from '../types.ts';
import { Examples, type Rows } from './examples.ts';
import { FittedModel } from './fitted-model.ts';
import { type FitOptions, resolveFitOptions } from './options.ts';
import { Trainer } from './trainer.ts';

/**
 * Fits a model of Akhtar et al., "Advancing RVFL networks: Robust classification with the HawkEye loss function", or of
 * Katuwal et al., "Random vector functional link neural network based ensemble deep learning".
 *
 * ```ts
 * const model = fit([{ amount: 12.5 }, { amount: 9000 }], ['genuine', 'fraud'], { model: 'edrvfl' });
 * model.predict({ amount: 9.9 }).label; // 'genuine'
 * ```
 */
export function fit<L extends Label = Label>(
  rows: Rows,
  labels: ArrayLike<NoInfer<L>>,
  options: FitOptions<NoInfer<L>> & ManyOptions = {},
): FittedModel<L> {
  const { columns, ...settings } = options;
  const examples = Examples.of(rows, labels, { columns });
  const resolved = resolveFitOptions(settings as FitOptions, examples.count);
  return new FittedModel(new Trainer(examples, [resolved]).fit(resolved, true));
}

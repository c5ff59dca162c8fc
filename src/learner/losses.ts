/** In the kernels' order. */
export const LOSSES = ['hawkeye', 'squared', 'huber'] as const;

export type Loss = (typeof LOSSES)[number];

/** What the kernels need to take a loss's derivative. */
export interface LossSettings {
  /** An index into `LOSSES`. */
  kind: number;
  a: number;
  epsilon: number;
  oneSided: boolean;
}

/** In the kernels' order. */
export const ACTIVATIONS = ['relu', 'sigmoid', 'sine', 'radbas', 'tribas', 'tansig'] as const;

export type Activation = (typeof ACTIVATIONS)[number];

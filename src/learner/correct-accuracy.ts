/** The accuracy against the true labels that would show as `observed` when this share of labels is wrong, evenly. */
export function correctAccuracy(observed: number, noiseRate: number, classes: number): number {
  if (classes < 2) return observed;
  const luck = noiseRate / (classes - 1);
  return Math.min(1, Math.max(0, (observed - luck) / Math.max(1 - noiseRate - luck, 0.05)));
}

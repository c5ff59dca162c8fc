export interface Architecture {
  /** `stacked` reads all layers with one set of weights, `ensemble` each with its own, and `last` only the last. */
  reads: 'stacked' | 'ensemble' | 'last';
  deep: boolean;
  /** An ELM has neither direct links nor a bias. */
  elm: boolean;
  /** Layers come from sparse autoencoders. Where only the last layer is read, that one stays random. */
  pretrained: boolean;
}

const RVFL: Architecture = { reads: 'stacked', deep: false, elm: false, pretrained: false };

/** H-RVFL is RVFL with the HawkEye loss. The others are those of the deep RVFL paper. */
export const ARCHITECTURES = {
  'h-rvfl': RVFL,
  rvfl: RVFL,
  elm: { ...RVFL, elm: true },
  drvfl: { ...RVFL, deep: true },
  edrvfl: { ...RVFL, deep: true, reads: 'ensemble' },
  'sp-rvfl': { ...RVFL, pretrained: true },
  'dsp-rvfl': { ...RVFL, deep: true, pretrained: true },
  'edsp-rvfl': { ...RVFL, deep: true, reads: 'ensemble', pretrained: true },
  helm: { reads: 'last', deep: true, elm: true, pretrained: true },
} as const satisfies Record<string, Architecture>;

export type ModelName = keyof typeof ARCHITECTURES;

export const MODELS = Object.keys(ARCHITECTURES) as readonly ModelName[];

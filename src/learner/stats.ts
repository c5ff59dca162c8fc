import type { ModelStats } from '../types.ts';
import { correctAccuracy } from './correct-accuracy.ts';
import type { Engine } from './engine.ts';

export function statsOf(engine: Engine): ModelStats {
  const { examples, trustedExamples, scored, observedAccuracy: observed } = engine.struct;
  const { meter, mixer } = engine.concept;
  const { labels } = engine.classes;
  const audit = engine.audits.stats();
  const noiseRate = audit?.noiseRate.estimate ?? engine.sources.overallRate(meter.overallRate());
  // Distrusted sources' labels count in the observed accuracy, but not in the meter.
  const proven = noiseRate < meter.overallRate() + 0.01 ? meter.provenRate : undefined;
  const corrected = audit?.accuracy.estimate ?? (proven ? correctAccuracy(observed, proven, labels.length) : null);
  return {
    examples,
    trustedExamples,
    inputs: engine.encoder.schema.inputNames.length,
    classes: labels.map((label, i) => ({
      label,
      examples: engine.classExamples.get(0, i),
      noiseRate: engine.audits.classRate(i) ?? meter.classRate(i),
    })),
    noiseRate,
    accuracy: scored > 0 ? { observed, corrected } : null,
    audit,
    sources: engine.sources.stats(noiseRate, labels),
    canSuspect: meter.hasSkill,
    setAside: { batched: mixer.waiting, unknown: engine.admission.refused },
    drifts: engine.detector.drifts,
  };
}

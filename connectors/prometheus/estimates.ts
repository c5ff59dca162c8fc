// What a model has found out about its labels and its inputs.
import { INPUT_STATUSES } from '../../src/health/types.ts';
import { faultsIn, worstSources } from '../../src/stream/worst-first.ts';
import type { InputHealth, ModelStats } from '../../src/types.ts';
import type { ClassNames } from './class-names.ts';
import type { Sample } from './collector.ts';
import { firstByName } from './label-value.ts';
import { labelled, unlabelled } from './samples.ts';

export function estimateSamples(stats: ModelStats, names: ClassNames): Sample[] {
  const { accuracy, noiseRate, classes, inputs, audit, setAside } = stats;
  return [
    ...unlabelled({
      hrvfl_noise_ratio: noiseRate,
      hrvfl_model_classes: classes.length,
      hrvfl_model_inputs: inputs,
      hrvfl_audit_labels: audit?.labels ?? 0,
    }),
    ...labelled('hrvfl_accuracy_ratio', 'kind', accuracy ?? {}),
    ...labelled('hrvfl_audit_noise_ratio', 'bound', { ...audit?.noiseRate }),
    ...labelled('hrvfl_audit_accuracy_ratio', 'bound', { ...audit?.accuracy }),
    ...labelled('hrvfl_set_aside_labels', 'reason', setAside),
    ...names.ratios(
      'hrvfl_class_noise_ratio',
      classes.map((entry) => [entry.label, entry.noiseRate]),
    ),
    ...firstByName(worstSources(stats.sources), ({ source }) => source).flatMap(([source, entry]): Sample[] => [
      { metric: 'hrvfl_source_noise_ratio', labels: { source }, value: entry.noiseRate },
      { metric: 'hrvfl_source_bad', labels: { source }, value: Number(entry.isBad) },
    ]),
  ];
}

export function inputSamples(health: readonly InputHealth[]): Sample[] {
  const counts = INPUT_STATUSES.map((wanted) => [wanted, health.filter(({ status }) => status === wanted).length]);
  return [
    ...labelled('hrvfl_inputs', 'status', Object.fromEntries(counts)),
    ...firstByName(faultsIn(health), ({ input }) => input).map(
      ([input, { status }]): Sample => ({ metric: 'hrvfl_input_fault', labels: { input, status }, value: 1 }),
    ),
  ];
}

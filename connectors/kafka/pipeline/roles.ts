import type { TopicPartition } from '../client/types.ts';
import { joinLabels } from './joiner.ts';
import { learn } from './learner.ts';
import { score } from './scorer.ts';
import type { Role, Worker } from './task.ts';

/** What the owner of a partition does. */
export function roleOf({ topic, partition }: TopicPartition, { settings, layout }: Worker): Role {
  const { own, labels, predictOnly } = settings;
  const only = (name: string): TopicPartition => ({ topic: name, partition: 0 });
  if (topic === own.examples) {
    return { name: 'learn', work: learn, outputs: [own.model, settings.suspects, settings.drift].map(only) };
  }
  if (topic === labels) return { name: 'join', work: joinLabels, outputs: [own.join, own.examples].map(only) };
  const outputs = [
    { topic: settings.predictions, partition: partition % layout.predictionPartitions },
    { topic: own.offsets, partition },
    ...(predictOnly ? [] : [only(own.examples)]),
    ...(labels === undefined ? [] : [{ topic: own.pending, partition }]),
  ];
  return { name: `score-${partition}`, work: score, outputs };
}

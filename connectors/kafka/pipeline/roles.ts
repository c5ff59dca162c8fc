import type { TopicPartition } from '../client/types.ts';
import { placesOf } from '../join/partitions.ts';
import { runRouter } from '../join/router.ts';
import { runJoiner } from '../join/run-joiner.ts';
import { runLearner } from './learner.ts';
import { runScorer } from './scorer.ts';
import type { Role, WorkerContext } from './task.ts';

/** What the owner of a partition does. */
export function roleOf({ topic, partition }: TopicPartition, { settings, limits }: WorkerContext): Role {
  const { own, labels, predictOnly } = settings;
  const only = (name: string): TopicPartition => ({ topic: name, partition: 0 });
  if (topic === own.examples) {
    const reviews = settings.review.budget === undefined ? [] : [settings.reviewQueue];
    return {
      name: 'learn',
      state: own.model,
      work: runLearner,
      outputs: [own.model, own.history, settings.suspects, settings.drift, ...reviews].map(only),
    };
  }
  if (topic === labels) {
    const outputs = [only(own.labelOffsets), only(own.examples), ...placesOf(own.labelsById, limits.joinTasks)];
    // Under this name it fences 0.1.0's joiner.
    return { name: 'join', state: own.labelOffsets, work: runRouter, outputs };
  }
  if (topic === own.eventsById) {
    const outputs = [{ topic: own.joinState, partition }, only(own.examples)];
    return { name: `join-${partition}`, state: own.joinState, work: runJoiner, outputs };
  }
  const outputs = [
    { topic: settings.predictions, partition: partition % limits.predictionPartitions },
    { topic: own.offsets, partition },
    ...(predictOnly ? [] : [only(own.examples)]),
    ...placesOf(own.eventsById, limits.joinTasks),
  ];
  return { name: `score-${partition}`, state: own.offsets, work: runScorer, outputs };
}

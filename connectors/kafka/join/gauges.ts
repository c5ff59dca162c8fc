import type { TaskStatus } from '../pipeline/task-status.ts';
import type { PipelineStats } from '../stats.ts';

/** What a worker's join tasks hold together. */
export function joinGauges(tasks: TaskStatus[]): Pick<PipelineStats, 'pending' | 'joinRoom'> {
  const all = tasks.flatMap(({ gauges: { pending, joinRoom } }) =>
    pending && joinRoom ? [{ ...pending, ...joinRoom }] : [],
  );
  if (all.length === 0) return { pending: null, joinRoom: null };
  const sum = (name: 'events' | 'labels' | 'bytes' | 'keptShare'): number =>
    all.reduce((total, each) => total + each[name], 0);
  return {
    pending: { events: sum('events'), labels: sum('labels') },
    joinRoom: { bytes: sum('bytes'), keptShare: sum('keptShare') / all.length, holdsLabels: all[0].holdsLabels },
  };
}

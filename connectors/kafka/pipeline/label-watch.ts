import type { Interval, ModelStats } from '../../../src/types.ts';
import { worstSources } from '../../../src/stream/worst-first.ts';
import { type Log, warnNowAndThen } from '../log.ts';

/** Enough for a second class to be expected. */
const MANY_EXAMPLES = 20;
/** Fewer may be the first labels of a real new class. */
const MANY_UNKNOWN_LABELS = 100;
const MOST_SOURCES_LOGGED = 20;

/** Logs what the learner finds out about its labels, when that changes. */
export class LabelWatch {
  readonly #log: Log;
  readonly #hasDefaultLabel: boolean;
  #badSources = '[]';
  #audit: ModelStats['audit'] = null;
  #unknownLabels: number | undefined;

  constructor(log: Log, hasDefaultLabel: boolean) {
    this.#log = log;
    this.#hasDefaultLabel = hasDefaultLabel;
  }

  check(stats: ModelStats): void {
    this.#checkClasses(stats);
    this.#checkSources(stats);
    this.#checkAudit(stats);
  }

  #checkClasses({ classes, examples, setAside: { unknown } }: ModelStats): void {
    this.#unknownLabels = Math.min(this.#unknownLabels ?? unknown, unknown);
    if (unknown - this.#unknownLabels >= MANY_UNKNOWN_LABELS) {
      this.#unknownLabels = unknown;
      this.#warn('Many labels name classes that hardly recur, and are not learned', { total: unknown });
    }
    if (classes.length !== 1 || examples < MANY_EXAMPLES) return;
    const hint = this.#hasDefaultLabel
      ? 'Check that labels come, with the ids of their events'
      : 'If silence is the other, set --default-label';
    this.#warn(`The model has seen only one class, and predicts it for everything. ${hint}`, { examples });
  }

  #checkSources({ sources }: ModelStats): void {
    const bad = worstSources(sources).filter(({ isBad }) => isBad);
    const names = JSON.stringify(bad.map(({ source }) => source).sort());
    if (names === this.#badSources) return;
    this.#badSources = names;
    if (bad.length === 0) return this.#log({ level: 'info', message: 'No source of labels is bad any more' });
    this.#log({
      level: 'warn',
      message: 'Some sources give wrong labels, which now count for little',
      count: bad.length,
      sources: bad.slice(0, MOST_SOURCES_LOGGED),
    });
  }

  /** An estimate is news when it leaves the interval that was last logged. */
  #checkAudit({ audit }: ModelStats): void {
    const last = this.#audit;
    if (!audit || (last && holds(last.noiseRate, audit.noiseRate) && holds(last.accuracy, audit.accuracy))) return;
    this.#audit = audit;
    this.#log({ level: 'info', message: 'Audits show the real noise rate and accuracy', ...audit });
  }

  #warn(message: string, details: object): void {
    warnNowAndThen(this.#log, message, { task: 'learn', ...details });
  }
}

function holds({ low, high }: Interval, { estimate }: Interval): boolean {
  return estimate >= low && estimate <= high;
}

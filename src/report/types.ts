import type { CurvePoint, ProbabilitySummary, ScoreSummary } from '../stream/index.ts';
import type { InputHealth, ModelStats } from '../types.ts';
import type { Recording } from './recorder.ts';

export interface SuspectRow {
  line: number;
  suspicion: number;
  given: string;
  suggested: string;
  /** One for each of the report's `columns`. */
  cells: readonly string[];
}

/** Accuracy without the latest labels, on a sample of the rows. */
export interface AheadScore {
  accuracy: number;
  /** On the same rows, of the predictions that had every earlier label. */
  immediate: number;
  /** How many rows lay between the last label and a prediction, on average. */
  meanDistance: number;
}

export interface InputFault extends InputHealth {
  /** The line that had been read when it was first seen. */
  line: number;
}

export interface RunSummary
  extends ProbabilitySummary,
    Pick<ModelStats, 'audit' | 'sources' | 'setAside'>,
    Pick<ScoreSummary, 'accuracy' | 'balancedAccuracy' | 'baselines' | 'classes' | 'confusion'> {
  rows: number;
  /** The name of the column that the predictions were scored against. */
  scoredAgainst: string;
  /** The estimate at the end of the run. */
  noiseRate: number;
  /** Null unless the labels came in runs. */
  ahead: AheadScore | null;
  /** Labels more likely wrong than right; null if the model cannot tell. */
  suspects: number | null;
  inputFaults: InputFault[];
  drifts: number;
  /** How many examples of the run had been learned at each drift. */
  driftsAt: readonly number[];
  /** False if the run ended early. */
  complete: boolean;
}

export interface Report {
  /** What the rows came from, such as a file's name. */
  source: string;
  summary: RunSummary;
  /** The scores are against true labels that the model never saw, rather than the ones it learned from. */
  againstTruth: boolean;
  recording: Recording;
  /** Of the summary's `positiveClass`; empty without one. */
  curve: readonly CurvePoint[];
  columns: readonly string[];
  /** Worst first; the page shows the first `SUSPECTS_SHOWN`. */
  suspects: readonly SuspectRow[];
}

export const SUSPECTS_SHOWN = 15;
export const CANNOT_SUSPECT = 'the model does no better than chance, so it cannot tell which labels are wrong';

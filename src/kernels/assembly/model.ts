import { Bank } from './bank';
import { BatchWatch } from './batches';
import { Calibrator } from './calibrator';
import { Decision } from './decision';
import { DriftDetector } from './drift';
import { Head } from './head';
import { Horizons } from './horizons';
import { Lesson } from './lesson';
import { Mapping } from './map';
import { NoiseMeter } from './noise';
import { Scaling } from './scaling';
import { Filter } from './softmax';
import { Table } from './table';
import { Tally } from './tally';

@unmanaged
export class LabelTuning {
  leastLikelihood: f64;
  fewExamples: f64;
  softAfterLabels: f64;
  settledLabels: f64;
  settledStride: i32;
  heaviestWeight: f32;
  biasRate: f32;
  mostRarity: f64;
  accuracyRate: f64;
  scoredAfterJump: f64;
  lengthRate: f64;
  statedDeviations: f64;
  estimateDeviations: f64;
  trustedWeight: f32;
  runStride: i32;
  mostDoubt: f64;
}

/** All that the row cycle works on. */
@unmanaged
export class Model {
  tuning: LabelTuning;
  scaling: Scaling;
  mapping: Mapping;
  /** The first of the heads in use, and the table that they fill. */
  heads: Head;
  scores: Table;
  blend: Filter;
  /** Only while the fast heads are awake. */
  horizons: Horizons | null;
  calibrator: Calibrator;
  meter: NoiseMeter;
  /** Whether the blend learns through flip rates, and the stated ones, if the table has rows. */
  correctsFlips: bool;
  statedRates: Table;
  /** The rates that audits have shown, if the table has rows. */
  auditedRates: Table;
  batches: BatchWatch;
  /** Float64: for each class, the chance that its next row is kept to be rehearsed. */
  keepChances: Table;
  /** Whether the host has something to do after every label. */
  callsHost: bool;
  detector: DriftDetector | null;
  /** The heads whose mistakes the detector watches. */
  watched: Bank;
  decision: Decision;
  tally: Tally;
  lesson: Lesson;
  /** For each class, how many examples carried its label. */
  classExamples: Table;
  examples: f64;
  /** Rows taught, rehearsed ones included. */
  lessons: f64;
  /** The example after which the host next looks at which heads earn their cost. */
  reviewAt: f64;
  trustedExamples: f64;
  scored: f64;
  observedAccuracy: f64;
  suspicion: f64;

  @inline get blended(): Filter {
    const horizons = this.horizons;
    return horizons ? horizons.mixed : this.blend;
  }

  /** The filter that has the last word. */
  @inline get answer(): Filter {
    return this.calibrator.inUse ? this.calibrator.filter : this.blended;
  }
}

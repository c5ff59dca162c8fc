// Labels as they really come: `bench/labels.ts DATA_FOLDER [SEEDS]`.
import { labelsLate, predictingAhead } from './labels/ahead.ts';
import { audited, withFlipRates } from './labels/audits.ts';
import { batchCosts, dailyBatches } from './labels/batches.ts';
import { swapAndReturn } from './labels/concepts.ts';
import { badSources, crowdWorkers } from './labels/sources.ts';
import { benchArguments } from './prequential.ts';

const setting = benchArguments(3);
const parts = [
  batchCosts,
  dailyBatches,
  swapAndReturn,
  predictingAhead,
  labelsLate,
  badSources,
  crowdWorkers,
  audited,
  withFlipRates,
];
for (const part of parts) console.log(part(setting), '\n');

// Labels as they really come: `bench/labels.ts DATA_FOLDER [SEEDS] [PART...]`.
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
const wanted = process.argv.slice(4);
const chosen = parts.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
for (const part of chosen) console.log(part(setting), '\n');

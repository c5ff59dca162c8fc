import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Argument, Command, Option } from 'commander';
import { loadCase } from './cases.ts';
import { CONTENDERS, type Contender } from './peers/contenders.ts';
import type { Probe } from './peers/probe.ts';
import { peerOptions, type Run, runOurs, runVowpalWabbit, type Sample, SHAPES } from './peers/shapes.ts';
import { median, medianAndRange, percent, rounded, table } from './table.ts';

const RATIOS = [
  { part: 'many', ours: CONTENDERS.many, theirs: CONTENDERS.vwPairsFile },
  { part: 'learn', ours: CONTENDERS.learn, theirs: CONTENDERS.vw },
  { part: 'mixed', ours: CONTENDERS.mixed, theirs: CONTENDERS.vwMixed },
  { part: 'mixed', ours: CONTENDERS.mixed, theirs: CONTENDERS.vwPairsMixed },
  { part: 'forest', ours: CONTENDERS.learn, theirs: CONTENDERS.moaForest },
  { part: 'operator', ours: CONTENDERS.operator, theirs: CONTENDERS.learn },
  { part: 'plain', ours: CONTENDERS.plain, theirs: CONTENDERS.vwFile },
];
const PARTS = [...Object.keys(SHAPES), ...new Set(RATIOS.map(({ part }) => part)), 'rates', 'calls'];

const command = new Command('compare-speed')
  .description('Speed of hrvfl and its peers on the same rows, as ratios taken in one run')
  .addArgument(new Argument('[parts...]', 'what to measure; by default everything').choices(PARTS))
  .addOption(new Option('--rounds <count>', 'how often to measure').choices(['1', '3', '5', '9']).default('3'))
  .option('--data <folder>', 'the public data sets; without it, the shapes that repeat one are left out')
  .option('--scale <share>', "how much of each shape's rows to use", Number, 1)
  .parse();
const parts = command.args.length > 0 ? command.args : PARTS;
const rounds = Number(command.opts().rounds);
const { data: dataFolder = '', scale } = command.opts<{ data?: string; scale: number }>();
const times = (value: number): string => `${rounded(value)}×`;

function shapeRow(name: string): string[] {
  const shape = SHAPES[name];
  const sample = { name, rows: Math.round(scale * shape.rows), dataFolder };
  const both = (rows: Sample): Run[] => [runOurs(rows), runVowpalWabbit(rows)];
  const runs = repeat(rounds, () => both(sample));
  // Later copies of a set measure only how well it is remembered.
  const scored = shape.set ? both({ ...sample, rows: loadCase(dataFolder, shape.set).length }) : runs[0];
  const ratios = runs.map(([ours, theirs]) => theirs.seconds / ours.seconds);
  const rates = [0, 1].map((side) => rounded(sample.rows / median(runs.map((pair) => pair[side].seconds))));
  const accuracies = scored.map(({ accuracy }) => percent(accuracy));
  const about = [shape.title, `\`${peerOptions(shape)}\``, rounded(sample.rows)];
  return [...about, medianAndRange(ratios, times), ...rates, ...accuracies];
}

/** Rows a second in each round. Contenders take turns, so that a slow spell of the machine falls on both of a pair. */
function race(contenders: Contender[]): Map<Contender, number[]> {
  const byRound = repeat(rounds, () => contenders.map((contender) => contender.rows / contender.seconds()));
  return new Map(contenders.map((contender, index) => [contender, byRound.map((rates) => rates[index])]));
}

function callRows(): string[][] {
  const args = [...process.execArgv, '--expose-gc', fileURLToPath(new URL('peers/probe.ts', import.meta.url))];
  const probes = repeat(rounds, (): Probe => JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })));
  const measured = (key: keyof Probe) => probes.map((probe) => probe[key]);
  return [
    measureRow('`predict`, 99th percentile', measured('predictP99Microseconds'), 'µs'),
    measureRow('longest `learn` call', measured('longestLearnMilliseconds'), 'ms'),
    measureRow("a default model's memory", measured('modelMegabytes'), 'MB'),
  ];
}

function measureRow(name: string, values: number[], unit: string): string[] {
  return [name, `${medianAndRange(values)} ${unit}`];
}

function repeat<T>(count: number, measure: () => T): T[] {
  return Array.from({ length: count }, measure);
}

const shapeRows = parts.filter((part) => part in SHAPES && (dataFolder || !SHAPES[part].set)).map(shapeRow);
const ratios = RATIOS.filter(({ part }) => parts.includes(part));
const rates = race(
  Object.values(CONTENDERS).filter(
    (contender) => parts.includes('rates') || ratios.some(({ ours, theirs }) => [ours, theirs].includes(contender)),
  ),
);
const measureRows = [
  ...ratios.map(({ ours, theirs }) => {
    const [ourRates = [], theirRates = []] = [rates.get(ours), rates.get(theirs)];
    const ratio = ourRates.map((rate, round) => rate / theirRates[round]);
    const measured = medianAndRange(ratio, times);
    return [`${ours.name} against ${theirs.name}`, measured];
  }),
  ...(parts.includes('calls') ? callRows() : []),
];
const rateRows = [...rates]
  .sort(([, a], [, b]) => median(b) - median(a))
  .map(([{ name, rows }, values]) => [name, rounded(rows), medianAndRange(values)]);

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}. Rounds: ${rounds}.`);
const SHAPE_HEADER = ['file', 'VW', 'rows', 'times as fast', 'rows a second', "VW's", 'accuracy', "VW's"];
if (shapeRows.length > 0) console.log(`\n${table(SHAPE_HEADER, shapeRows, 2)}`);
if (measureRows.length > 0) console.log(`\n${table(['measure', 'median (range)'], measureRows)}`);
if (rateRows.length > 0) console.log(`\n${table(['learner', 'rows', 'rows a second'], rateRows)}`);

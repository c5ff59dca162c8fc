// How soon inputHealth() names an upstream fault, how often it names one that is not there, and what it costs.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { OnlineClassifier, restoreModel } from 'hrvfl';
import { type Example, loadCase } from './cases.ts';
import { median, percent, table } from './table.ts';

type Features = Example['features'];

interface Fault {
  suits(values: readonly (number | string)[]): boolean;
  apply(features: Features, input: string): object;
}

const MOST_LEARNED = 5000;
const MOST_EVENTS = 1000;
const MOST_INPUTS = 12;
const POLL = 100;
const COST_SETS = ['bananas', 'magic', 'adult', 'spambase', 'usps', 'sms_spam'];

const areNumbers = (values: readonly unknown[]): boolean => values.every((value) => typeof value === 'number');

function changeOfUnit(factor: number): Fault {
  return {
    suits: (values) => areNumbers(values) && values.some((value) => value !== 0),
    apply: (features, input) => ({ ...features, [input]: (features[input] as number) * factor }),
  };
}

const FAULTS: Record<string, Fault> = {
  null: { suits: () => true, apply: (features, input) => ({ ...features, [input]: null }) },
  renamed: { suits: () => true, apply: (features, input) => ({ ...features, [input]: null, other: features[input] }) },
  'number to words': {
    suits: areNumbers,
    apply: (features, input) => ({ ...features, [input]: (features[input] as number) > 1 ? 'high' : 'low' }),
  },
  'unit × 60': changeOfUnit(60),
  'unit ÷ 100': changeOfUnit(0.01),
  'unit × 2.2': changeOfUnit(2.2),
};

const command = new Command()
  .argument('<folder>', 'the data sets')
  .argument('[parts...]', 'faults, alarms or cost', ['faults', 'alarms', 'cost'])
  .option('--seed <number>', 'picks the shuffle', Number, 0)
  .parse();
const [folder, parts] = command.processedArgs as [string, string[]];
const { seed } = command.opts<{ seed: number }>();

const names = ['streams', 'real', 'tabular', 'wide'].flatMap((kind) =>
  readdirSync(join(folder, kind)).map((file) => file.replace('.csv.gz', '')),
);
const shuffled = (name: string): Example[] => loadCase(folder, name, { keepOrder: false, seed });
const problems = (model: Pick<OnlineClassifier, 'inputHealth'>) =>
  model.inputHealth().filter(({ status }) => status !== 'ok');

function trainedOn(rows: readonly Example[]): OnlineClassifier {
  // Health does not depend on the heads, so the cheapest will do.
  const model = new OnlineClassifier({ heads: 'plain', hidden: 0 });
  for (const { features, label } of rows) model.learn(features, label);
  return model;
}

/** The broken events that pass, after a thousand sound ones, until the input is named. */
function eventsUntilNamed(snapshot: Uint8Array, rows: readonly Example[], fault: Fault, input: string): number {
  const model = restoreModel(snapshot);
  for (const { features } of rows) model.predict(features);
  for (let event = 1; event <= MOST_EVENTS; event++) {
    model.predict(fault.apply(rows[event - 1].features, input));
    if (event % POLL === 0 && problems(model).some((problem) => problem.input === input)) return event;
  }
  return Infinity;
}

function faultTable(): string {
  const waits = Object.values(FAULTS).map((): number[] => []);
  for (const name of names) {
    const rows = shuffled(name);
    const inputs = Object.keys(rows[0].features);
    if (rows.length < 2 * MOST_EVENTS || inputs.length > 1000) continue;
    const learned = Math.min(MOST_LEARNED, rows.length - MOST_EVENTS);
    const snapshot = trainedOn(rows.slice(0, learned)).snapshot({ trainer: false });
    const later = rows.slice(learned, learned + MOST_EVENTS);
    for (const input of inputs.filter((_, at) => at % Math.ceil(inputs.length / MOST_INPUTS) === 0)) {
      const values = later.flatMap(({ features }) => features[input] ?? []);
      Object.values(FAULTS).forEach((fault, at) => {
        if (!fault.suits(values)) return;
        waits[at].push(eventsUntilNamed(snapshot, later, fault, input));
      });
    }
  }
  const rows = Object.keys(FAULTS).map((fault, at) => {
    const named = waits[at].filter(Number.isFinite);
    return [fault, waits[at].length, named.length, median(named), Math.max(...named)];
  });
  return table(['fault', 'inputs tried', 'named', 'median events', 'most events'], rows);
}

function alarmTable(): string {
  let [polls, verdicts, alarms] = [0, 0, 0];
  for (const name of names) {
    const rows = shuffled(name).slice(0, 4 * MOST_LEARNED);
    const model = trainedOn([]);
    rows.forEach(({ features, label }, row) => {
      if (row < rows.length / 2) model.learn(features, label);
      else model.predict(features);
      if ((row + 1) % POLL > 0) return;
      const health = model.inputHealth();
      const wrong = health.filter(({ status }) => status !== 'ok');
      for (const { input, status, detail } of wrong)
        console.error(`${name}, row ${row}: ${input} ${status}: ${detail}`);
      polls++;
      verdicts += health.length;
      alarms += wrong.length;
    });
  }
  return table(['sets', 'calls', 'verdicts on an input', 'false alarms'], [[names.length, polls, verdicts, alarms]], 0);
}

/** Times the same events with health's sample taken as usual, and with it put off until they have passed. */
async function costTable(): Promise<string> {
  const { watchOf } = await import('../dist/src/features/watches.js');
  const rows = COST_SETS.map((name) => {
    const all = shuffled(name);
    const model = new OnlineClassifier();
    for (const { features, label } of all.slice(0, MOST_LEARNED)) model.learn(features, label);
    const events = all.slice(-2 * MOST_EVENTS).map(({ features }) => features);
    const { struct } = watchOf.get(model)!;
    const time = (unwatched: number): number => {
      struct.unwatched = unwatched;
      const started = performance.now();
      for (const features of events) model.predict(features);
      return performance.now() - started;
    };
    const pairs = Array.from({ length: 61 }, () => [time(0), time(events.length)]);
    const started = performance.now();
    for (let call = 0; call < 20; call++) model.inputHealth();
    const call = (performance.now() - started) / 20;
    const micros = (1000 * median(pairs.map(([watched]) => watched))) / events.length;
    const share = median(pairs.map(([watched, bare]) => 1 - bare / watched));
    return [name, model.inputNames.length, micros.toFixed(2), `${percent(share)}%`, call.toFixed(1)];
  });
  return table(['set', 'inputs', 'predict, µs', "health's share", 'inputHealth(), ms'], rows);
}

if (parts.includes('faults')) console.log(`### Faults\n\n${faultTable()}\n`);
if (parts.includes('alarms')) console.log(`### False alarms\n\n${alarmTable()}\n`);
if (parts.includes('cost')) console.log(`### Cost\n\n${await costTable()}\n`);

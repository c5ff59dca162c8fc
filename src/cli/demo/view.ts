import { clearScreenDown, moveCursor } from 'node:readline';
import { styleText } from 'node:util';
import { percent, whole } from '../../report/figures.ts';
import { type Lap, STEPS, type Tally } from './lap.ts';
import { sharesOf } from './summary.ts';

export interface View {
  update(lap: Lap): void;
}

const TITLE = 'A new model learns to spot fraud in made-up card payments.';
const BARS = '▁▂▃▄▅▆▇█';
const NAME_WIDTH = 20;
/** A line that wrapped would throw out the count of lines to go back. */
const [NO_WRAPPING, WRAPPING] = ['\x1b[?7l', '\x1b[?7h'];

const TRACES = [
  { name: 'Accuracy (true)', share: 'accuracy', from: 0.5, to: 1, colour: 'green' },
  { name: 'Agrees with label', share: 'observedAccuracy', from: 0.5, to: 1, colour: 'blue' },
  { name: 'Wrong labels', share: 'wrongLabels', from: 0, to: 0.4, colour: 'red' },
  { name: "  model's estimate", share: 'estimatedWrongLabels', from: 0, to: 0.4, colour: 'yellow' },
] as const;

/** Charts that redraw in place on a terminal. */
export function liveView(): View {
  const { stdout } = process;
  let drawn = 0;
  return {
    update(lap) {
      const lines = frame(lap);
      stdout.cork();
      moveCursor(stdout, 0, -drawn);
      clearScreenDown(stdout);
      stdout.write(`${NO_WRAPPING}${lines.join('\n')}\n${WRAPPING}`);
      stdout.uncork();
      drawn = lines.length;
    },
  };
}

/** A line for each thing that happens, for a pipe or a log. */
export function plainView(): View {
  let shown: { lap?: Lap; lines: number } = { lines: 0 };
  console.log(TITLE);
  return {
    update(lap) {
      const begun = lap.phases.filter(({ tally }) => tally.rows > 0);
      const happenings = [
        ...begun.map(({ from, description }) => ({ row: from + 1, text: description })),
        ...lap.driftsAt.map((row) => ({ row, text: 'the model reports a drift' })),
      ].sort((a, b) => a.row - b.row);
      for (const { row, text } of happenings.slice(shown.lap === lap ? shown.lines : 0)) {
        console.log(`row ${whole(row)}: ${text}`);
      }
      shown = { lap, lines: happenings.length };
    },
  };
}

function frame(lap: Lap): string[] {
  const { steps, total, length } = lap;
  const coloured = process.stdout.hasColors();
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    coloured ? styleText(style, text) : text;
  // The step in progress has too few rows to show.
  const done: Tally[] = total.rows === length ? steps : steps.slice(0, -1);
  const traces = TRACES.map(({ name, share, from, to, colour }) => {
    const values = done.map((step) => sharesOf(step)[share]);
    const bars = values.map((value) => BARS[Math.round(Math.min(1, Math.max(0, (value - from) / (to - from))) * 7)]);
    return `${name.padEnd(NAME_WIDTH)}${paint(colour, bars.join('').padEnd(STEPS))} ${percent(values.at(-1)).padStart(6)}`;
  });
  const drifts = done.map((step) => (step.drifts > 0 ? '▲' : ' ')).join('');
  const stepOf = (row: number): number => Math.floor((STEPS * row) / length);
  const phases = lap.phases.map(({ name, from, to }) => `|${name}`.padEnd(stepOf(to) - stepOf(from)));
  return [
    TITLE,
    paint('bold', `Row ${whole(total.rows)} of ${whole(length)}: ${lap.phaseAt(total.rows - 1).description}`),
    '',
    ...traces,
    `${'Drift reported'.padEnd(NAME_WIDTH)}${paint('magenta', drifts)}`,
    `${''.padEnd(NAME_WIDTH)}${paint('dim', phases.join(''))}`,
  ];
}

import { mean, meanAndDeviation, percent, table } from '../table.ts';

export interface Condition {
  noise: number;
  delay: number;
}

/** One accuracy for each seed; undefined where that seed was not run. */
type BySeed = (number | undefined)[];

export interface CaseScores {
  name: string;
  hrvfl: number[];
  lastLabel: number[];
  peers: { name: string; accuracies: BySeed }[];
}

export interface ConditionScores {
  condition: Condition;
  cases: CaseScores[];
}

export function accuracyReport(conditions: ConditionScores[]): string {
  return [
    '### Mean over the cases',
    summary(conditions),
    ...commonSummary(conditions),
    '### Where a peer wins',
    losses(conditions),
    ...conditions.flatMap(({ condition, cases }) => [`### ${title(condition)}`, details(cases)]),
  ].join('\n\n');
}

/** The peer that hrvfl leads by least, and that lead. Each peer is compared on its own seeds, so on the same rows. */
export function bestPeer({ hrvfl, peers }: CaseScores): (CaseScores['peers'][number] & { gap: number }) | undefined {
  return peers
    .filter(({ accuracies }) => measured(accuracies).length > 0)
    .map((peer) => ({
      ...peer,
      gap: mean(peer.accuracies.flatMap((accuracy, seed) => (accuracy === undefined ? [] : hrvfl[seed] - accuracy))),
    }))
    .sort((a, b) => a.gap - b.gap)
    .at(0);
}

function summary(conditions: ConditionScores[]): string {
  const row = (name: string, describe: (cases: CaseScores[]) => string) => [
    name,
    ...conditions.map(({ cases }) => describe(cases)),
  ];
  const learner = (name: string, pick: (scores: CaseScores) => BySeed) =>
    row(name, (cases) => cell(meanBySeed(cases.map(pick))));
  const gaps = (cases: CaseScores[]) => cases.map((scores) => bestPeer(scores)?.gap ?? Number.NaN);
  return table(
    ['learner', ...conditions.map(({ condition }) => title(condition))],
    [
      learner('**hrvfl**', ({ hrvfl }) => hrvfl),
      ...conditions[0].cases[0].peers.map(({ name }, index) => learner(name, ({ peers }) => peers[index].accuracies)),
      learner('repeat the last label', ({ lastLabel }) => lastLabel),
      row("mean gap to each case's best peer", (cases) => signed(mean(gaps(cases)))),
      row('worst gap', (cases) => signed(Math.min(...gaps(cases)))),
      row('cases where hrvfl leads', (cases) => `${gaps(cases).filter((gap) => gap > 0).length} of ${cases.length}`),
    ],
  );
}

/** Where some peer lacks a case, the means again over the rest, so that this peer can be compared too. */
function commonSummary(conditions: ConditionScores[]): string[] {
  const isPartial = ({ peers }: CaseScores) => peers.some(({ accuracies }) => measured(accuracies).length === 0);
  const partial = new Set(conditions.flatMap(({ cases }) => cases.filter(isPartial).map(({ name }) => name)));
  const common = conditions.map(({ condition, cases }) => ({
    condition,
    cases: cases.filter(({ name }) => !partial.has(name)),
  }));
  if (partial.size === 0 || common[0].cases.length === 0) return [];
  return [`### Mean without ${[...partial].join(', ')}, which some peers have not run`, summary(common)];
}

function losses(conditions: ConditionScores[]): string {
  const rows = conditions.map(({ condition, cases }) => {
    const lost = cases
      .flatMap((scores) => {
        const peer = bestPeer(scores);
        return peer && peer.gap < 0 ? { name: scores.name, peer } : [];
      })
      .sort((a, b) => a.peer.gap - b.peer.gap)
      .map(({ name, peer }) => `${name} ${signed(peer.gap)} (${peer.name})`);
    return [title(condition), lost.join(', ') || 'none'];
  });
  return table(['labels', 'case, gap and best peer'], rows, 2);
}

function details(cases: CaseScores[]): string {
  const rows = cases.map((scores) => {
    const best = bestPeer(scores);
    const peers = scores.peers.map(({ name, accuracies }) =>
      name === best?.name ? `**${cell(accuracies)}**` : cell(accuracies),
    );
    return [scores.name, cell(scores.hrvfl), signed(best?.gap ?? Number.NaN), cell(scores.lastLabel), ...peers];
  });
  return table(['case', 'hrvfl', 'gap', 'last label', ...cases[0].peers.map(({ name }) => name)], rows);
}

/** A seed counts only if every case has it: a mean over the easy cases alone would mislead. */
export function meanBySeed(cases: BySeed[]): BySeed {
  return cases[0].map((_, seed) => {
    const accuracies = measured(cases.map((bySeed) => bySeed[seed]));
    return accuracies.length === cases.length ? mean(accuracies) : undefined;
  });
}

function measured(accuracies: BySeed): number[] {
  return accuracies.filter((accuracy) => accuracy !== undefined);
}

function cell(accuracies: BySeed): string {
  return measured(accuracies).length > 0 ? meanAndDeviation(measured(accuracies)) : '–';
}

function signed(gap: number): string {
  return Number.isNaN(gap) ? '–' : `${gap < 0 ? '−' : '+'}${percent(Math.abs(gap))}`;
}

function title({ noise, delay }: Condition): string {
  return `${100 * noise}% wrong${delay > 0 ? `, ${delay.toLocaleString('en-US')} events late` : ''}`;
}

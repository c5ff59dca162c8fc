// What a review gains on labels that people and rules got wrong: `bench/review.ts DATA_FOLDER [SEEDS]`.
import { OnlineClassifier } from 'hrvfl';
import { learnOnline, pickForReview } from 'hrvfl/rxjs';
import { from, map } from 'rxjs';
import { type Example, shuffled, uniform } from './cases.ts';
import { accuracyOn, overSeeds, points } from './labels/common.ts';
import { REALLY_NOISY, reallyNoisy } from './labels/real-noise.ts';
import { benchArguments } from './prequential.ts';
import { mean, percent, table } from './table.ts';

interface Plan {
  share: number;
  auditShare?: number;
  /** The checked rows are learned as trusted, without saying that they were picked at random. */
  hidesAudits?: boolean;
}

const PLANS: Record<string, Plan> = {
  '5% picked': { share: 0.05 },
  '5% random': { share: 0.05, auditShare: 1 },
  '10% random': { share: 0.1, auditShare: 1 },
  '10% random, not as audits': { share: 0.1, auditShare: 1, hidesAudits: true },
};

const { folder, seeds } = benchArguments(5);

/** The model sees `truth` only as the answer to a row that was picked. */
function reviewed(rows: readonly Example[], seed: number, rounds: number, plan?: Plan): OnlineClassifier {
  const model = new OnlineClassifier({ seed });
  const events = rows.map(({ features, label }, id) => ({ id, features, label }));
  const learned$ = from(events).pipe(learnOnline(model));
  const outOf = Math.floor(rows.length / rounds);
  const checked$ =
    plan &&
    learned$.pipe(
      pickForReview({ budget: Math.floor(plan.share * outOf), outOf, auditShare: plan.auditShare, seed }),
      map((pick) => ({ ...pick, label: rows[pick.id].truth, auditOf: plan.hidesAudits ? undefined : pick.auditOf })),
      learnOnline(model),
    );
  (checked$ ?? learned$).subscribe();
  return model;
}

/** What the audits of a review report, beside the real figures. */
function auditRow(name: string, rounds: number): (string | number)[] {
  const [training, test] = reallyNoisy(folder, name);
  const wrong = mean(training.map(({ label, truth }) => Number(label !== truth)));
  const figures = overSeeds({ folder, seeds }, (seed) => {
    const model = reviewed(shuffled(training, uniform(seed)), seed, rounds, { share: 0.1, auditShare: 0.5 });
    const { noiseRate, accuracy } = model.stats().audit ?? {};
    return [wrong, noiseRate?.estimate ?? Number.NaN, accuracyOn(model, test), accuracy?.estimate ?? Number.NaN];
  });
  return [name, rounds, ...figures.map(percent)];
}

const rows = REALLY_NOISY.flatMap((name) => {
  const [training, test] = reallyNoisy(folder, name);
  const accuracies = (rounds: number, plan?: Plan): number[] =>
    seeds.map((seed) => accuracyOn(reviewed(shuffled(training, uniform(seed)), seed, rounds, plan), test));
  const before = accuracies(1);
  return [10, 1].map((rounds) => {
    const gains = Object.values(PLANS).map((plan) => accuracies(rounds, plan).map((after, at) => after - before[at]));
    const cell = (own: number[]): string =>
      `${points(mean(own))} (${points(Math.min(...own))} to ${points(Math.max(...own))})`;
    return [name, rounds, percent(mean(before)), ...gains.map(cell)];
  });
});
console.log(table(['set', 'rounds', 'no review', ...Object.keys(PLANS)], rows));
const audits = REALLY_NOISY.flatMap((name) => [10, 1].map((rounds) => auditRow(name, rounds)));
console.log(`\n${table(['set', 'rounds', 'wrong labels', 'reported', 'accuracy', 'reported'], audits)}`);

// What a review gains on labels that people and rules got wrong: `bench/review.ts DATA_FOLDER [SEEDS]`.
import { OnlineClassifier } from 'hrvfl';
import { learnOnline, pickForReview } from 'hrvfl/rxjs';
import { from, map } from 'rxjs';
import { type Example, shuffled, uniform } from './cases.ts';
import { accuracyOn, points } from './labels/common.ts';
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

// Predict each event at once, and learn when its label comes: node examples/late-labels.js
import { OnlineClassifier } from 'hrvfl';
import { classify, joinLabels, LabelJoin, learnOnline } from 'hrvfl/rxjs';
import { demoStream } from 'hrvfl/stream';
import { Subject, tap } from 'rxjs';

const model = new OnlineClassifier();
const join = new LabelJoin({ ttl: 60 * 60 * 1000, maxPending: 10_000 });
const events$ = new Subject();
const labels$ = new Subject();
let held = 0;

events$
  .pipe(
    classify(model),
    // Act on the prediction here: its label is still far off.
    tap(({ prediction }) => prediction?.label === 'fraud' && held++),
    joinLabels(labels$, join),
    learnOnline(model),
  )
  .subscribe();

// Each label comes 500 payments after its own.
const payments = [...demoStream()];
for (const [row, { id, features }] of payments.entries()) {
  events$.next({ id, features });
  const reviewed = payments[row - 500];
  if (reviewed) labels$.next({ id: reviewed.id, label: reviewed.label });
}

const { matched, pendingEvents } = join.stats();
console.log(`held ${held} payments; ${matched} labels came, and ${pendingEvents} are still to come`);
console.log(
  `the predictions made at the time agree with ${(100 * join.scores.summary().accuracy).toFixed(1)}% of them`,
);
events$.complete();
labels$.complete();

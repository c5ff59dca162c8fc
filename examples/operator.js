// Learn inside an RxJS pipeline, and report to Prometheus: node examples/operator.js
import { OnlineClassifier } from 'hrvfl';
import { registerMetrics } from 'hrvfl/prometheus';
import { drifts, learnOnline } from 'hrvfl/rxjs';
import { demoStream } from 'hrvfl/stream';
import { register } from 'prom-client';
import { filter, from } from 'rxjs';

const model = new OnlineClassifier();
registerMetrics(model, { name: 'payments' });
drifts(model).subscribe(({ examples }) => console.log(`drift after ${examples} examples`));

// Any observable of { features, label } will do. In this one, a burst of the labels is wrong.
const events$ = from(demoStream());

events$
  .pipe(
    learnOnline(model),
    filter((event) => event.suspicion > 0.99),
  )
  .subscribe(({ id, label, prediction }) => {
    if (id % 200 === 0) console.log(`payment ${id} is labelled ${label}, but looks ${prediction.label}`);
  });

// A service would answer /metrics with register.metrics(), or call serveMetrics({ port }).
console.log(await register.getSingleMetricAsString('hrvfl_accuracy_ratio'));

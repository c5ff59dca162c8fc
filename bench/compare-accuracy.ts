import { Command, Option } from 'commander';
import { OnlineClassifier } from 'hrvfl';
import { CASES, type Example, loadCase, NOISE_LEVELS } from './cases.ts';
import { accuracyReport, type CaseScores, type Condition } from './peers/accuracy-report.ts';
import { type Peer, PEERS } from './peers/peers.ts';
import { PeerResults, score, type Trial } from './peers/results.ts';

const SEEDS = [0, 1, 2];
const CONDITIONS: Condition[] = [...NOISE_LEVELS.map((noise) => ({ noise, delay: 0 })), { noise: 0.2, delay: 1000 }];

const command = new Command('compare-accuracy')
  .description('Test-then-train accuracy of hrvfl and its peers on the same rows and the same wrong labels')
  .argument('<data-folder>')
  .addOption(
    new Option('--peers <which>', 'peers to run: none (stored results only), those with no result, or all')
      .choices(['none', 'missing', 'all'])
      .default('none'),
  )
  .parse();
const [dataFolder] = command.args;
const { peers: peersToRun } = command.opts();
const results = new PeerResults();

function hrvflPredictions(examples: Example[], { delay, seed }: Trial): unknown[] {
  const model = new OnlineClassifier({ seed });
  if (delay === 0) return examples.map(({ features, label }) => model.learn(features, label).prediction.label);
  return examples.map(({ features }, row) => {
    const { label } = model.predict(features);
    if (row >= delay) model.learn(examples[row - delay].features, examples[row - delay].label, { late: true });
    return label;
  });
}

function lastLabels(examples: Example[], { delay }: Trial): unknown[] {
  return examples.map((_, row) => examples[row - delay - 1]?.label);
}

function peerAccuracy(peer: Peer, trial: Trial): number | undefined {
  const wanted = peersToRun === 'all' || (peersToRun === 'missing' && results.get(peer, trial) === undefined);
  if (wanted && (trial.seed === 0 || !peer.slow)) {
    console.error(`Running ${peer.name} on ${JSON.stringify(trial)}`);
    results.measure(peer, trial, dataFolder);
  }
  return results.get(peer, trial);
}

function scoreCase(name: string, condition: Condition): CaseScores {
  const trials = SEEDS.map((seed) => ({ name, ...condition, seed }));
  const cases = trials.map((trial) => loadCase(dataFolder, name, trial));
  const accuracies = (predict: typeof lastLabels) =>
    cases.map((examples, index) => score(examples, predict(examples, trials[index]), condition.delay));
  return {
    name,
    hrvfl: accuracies(hrvflPredictions),
    lastLabel: accuracies(lastLabels),
    peers: Object.values(PEERS).map((peer) => ({
      name: peer.name,
      accuracies: trials.map((trial) => peerAccuracy(peer, trial)),
    })),
  };
}

console.log(
  accuracyReport(
    CONDITIONS.map((condition) => ({ condition, cases: CASES.map((name) => scoreCase(name, condition)) })),
  ),
);

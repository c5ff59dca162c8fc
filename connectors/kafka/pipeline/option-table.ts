import * as v from 'valibot';
import {
  aBoolean,
  aFunction,
  aName,
  aRecord,
  listOf,
  mustBe,
  numberIn,
  objectWith,
  wholeNumberIn,
  wordOr,
} from '../../../src/options/checks.ts';
import { Derived, type Option, type OptionTable } from '../../../src/options/table.ts';
import { REVIEW_OPTIONS, type ReviewOptions } from '../../../src/stream/review-options.ts';
import { DISK_JOIN_LIMITS } from '../join/options.ts';
import { aTime, aTopicName, CLIENT_OPTIONS, MEMBER_OPTIONS } from '../options.ts';
import { REGISTRY_OPTIONS } from '../registry/options.ts';
import { HOOKS, MAX_FAILURES } from './hooks.ts';
import type { Fields, PipelineOptions } from './options.ts';

const SHAPES = 'Other shapes of record (a dot reaches into a nested object):';

function field(part: string, exception: string = ''): Option<string> {
  const help = `(default: ${part}${exception})`;
  return { check: aName, flag: `--${part.replace('Of', '-of')}-field <name>`, help, heading: SHAPES };
}

const FIELD_OPTIONS: OptionTable<Fields> = {
  flat: { check: aBoolean, flag: '--flat', help: 'everything but the id and the label is a feature', heading: SHAPES },
  id: field('id'),
  idFromKey: { check: aBoolean, flag: '--id-from-key', help: "the id is the record's key", heading: SHAPES },
  features: field('features'),
  label: field('label'),
  weight: field('weight', ', except in a flat event'),
  trusted: field('trusted', ', except in a flat event'),
  source: field('source', ', except in a flat event'),
  auditOf: field('auditOf', ', except in a flat event'),
};

const REVIEWS = 'The review queue:';

const REVIEW_QUEUE_OPTIONS: OptionTable<ReviewOptions> = {
  budget: {
    ...REVIEW_OPTIONS.budget,
    check: wholeNumberIn(1, 10_000),
    default: undefined,
    help: 'queue this many rows for review out of each round of labels',
    heading: REVIEWS,
  },
  outOf: {
    ...REVIEW_OPTIONS.outOf,
    default: new Derived('20 times the budget', ({ budget = 1 }: ReviewOptions) => 20 * budget),
    flag: '--out-of <labels>',
    help: 'how many labels make a round',
    heading: REVIEWS,
  },
  auditShare: { ...REVIEW_OPTIONS.auditShare, heading: REVIEWS },
  seed: REVIEW_OPTIONS.seed,
};

function topic(flag: string, help: string): Option<string> {
  return { check: aTopicName, flag, help, heading: 'Topics:' };
}

function sideTopic(suffix: string, help: string, flag: string = suffix): Option<string, PipelineOptions> {
  const name = new Derived(`APP.${suffix}`, ({ app }: PipelineOptions) => `${app}.${suffix}`);
  return { ...topic(`--${flag} <topic>`, help), default: name };
}

const aHook = v.optional(aFunction());

export const PIPELINE_OPTIONS: OptionTable<PipelineOptions> = {
  ...CLIENT_OPTIONS,
  app: {
    ...topic('--app <name>', "names the group and the pipeline's own topics; workers with one name share one model"),
    required: true,
  },
  events: { ...topic('--events <topic>', 'JSON { id?, features, label? }'), required: true },
  predictions: {
    ...topic('--predictions <topic>', "JSON { id, prediction }, with the event's key; created if missing"),
    required: true,
  },
  labels: topic('--labels <topic>', 'late labels, JSON { id, label }'),
  suspects: sideTopic('suspects', 'labels that look wrong'),
  drift: sideTopic('drift', 'drift events'),
  reviewQueue: sideTopic('review', 'rows to check, with --budget', 'review-queue'),
  deadLetters: sideTopic('dead-letters', 'records that cannot be used'),
  startFrom: {
    check: wordOr('beginning', wordOr('end', aTime)),
    default: 'beginning',
    flag: '--start-from <when>',
    help: 'where a new app starts to read: beginning, end or a time',
    heading: 'Topics:',
  },
  model: { check: objectWith('a model', 'predict'), byReference: true },
  modelOptions: { check: aRecord() },
  predictOnly: {
    check: aBoolean,
    default: false,
    flag: '--predict-only',
    help: 'learn nothing; without --model, serve the last model of the app',
    heading: 'Modes:',
  },
  frozen: {
    check: aBoolean,
    default: false,
    flag: '--frozen',
    help: 'serve --model and score it against the labels, but learn nothing',
    heading: 'Modes:',
  },
  follow: {
    check: aTopicName,
    flag: '--follow <app>',
    help: "with --predict-only, serve another app's live model",
    heading: 'Modes:',
  },
  reasons: {
    check: wholeNumberIn(0, 1000),
    default: 0,
    flag: '--reasons <n>',
    help: 'add the inputs that moved each prediction most',
    heading: 'Predictions:',
  },
  carry: {
    check: listOf('field names', aName),
    default: [],
    flag: '--carry <fields>',
    help: 'copy these fields of each event to its prediction, like features.amount',
    heading: 'Predictions:',
  },
  review: { options: REVIEW_QUEUE_OPTIONS },
  fields: { options: FIELD_OPTIONS },
  codec: {
    check: v.object(Object.fromEntries(HOOKS.map((hook) => [hook, aHook])), mustBe('an object with hooks')),
    default: {},
    byReference: true,
  },
  join: { options: DISK_JOIN_LIMITS },
  stateDir: {
    check: aName,
    flag: '--state-dir <folder>',
    help: "where the join keeps its copy of the waiting events (default: in the system's temporary folder)",
  },
  schemaRegistry: { options: REGISTRY_OPTIONS },
  maxFailures: {
    check: wholeNumberIn(1, 1_000_000),
    default: MAX_FAILURES,
    flag: '--max-failures <records>',
    help: 'pause when a codec or the registry fails on this many in a row',
  },
  historyBytes: {
    check: numberIn(0),
    default: 500_000_000,
    flag: '--history-bytes <size>',
    help: 'the room for earlier models to roll back to, like 2GB',
  },
  suspectAbove: {
    check: numberIn(0, 1),
    default: 0.5,
    flag: '--suspect-above <p>',
    help: 'report labels that are this likely to be wrong',
  },
  maxLead: {
    check: numberIn(1),
    default: 20_000,
    flag: '--max-lead <events>',
    help: 'how far a partition is scored ahead of the model',
  },
  commitInterval: {
    check: numberIn(0, 60_000),
    default: 50,
    flag: '--commit-interval <time>',
    help: 'the least time between commits',
  },
  ...MEMBER_OPTIONS,
  // The least that Kafka allows by default. A takeover by mistake costs little, since nothing is repeated.
  sessionTimeout: { ...MEMBER_OPTIONS.sessionTimeout, default: 6000 },
};

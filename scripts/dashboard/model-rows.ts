import { type Chart, COUNT, RATE, RATIO, SECONDS } from './panels.ts';
import {
  accuracy,
  constantLogLoss,
  correctedAccuracy,
  increase,
  logLoss,
  modelAge,
  noiseRate,
  ofChallenger,
  predictedMix,
  quantile,
  ranking,
  rate,
  recall,
  series,
  share,
} from './queries.ts';

const sourceNoise = `avg by (source) (${series('hrvfl_source_noise_ratio')})`;
const badSources = `max by (source) (${series('hrvfl_source_bad')}) == 1`;

function sideBySide(title: string, unit: string, query: string, legend: string = ''): Chart {
  return {
    title: `${title}, side by side`,
    description: 'The chosen model and the challenger, which should be scored on the same events and labels.',
    unit,
    queries: { [`$model${legend}`]: query, [`challenger $challenger${legend}`]: ofChallenger(query) },
  };
}

export const MODEL_ROWS: Record<string, Chart[]> = {
  'Is the model healthy?': [
    {
      title: 'Accuracy and baselines',
      description:
        'Observed falls while corrected holds: the labels went bad. Both fall: the model did. Corrected is blank without evidence.',
      unit: RATIO,
      queries: {
        corrected: correctedAccuracy,
        observed: accuracy('model'),
        'majority class': accuracy('majority'),
        'repeat last label': accuracy('repeat_last'),
      },
    },
    {
      title: 'Recall by class',
      description: 'The share of each class, as labelled, that the model got right.',
      unit: RATIO,
      queries: { '{{class}}': recall },
    },
    {
      title: 'Confidence',
      description: 'The probability of the chosen class. It needs no labels, so it can warn before they come.',
      unit: RATIO,
      queries: { median: quantile(0.5, 'hrvfl_confidence'), 'lowest tenth': quantile(0.1, 'hrvfl_confidence') },
    },
  ],
  'Are its probabilities good?': [
    {
      title: 'Log loss',
      description: "Lower is better. Above a constant answer's, the probabilities mislead, or the labels are wrong.",
      unit: COUNT,
      queries: { model: logLoss, 'a constant': constantLogLoss },
    },
    {
      title: 'Average precision by class',
      description: "The score to watch for a rare class. Chance gives the class's share of the labels.",
      unit: RATIO,
      queries: { '{{class}}': ranking('average_precision') },
    },
    {
      title: 'AUC by class',
      description: 'How often a row of the class gets a higher probability of it than another row. Chance gives 50%.',
      unit: RATIO,
      queries: { '{{class}}': ranking('auc') },
    },
  ],
  'Have the labels gone bad?': [
    {
      title: 'Visible noise and suspects',
      description:
        'The labels that the model sees to be inconsistent. Far more may be wrong. With audits it is the share that is wrong.',
      unit: RATIO,
      queries: {
        'inconsistent labels': noiseRate,
        suspects: share(rate('hrvfl_suspects_total'), rate('hrvfl_learned_total')),
      },
    },
    {
      title: 'Visible noise by class',
      description: 'The share of each class that the model sees to carry another label.',
      unit: RATIO,
      queries: { '{{class}}': `avg by (class) (${series('hrvfl_class_noise_ratio')})` },
    },
    {
      title: 'Traffic',
      description: 'Labels that come but are not learned are waiting in the join, or lost there.',
      unit: RATE,
      queries: {
        events: rate('hrvfl_events_total'),
        labels: rate('hrvfl_labels_total'),
        learned: rate('hrvfl_learned_total'),
        rejected: rate('hrvfl_rejects_total'),
      },
    },
  ],
  'Who gives wrong labels, and how many?': [
    {
      title: 'Audits',
      description: 'The real accuracy and noise rate, from labels checked at random, with their 95% intervals.',
      unit: RATIO,
      queries: {
        'accuracy, {{bound}}': `avg by (bound) (${series('hrvfl_audit_accuracy_ratio')})`,
        'noise, {{bound}}': `avg by (bound) (${series('hrvfl_audit_noise_ratio')})`,
      },
    },
    {
      title: 'Noise rate by source',
      description: "The estimated share of each source's labels that are wrong. A bad source's count for little.",
      unit: RATIO,
      queries: {
        '{{source}} (bad)': `${sourceNoise} and ${badSources}`,
        '{{source}}': `${sourceNoise} unless ${badSources}`,
      },
    },
    {
      title: 'Labels audited and set aside',
      description: 'Batched labels wait to be mixed in. Unknown ones are of classes too rare to take in, as junk is.',
      unit: COUNT,
      queries: {
        audited: `max(${series('hrvfl_audit_labels')})`,
        '{{reason}}': `max by (reason) (${series('hrvfl_set_aside_labels')})`,
      },
    },
  ],
  'Are the inputs sound?': [
    {
      title: 'Inputs by health',
      description: 'Recent events against those that the model learned from. It needs no labels.',
      unit: COUNT,
      queries: { '{{status}}': `max by (status) (${series('hrvfl_inputs')})` },
    },
    {
      title: 'Faulty inputs',
      description: 'A missing input beside a new one has been renamed. A shifted one may have a new unit.',
      unit: COUNT,
      queries: { '{{input}}: {{status}}': `max by (input, status) (${series('hrvfl_input_fault')})` },
      stacked: true,
    },
    {
      title: 'Inputs and classes',
      description: 'A step up means that a producer began to send new fields or labels.',
      unit: COUNT,
      queries: { inputs: `max(${series('hrvfl_model_inputs')})`, classes: `max(${series('hrvfl_model_classes')})` },
    },
  ],
  'Has the world changed?': [
    {
      title: 'Drifts confirmed',
      description: 'Marked on the other charts too.',
      unit: COUNT,
      queries: { drifts: increase('hrvfl_drifts_total', '$__rate_interval') },
      bars: true,
    },
    {
      title: 'Predicted mix',
      description: 'The share of answers in each class.',
      unit: RATIO,
      queries: {
        '{{class}}': predictedMix,
        'no answer': share(rate('hrvfl_abstentions_total'), rate('hrvfl_events_total')),
      },
      stacked: true,
    },
    {
      title: 'Model age',
      description:
        'Since the oldest model in use changed. A follower that cannot reach Kafka answers with the last it got.',
      unit: SECONDS,
      queries: {
        'model age': modelAge,
        'while a follower is cut off': `${modelAge} and min(${series('hrvfl_follower_current')}) == 0`,
      },
    },
  ],
  'Is the challenger better?': [
    sideBySide('Accuracy', RATIO, accuracy('model')),
    sideBySide('Log loss', COUNT, logLoss),
    sideBySide('Average precision', RATIO, ranking('average_precision'), ': {{class}}'),
    sideBySide('Recall', RATIO, recall, ': {{class}}'),
    sideBySide('Predicted mix', RATIO, predictedMix, ': {{class}}'),
    sideBySide('Examples learned', COUNT, `max(${series('hrvfl_model_examples')})`),
  ],
};

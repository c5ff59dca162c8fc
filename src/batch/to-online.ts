import type { Table } from '../kernels/arena.ts';
import type { OnlineClassifier } from '../learner/online-classifier.ts';
import { type ClassifierOptions, resolveOptions } from '../options/classifier.ts';
import type { FittedWeights } from '../learner/heads/head.ts';
import { warmStart } from '../learner/warm-start.ts';
import type { SavedModel } from './fitted-model.ts';
import { mapShapeOf, type Network } from './network.ts';
import type { ResolvedFitOptions } from './options.ts';

export function toOnline(
  saved: SavedModel,
  network: Network,
  banks: readonly Table[],
  wanted: ClassifierOptions,
): OnlineClassifier {
  const { labels, classExamples, calibration } = saved;
  const options = onlineOptions(saved.options, wanted);
  return warmStart({ options, ...saved.network, labels, classExamples, ...calibration, ...rearrange(banks, network) });
}

function onlineOptions(fitted: ResolvedFitOptions, wanted: ClassifierOptions): ClassifierOptions {
  const refusal = `this ${fitted.model} model cannot carry on online`;
  if (fitted.features === 'paper') {
    throw new RangeError(`${refusal}: its inputs are scaled to a fixed range. Fit it with the features 'online'`);
  }
  const { text, categorical, ignore, balance, threshold, costs, abstainBelow } = fitted;
  const fixed = { ...mapShapeOf(fitted), text, categorical, ignore };
  try {
    resolveOptions(fixed);
  } catch (error) {
    throw new RangeError(`${refusal}: ${(error as Error).message}`, { cause: error });
  }
  const given = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== undefined));
  for (const [name, value] of Object.entries(fixed)) {
    if (!(name in given) || JSON.stringify(given[name]) === JSON.stringify(value)) continue;
    throw new RangeError(`the model was fitted with ${name} ${JSON.stringify(value)}, which cannot be changed`);
  }
  return { balance, threshold, costs, abstainBelow, ...given, ...fixed };
}

/** The online model links only its first inputs to each row. The other inputs and the tokens have one set of weights. */
function rearrange(
  banks: readonly Table[],
  { map, layout, encoder }: Network,
): Pick<FittedWeights, 'weights' | 'tail' | 'tokens'> {
  const { linksAt, links, tokensAt, shared, own, ownInMap, tokenOfSlot, sparse } = layout;
  const outputs = banks[0].rows;
  const tailSize = Math.max(0, encoder.inputs.columns - map.links);
  const firstToken = sparse > 0 ? shared + own : tokensAt;
  const tail = new Float32Array(outputs * tailSize);
  const tokens = new Float32Array(outputs * tokenOfSlot.length);
  const weights = banks.map((bank) => {
    const inMap = new Float32Array(outputs * map.width);
    for (let output = 0; output < outputs; output++) {
      const from = bank.row(output);
      const to = inMap.subarray(output * map.width);
      to.set(from.subarray(0, linksAt));
      to.set(from.subarray(shared, shared + own), ownInMap);
      to.set(from.subarray(linksAt, linksAt + Math.min(links, map.links)), map.linksAt);
      for (let i = map.links; i < links; i++)
        tail[output * tailSize + i - map.links] += from[linksAt + i] / banks.length;
      tokenOfSlot.forEach((token, slot) => {
        if (token >= 0) tokens[output * tokenOfSlot.length + slot] += from[firstToken + token] / banks.length;
      });
    }
    return inMap;
  });
  return { weights, tail, tokens };
}

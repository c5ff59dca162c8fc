import { encoderOfBatch } from '../features/batch-encoder.ts';
import type { Arena } from '../kernels/arena.ts';
import { seededRandom } from '../random.ts';
import type { Examples } from './examples.ts';
import { ARCHITECTURES } from './models.ts';
import { Network } from './network.ts';
import type { ResolvedFitOptions } from './options.ts';
import { pretrain } from './pretrain.ts';

const LENGTH_SAMPLE = 128;

/** Settles all that a model takes from the rows alone: the encoder, the inputs' scales and the hidden layers. */
export function buildNetwork(arena: Arena, examples: Examples, options: ResolvedFitOptions): Network {
  const { classes } = examples.countClasses();
  const encoder = encoderOfBatch(arena, options, (reader, take) => {
    const read = examples.reader(reader);
    examples.forEach((position) => {
      read(position);
      take(classes.indexOf(examples.label(position)));
    });
  });
  const read = examples.reader(encoder);
  const network = new Network(arena, encoder, options);
  if (options.features === 'paper') {
    measureRange(network, read, examples.count);
    drawDenseWeights(network, options.seed);
  }
  const sample = network.lengthGain > 0 ? Math.min(examples.count, LENGTH_SAMPLE) : 0;
  for (let position = 0; position < sample; position++) {
    read(position);
    network.apply();
    network.usualLength += network.map.length / sample;
  }
  const { pretrained, reads } = ARCHITECTURES[options.model];
  // Nothing bypasses HELM's layers, so saturated ones would lose the inputs altogether.
  const standardise = options.features === 'online' || reads === 'last';
  const trainedLayers = pretrained ? options.layers - Number(reads === 'last') : 0;
  for (let layer = 0; layer < trainedLayers; layer++) pretrain(network, layer, read, examples.count, standardise);
  return network;
}

function measureRange(network: Network, read: (position: number) => void, count: number): void {
  const { inputs } = network.encoder;
  const low = new Float32Array(inputs.columns).fill(Infinity);
  const high = new Float32Array(inputs.columns).fill(-Infinity);
  for (let position = 0; position < count; position++) {
    read(position);
    for (let i = 0; i < low.length; i++) {
      low[i] = Math.min(low[i], inputs.values[i]);
      high[i] = Math.max(high[i], inputs.values[i]);
    }
  }
  network.range = { low, gain: high.map((top, i) => (top > low[i] ? 1 / (top - low[i]) : 0)) };
}

function drawDenseWeights(network: Network, seed: number): void {
  const random = seededRandom(seed);
  for (let layer = 0; layer < network.map.layers.length; layer++) {
    network.editLayer(layer, (bias, weights) => {
      bias.set(bias.map(random));
      for (const row of weights) row.set(row.map(() => 2 * random() - 1));
    });
  }
}

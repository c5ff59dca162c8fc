export { DEMO_ROWS, type DemoExample, type DemoPhase, demoPhases, demoStream, type Payment } from './demo.ts';
export { type ScaleOptions, type SwapOptions, scaleInputs, swapClasses } from './drift.ts';
export type { Example, Labelled, Relabelled } from './example.ts';
export {
  type BoundaryNoiseOptions,
  boundaryNoise,
  type EvenNoiseOptions,
  evenNoise,
  type NoiseOptions,
  type OneWayNoiseOptions,
  oneWayNoise,
} from './noise.ts';
export { abrupt, bursts, during, gradual, recurring, type Schedule } from './schedules.ts';
export { type SyntheticOptions, syntheticStream } from './synthetic.ts';

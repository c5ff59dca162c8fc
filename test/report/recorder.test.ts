import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { Recorder } from '../../src/report/recorder.ts';
import { demoStream } from '../../src/stream/index.ts';

test('a run of any length gives a bounded timeline that accounts for every row', () => {
  const property = fc.property(fc.oneof(fc.nat(100), fc.nat(200_000)), (rows) => {
    const recorder = new Recorder();
    for (let row = 0; row < rows; row++) recorder.add(1, { label: row % 3 ? '1' : 0, confidence: 1 }, 1, 0.25);
    const { timeline, calibration } = recorder.recording();
    const hits = timeline.map(
      ({ examples, accuracy }, at) => accuracy * (examples - (timeline[at - 1]?.examples ?? 0)),
    );
    expect(timeline.length).toBeLessThanOrEqual(241);
    expect(timeline.at(-1)?.examples ?? 0).toBe(rows);
    expect(timeline.every(({ noiseRate }) => noiseRate === 0.25)).toBe(true);
    expect(hits.reduce((sum, count) => sum + count, 0)).toBeCloseTo(rows - Math.ceil(rows / 3));
    expect(calibration.map((bin) => bin.rows)).toEqual(rows > 0 ? [rows] : []);
  });
  fc.assert(property, { seed: 5, numRuns: 40, examples: [[0], [1], [25], [6000], [6001]] });
});

test('rows with no label, no truth or no answer count only where they can', () => {
  const recorder = new Recorder();
  const result = {
    classes: ['a'],
    predicted: [-1, 0, 0, 0],
    confidence: [0, 0.8, 0.8, 0.8],
    suspicion: [0, 0, 0, 0.9],
  };
  recorder.addMany(['a', 'a', null, null], result, ['a', 'a', null, 'b']);
  expect(recorder.recording()).toMatchObject({
    timeline: [{ examples: 3, accuracy: 0.5, noiseRate: 0.3 }],
    calibration: [{ rows: 1, confidence: 0.8, accuracy: 1 }],
  });
});

test('the timeline shows a burst of wrong labels where it was', () => {
  const [model, recorder] = [new OnlineClassifier(), new Recorder()];
  for (const { features, label } of demoStream({ rows: 20_000 })) {
    const { prediction, suspicion } = model.learn(features, label);
    recorder.add(label, prediction, label, suspicion);
  }
  const noise = (from, to) => {
    const part = recorder.recording().timeline.filter(({ examples }) => examples > from && examples <= to);
    return part.reduce((sum, { noiseRate }) => sum + noiseRate, 0) / part.length;
  };
  expect(noise(2000, 5000)).toBeLessThan(0.05);
  expect(noise(7000, 10_000)).toBeCloseTo(0.3, 1);
});

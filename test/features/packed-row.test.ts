import { expect, it } from 'vitest';
import { Encoder } from '../../src/features/encoder.ts';
import { Arena } from '../../src/kernels/arena.ts';

function encoderOf(...records: object[]) {
  const encoder = new Encoder(new Arena(), {});
  encoder.grams.isWanted = true;
  for (const record of records) {
    encoder.read(record);
    encoder.learn();
  }
  return encoder;
}

const record = { x: 1.5, colour: 'red', note: 'a b c d e f g h i j k l m n o p q r s t' };

it('puts a packed record back in hand, in a restored encoder too, until the next is read', () => {
  const encoder = encoderOf({ x: 4 }, record, record);
  encoder.read(record);
  const [row, inputs] = [encoder.pack(), encoder.inputs.row(0).slice()];
  const restored = encoderOf();
  restored.loadModel(encoder.saveModel());
  restored.checkPacked(row);
  restored.unpack(row);
  expect([restored.pack(), restored.inputs.row(0), restored.hasNews]).toEqual([row, inputs, false]);
  restored.read({});
  expect([...restored.pack()]).toEqual([0, 0, 0, 0, 0]);
});

it('refuses a packed record that does not fit', () => {
  const row = encoderOf(record, record).pack();
  expect(() => encoderOf({ x: 1 }).checkPacked(row)).toThrow(/that the model lacks/);
  expect(() => encoderOf(record).checkPacked(row.subarray(0, -1))).toThrow(/wrong length/);
});

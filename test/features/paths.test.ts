import { Long, ObjectId } from 'bson';
import { expect, it } from 'vitest';
import { valueAt, without } from '../../src/features/paths.ts';
import { plainRecord } from '../../src/features/values/plain.ts';

class Order {
  readonly #id = Long.fromString('9007199254740993');
  get id() {
    return this.#id;
  }
  get outcome() {
    return { string: 'fraud' };
  }
}

const hex = '65a1b2c3d4e5f60718293a4b';
const record = { order: new Order(), 'a.b': { c: [5n, new ObjectId(hex)] } };

it('finds a value through getters, lists, wrappers and keys with dots', () => {
  const paths = ['order.id', 'order.outcome', 'a.b.c.0', 'a.b.c.1', 'order.none', 'order.id.low', 'constructor'];
  const values = ['9007199254740993', 'fraud', 5, hex, undefined, undefined, undefined];
  expect(paths.map((path) => valueAt(record, path))).toEqual(values);
});

it('leaves a value out of a copy', () => {
  const rest = without(without(record, 'order.outcome'), 'a.b.c.0');
  expect(plainRecord(rest)).toEqual({ order: { id: '9007199254740993' }, 'a.b': { c: [null, hex] } });
  expect(valueAt(record, 'a.b.c.0')).toBe(5);
  expect(without(record, 'order.none')).toBe(record);
});

it('refuses to copy what cannot be read, or has no end', () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  expect(() => plainRecord({ a: [{ b: new Set() }] })).toThrow('the input "a.0.b" is a Set');
  expect(() => plainRecord({ cycle })).toThrow(/contains itself/);
});

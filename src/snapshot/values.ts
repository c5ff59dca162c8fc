// The schemas of single values and arrays, from which those of the parts are made.
import * as v from 'valibot';
import { slicewise, stepwise } from '../kernels/steps.ts';
import type { Matrix, Values } from '../kernels/table.ts';
import { check } from './checks.ts';

const MOST_FLOAT32 = 3.4e38;
const VALUES_A_STEP = 16_384;

function arrayOf<V extends Values>(type: new (length: number) => V): v.GenericSchema<V> {
  const isValid = (array: unknown): boolean => {
    if (!(array instanceof type)) return false;
    if (array instanceof Int32Array) return true;
    let isFinite = true;
    const isDone = slicewise(array.length, VALUES_A_STEP, (from, to) => {
      for (let i = from; i < to; i++) if (!Number.isFinite(array[i])) isFinite = false;
    });
    if (!isDone) stepwise(() => check(isFinite, 'an array has a number that is not finite'));
    return isFinite;
  };
  return v.custom<V>(isValid, `expected a ${type.name} of finite numbers`);
}

function matrixOf<V extends Values>(values: v.GenericSchema<V>): v.GenericSchema<Matrix<V>> {
  return v.pipe(
    v.strictObject({ rows: count, columns: count, values }),
    v.check((matrix) => matrix.values.length === matrix.rows * matrix.columns, 'its values do not fit its shape'),
  );
}

/** Small enough to stay finite as a float32. */
export const real = v.pipe(v.number(), v.minValue(-MOST_FLOAT32), v.maxValue(MOST_FLOAT32));
export const amount = v.pipe(real, v.minValue(0));
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const int32 = v.pipe(v.number(), v.integer(), v.minValue(-(2 ** 31)), v.maxValue(2 ** 31 - 1));
export const labels = v.array(v.union([v.string(), v.pipe(v.number(), v.finite()), v.boolean()]));
/** Options have schemas of their own, which check them as they check a user's. */
export const options = v.custom<object>((value) => Object(value) === value && !Array.isArray(value));

export const floats = arrayOf<Float32Array>(Float32Array);
export const doubles = arrayOf<Float64Array>(Float64Array);
export const integers = arrayOf<Int32Array>(Int32Array);
export const bytes = v.instance(Uint8Array);
export const floatMatrix = matrixOf(floats);
export const integerMatrix = matrixOf(integers);
export const doubleMatrix = matrixOf(doubles);

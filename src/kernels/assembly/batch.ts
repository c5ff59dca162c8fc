// The kernels that only the batch models use.
export { addProducts, addWeightedRows, copyColumns, transposeRows } from './products';
export { substituteBackward, substituteForward } from './triangular';

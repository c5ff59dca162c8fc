// The kernels that only the batch models use.

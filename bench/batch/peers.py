"""NumPy and GrafoRVFL, for the batch benchmarks. Run by python.ts."""

import json
import sys
import time
from pathlib import Path

import numpy as np


def ridge(design, targets, C):
    rows, columns = design.shape
    if rows >= columns:
        return np.linalg.solve(design.T @ design + np.eye(columns) / C, design.T @ targets)
    return design.T @ np.linalg.solve(design @ design.T + np.eye(rows) / C, targets)


def standardise(inputs):
    spread = inputs.std(axis=0)
    return (inputs - inputs.mean(axis=0)) / np.where(spread > 0, spread, 1)


def fit_numpy(inputs, labels, hidden, layers, C):
    random = np.random.default_rng(0)
    inputs = standardise(inputs)
    classes = labels.max() + 1
    targets = 2.0 * (labels[:, None] == np.arange(1 if classes == 2 else classes)) - 1
    ones = np.ones((len(inputs), 1))
    design = np.hstack([inputs, ones])
    weights = []
    for _ in range(layers):
        units = design @ random.normal(0, design.shape[1] ** -0.5, (design.shape[1], hidden))
        design = np.hstack([np.maximum(units, 0, out=units), inputs, ones])
        weights.append(ridge(design, targets, C))
    return weights


def seconds(work, rounds):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def speed(inputs, labels, hidden, layers, C, rounds):
    labels = labels.astype(int)
    inputs = inputs.reshape(len(labels), -1)
    result = {"numpy": seconds(lambda: fit_numpy(inputs, labels, hidden, layers, C), rounds)}
    if layers == 1:
        from graforvfl import RvflClassifier

        model = RvflClassifier(size_hidden=hidden, act_name="relu", reg_alpha=1 / C, seed=0)
        result["grafo"] = seconds(lambda: model.fit(standardise(inputs), labels), rounds)
    return result


def difference(design, targets, weights, rows, C):
    """How far the given weights are from NumPy's, relative to their size. It never forms a Gram matrix."""
    design = design.reshape(rows, -1)
    targets = targets.reshape(rows, -1)
    left, values, right = np.linalg.svd(design, full_matrices=False)
    if C is None:
        kept = values > values[0] * 1e-13**0.5
        gains = np.divide(1, values, out=np.zeros_like(values), where=kept)
    else:
        gains = values / (values**2 + 1 / C)
    expected = (right.T @ (gains[:, None] * (left.T @ targets))).T.ravel()
    return float(np.linalg.norm(weights - expected) / np.linalg.norm(expected))


if __name__ == "__main__":
    task, folder, settings = sys.argv[1:]
    arrays = {path.name: np.fromfile(path) for path in Path(folder).iterdir()}
    print(json.dumps({"speed": speed, "difference": difference}[task](**arrays, **json.loads(settings))))

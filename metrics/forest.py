"""A regression forest for short series, where a library's cost per tree would be nearly all.

It is scikit-learn's default: bootstrap samples, every feature at every split, trees grown in full.
"""

import numpy as np

from metrics.compiled import compiled


def forest_predictions(
    known: np.ndarray, targets: np.ndarray, asked: np.ndarray, seed: int, trees: int = 100
) -> np.ndarray:
    """Learn `targets` from the rows of `known`, and predict them for the rows of `asked`."""
    rng = np.random.default_rng(seed)
    samples = rng.integers(len(known), size=(trees, len(known)))
    features = np.ascontiguousarray(np.concatenate([known, asked]).T, float)
    order = np.argsort(features[:, : len(known)], axis=1, kind="stable")
    return _mean_of_trees(features, order, np.array(targets, float), samples, rng)


@compiled()
def _mean_of_trees(
    features: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    samples: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each asked row walks down each tree, which is grown only as far as these walks need."""
    known = len(targets)
    totals = np.zeros(features.shape[1] - known)
    for sample in samples:
        node = np.zeros(features.shape[1], np.int64)
        weights = np.zeros(known)
        for row in sample:
            weights[row] += 1
        nodes = 1
        for asked in range(known, len(node)):
            while node[asked] >= 0:
                here = node[asked]
                feature, threshold, mean = _best_split(
                    features, order, targets, weights, node, here, rng
                )
                for row in range(len(node)):
                    if node[row] == here and feature >= 0:
                        node[row] = nodes + (features[feature, row] > threshold)
                    elif node[row] == here:
                        node[row] = -1
                        if row >= known:
                            totals[row - known] += mean
                nodes += 2
    return totals / len(samples)


@compiled()
def _best_split(
    features: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    node: np.ndarray,
    here: int,
    rng: np.random.Generator,
) -> tuple[int, float, float]:
    """The feature (-1 for none) and threshold of least squared error, and the node's mean."""
    count = total = 0.0
    for row in range(len(targets)):
        if node[row] == here:
            count += weights[row]
            total += weights[row] * targets[row]
    mean = total / count
    best, threshold, most, equals = -1, 0.0, 0.0, 0
    for feature in range(len(features)):
        left = surplus = previous = 0.0
        for row in order[feature]:
            if node[row] != here or not weights[row]:
                continue
            value = features[feature, row]
            if left and value > previous:
                gain = surplus**2 / (left * (count - left))
                if gain >= most * (1 - 1e-9):
                    # Trending features often split alike, and must take turns.
                    equals = 1 if gain > most * (1 + 1e-9) else equals + 1
                    most = max(most, gain)
                    if rng.random() * equals < 1:
                        middle = (previous + value) / 2
                        best, threshold = feature, middle if middle < value else previous
            left += weights[row]
            surplus += weights[row] * (targets[row] - mean)
            previous = value
    return best, threshold, mean

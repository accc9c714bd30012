"""node2vec's second-order walks, and Fairwalk's."""

import numpy as np

from models.arrays import NOBODY, Floats, Ints
from models.compiled import compiled
from models.graph import Graph
from models.ratings import rows_of


def random_walks(
    graph: Graph,
    each: int,
    length: int,
    p: float,
    q: float,
    fairwalk: bool,
    rng: np.random.Generator,
) -> Ints:
    """A row per walk, padded with -1 after someone who follows nobody."""
    links, weights = graph.adjacency, np.empty(0)
    if fairwalk:
        cells = rows_of(links) * len(graph.groups.labels) + graph.groups.codes[links.indices]
        _, cell, fellows = np.unique(cells, return_inverse=True, return_counts=True)
        weights = np.pad(np.cumsum(1 / fellows[cell]), (1, 0))
    origins = rng.permuted(np.tile(np.flatnonzero(graph.degree), (each, 1)), axis=1).ravel()
    return _walk(links.indptr, links.indices, weights, origins, length, 1 / p, 1 / q, rng)


@compiled()
def _walk(
    starts: Ints,
    followed: Ints,
    weights: Floats,
    origins: Ints,
    length: int,
    back: float,
    away: float,
    rng: np.random.Generator,
) -> Ints:
    """By rejection, so that no table for pairs of links is needed.

    `weights` are running totals over the links, or empty if those all weigh the same.
    """
    walks, most = np.full((len(origins), length), NOBODY, np.int32), max(back, away, 1.0)
    for row, origin in enumerate(origins):
        walks[row, 0], place = origin, 1
        while place < length:
            first, end = starts[walks[row, place - 1]], starts[walks[row, place - 1] + 1]
            if first == end:
                break
            if len(weights):
                drawn = weights[first] + rng.random() * (weights[end] - weights[first])
                person = followed[first + np.searchsorted(weights[first + 1 : end], drawn)]
            else:
                person = followed[first + int(rng.random() * (end - first))]
            if place > 1 and end - first > 1 and (back != 1 or away != 1):
                previous = walks[row, place - 2]
                near = followed[starts[previous] : starts[previous + 1]]
                is_near = near[min(np.searchsorted(near, person), len(near) - 1)] == person
                if rng.random() * most >= (back if person == previous else 1 if is_near else away):
                    continue
            walks[row, place] = person
            place += 1
    return walks

"""Measures of a simple undirected network of two groups."""

import numpy as np
from scipy.sparse import csr_array

from metrics.basics import Measures, gini, mean, ratio
from metrics.compiled import compiled
from metrics.measure import Observation
from metrics.power_law import power_law_exponent


def of_the_graph(observation: Observation) -> Measures:
    return network_measures(observation.graph.adjacency, observation.graph.minority)


def by_pagerank(observation: Observation) -> Measures:
    """The minority's share of all PageRank, and of the top tenth of people by it.

    Those who tie for the last place share what is left of it.
    """
    minority, ranks = observation.graph.minority, pagerank(observation.graph.adjacency)
    levels, places = np.round(np.log(ranks), 9), -(-len(ranks) // 10)
    above, tied = levels > (last := np.sort(levels)[-places]), levels == last
    in_top = minority[above].sum() + (places - above.sum()) * mean(minority[tied])
    return {"pagerank_top": in_top / places, "pagerank_share": ranks[minority].sum()}


def pagerank(adjacency: csr_array, damping: float = 0.85) -> np.ndarray:
    """By power iteration. From someone without links, a walk jumps to anyone."""
    degree, size = np.diff(adjacency.indptr), adjacency.shape[0]
    ranks, change = np.full(size, 1 / size), 1.0
    while change > 1e-12:
        passed = damping * (adjacency.T @ (ranks / np.maximum(degree, 1)))
        ranks, before = passed + (1 - passed.sum()) / size, ranks
        change = np.abs(ranks - before).sum()
    return ranks


def network_measures(adjacency: csr_array, minority: np.ndarray) -> Measures:
    """Every default measure of an undirected network.

    `adjacency` is symmetric, without self-links or stored zeros; `minority` is boolean.
    """
    degree = np.diff(adjacency.indptr)
    return {
        "nodes": len(degree),
        "edges": adjacency.nnz // 2,
        **mixing(adjacency, minority),
        **_with_minority_ratio("deg", mean(degree), mean(degree[minority])),
        **_with_minority_ratio("cc", *_both_means(local_clustering(adjacency), minority)),
        **_with_minority_ratio(
            "pe", power_law_exponent(degree), power_law_exponent(degree[minority])
        ),
        "degree_gini": gini(degree),
    }


def _both_means(values: np.ndarray, minority: np.ndarray) -> tuple[float, float]:
    return mean(values), mean(values[minority])


def _with_minority_ratio(name: str, everyone: float, minority: float) -> Measures:
    """The ratio is 1 when the minority is like everyone, and undefined when everyone's is 0."""
    return {name: everyone, f"{name}_mr": ratio(minority, everyone)}


def mixing(adjacency: csr_array, minority: np.ndarray) -> Measures:
    """How links fall within and between the groups (Cao et al., eq. 1-4).

    mr: the minority's share of people. hr: the share of links within a group.
    hr_random: mr^2 + (1 - mr)^2, the `hr` of random mixing.
    ed_intra, ed_inter: links over possible pairs, within groups and between them.
    assortativity: (hr - c) / (1 - c), with c the sum of each group's squared share of link ends
    (Newman 2003). From -1 to 1, 0 for no preference; undefined if one group has all the ends.
    """
    n_minority = int(minority.sum())
    n_majority, links = len(minority) - n_minority, adjacency.nnz // 2
    to_minority = adjacency @ minority.astype(np.int64)
    across = int(to_minority[~minority].sum())
    mr, hr = ratio(n_minority, len(minority)), ratio(links - across, links)
    minority_ends = ratio(to_minority.sum(), 2 * links)
    chance = minority_ends**2 + (1 - minority_ends) ** 2
    return {
        "mr": mr,
        "hr": hr,
        "hr_random": mr**2 + (1 - mr) ** 2,
        "assortativity": ratio(hr - chance, 1 - chance),
        "ed_intra": ratio(
            2 * (links - across), n_minority * (n_minority - 1) + n_majority * (n_majority - 1)
        ),
        "ed_inter": ratio(across, n_minority * n_majority),
    }


def local_clustering(adjacency: csr_array) -> np.ndarray:
    """The share of each person's pairs of friends who are linked; 0 below degree 2."""
    degree = np.diff(adjacency.indptr).astype(float)
    # Following links only towards higher degree finds each triangle once, and spares the hubs.
    order = np.argsort(np.argsort(degree, kind="stable"))
    rows, columns = adjacency.tocoo().coords
    upward = order[rows] < order[columns]
    starts = np.concatenate([[0], np.bincount(rows[upward], minlength=len(degree)).cumsum()])
    return 2 * _triangles(starts, columns[upward]) / np.maximum(degree * (degree - 1), 1)


@compiled()
def _triangles(starts: np.ndarray, upward: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(starts) - 1, np.int64)
    friend_of = np.full(len(counts), -1, np.int32)
    for first in range(len(counts)):
        friends = upward[starts[first] : starts[first + 1]]
        for friend in friends:
            friend_of[friend] = first
        for second in friends:
            for third in upward[starts[second] : starts[second + 1]]:
                if friend_of[third] == first:
                    counts[first] += 1
                    counts[second] += 1
                    counts[third] += 1
    return counts

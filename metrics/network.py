"""Measures of a simple network. With direction, a degree is an in-degree."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from metrics.basics import Measures, gini, mean, ratio
from metrics.compiled import compiled
from metrics.measure import Observation
from metrics.power_law import power_law_exponent


def of_the_graph(observation: Observation) -> Measures:
    return network_measures(observation.graph)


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
    """By power iteration. From someone who has no link to leave by, a walk jumps to anyone."""
    degree, size = np.diff(adjacency.indptr), adjacency.shape[0]
    ranks, change = np.full(size, 1 / size), 1.0
    while change > 1e-12:
        passed = damping * (adjacency.T @ (ranks / np.maximum(degree, 1)))
        ranks, before = passed + (1 - passed.sum()) / size, ranks
        change = np.abs(ranks - before).sum()
    return ranks


def network_measures(graph: Any) -> Measures:
    """Every default measure of a `models.Graph` of people."""
    degree, minority = graph.item_degree, graph.minority
    clustering = local_clustering(graph)
    return {
        "nodes": graph.size,
        "edges": graph.link_count,
        **mixing(graph),
        **_with_minority_ratio("deg", mean(degree), mean(degree[minority])),
        **_with_minority_ratio("cc", mean(clustering), mean(clustering[minority])),
        **_with_minority_ratio(
            "pe", power_law_exponent(degree), power_law_exponent(degree[minority])
        ),
        "degree_gini": gini(degree),
        "reciprocity": reciprocity(graph),
    }


def _with_minority_ratio(name: str, everyone: float, minority: float) -> Measures:
    """The ratio is 1 when the minority is like everyone, and undefined when everyone's is 0."""
    return {name: everyone, f"{name}_mr": ratio(minority, everyone)}


def mixing(graph: Any) -> Measures:
    """How links fall within and between the groups (Cao et al., eq. 1-4).

    mr: the minority's share of people. hr: the share of links within a group.
    hr_random: the sum of the groups' squared shares, which is the `hr` of random mixing.
    ed_intra, ed_inter: links over possible pairs, within groups and between them.
    assortativity: (hr - c) / (1 - c), where c sums, over groups, the share of links that leave one
    times the share that arrive there (Newman 2003). 0 is no preference; undefined if c is 1.
    """
    # An undirected link counts once in each direction, and so does each possible pair.
    codes, sizes, arcs = graph.groups.codes, graph.groups.sizes, graph.adjacency.nnz
    within = int((codes.repeat(graph.degree) == codes[graph.adjacency.indices]).sum())
    leaving, arriving = (np.bincount(codes, each) for each in (graph.degree, graph.item_degree))
    hr, chance = ratio(within, arcs), ratio((leaving * arriving).sum(), float(arcs) ** 2)
    squares = int((sizes**2).sum())
    return {
        "group_count": int(np.count_nonzero(sizes)),
        "mr": mean(graph.minority),
        "hr": hr,
        "hr_random": ratio(squares, graph.size**2),
        "assortativity": ratio(hr - chance, 1 - chance),
        "ed_intra": ratio(within, squares - graph.size),
        "ed_inter": ratio(arcs - within, graph.size**2 - squares),
    }


def reciprocity(graph: Any) -> float:
    """The share of arcs whose reverse exists too. Undefined without direction."""
    if not graph.is_directed:
        return np.nan
    return ratio(graph.adjacency.multiply(graph.incoming).nnz, graph.adjacency.nnz)


def local_clustering(graph: Any) -> np.ndarray:
    """The share of the triangles that each person could be in; 0 below two neighbours.

    With direction, every choice of three arcs is a triangle of its own (Fagiolo 2007).
    """
    arcs = graph.adjacency + graph.incoming if graph.is_directed else graph.adjacency
    # Following links only towards higher degree finds each triangle once, and spares the hubs.
    order = np.argsort(np.argsort(np.diff(arcs.indptr), kind="stable"))
    rows, columns = arcs.tocoo().coords
    upward = order[rows] < order[columns]
    starts = np.concatenate([[0], np.bincount(rows[upward], minlength=graph.size).cumsum()])
    triangles = _triangles(starts, columns[upward], arcs.data[upward].astype(np.int8))
    degree = (graph.degree + graph.item_degree * graph.is_directed).astype(float)
    if not graph.is_directed:
        return 2 * triangles / np.maximum(degree * (degree - 1), 1)
    mutual = degree - np.diff(arcs.indptr)
    return triangles / np.maximum(degree * (degree - 1) - 2 * mutual, 1)


@compiled()
def _triangles(starts: np.ndarray, upward: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each person's, counted by the product of their three weights."""
    counts = np.zeros(len(starts) - 1, np.int64)
    from_first = np.zeros(len(counts), np.int8)
    for first in range(len(counts)):
        friends = upward[starts[first] : starts[first + 1]]
        for link in range(starts[first], starts[first + 1]):
            from_first[upward[link]] = weights[link]
        for second in friends:
            for link in range(starts[second], starts[second + 1]):
                third = upward[link]
                if from_first[third]:
                    weight = from_first[second] * weights[link] * from_first[third]
                    counts[first] += weight
                    counts[second] += weight
                    counts[third] += weight
        for friend in friends:
            from_first[friend] = 0
    return counts

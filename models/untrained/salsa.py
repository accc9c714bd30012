"""Three uses of SALSA (Lempel and Moran 2001), a walk along links and back against them in turn.

Those whom it leaves along a link are hubs, and those whom it reaches are authorities.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from models.arrays import Floats, Ints, Scores
from models.compiled import compiled
from models.graph import Graph
from models.ranking.candidates import TwoHopCandidates
from models.ratings import rows_of, with_values
from models.recommender import Training
from models.settings import Count
from models.untrained.walks import (
    PersonalizedPageRank,
    RestartingWalk,
    by_chebyshev_iteration,
    hop,
    transition,
)

_SETTLED = 0.01
"""The mean change of a score below which Fabbri et al. stop."""
_TIED = 1e-10
_CIRCLES_AT_ONCE = 256


class Salsa(RestartingWalk):
    """Personalised SALSA's authority score (Bahmani, Chowdhury and Goel 2010).

    The walker restarts only as a hub: h = (1 - d) e + d P' a, and a = P h.
    """

    scope: Literal["whole_graph", "two_hop"] = "whole_graph"
    """`two_hop` is that of Fabbri et al. 2022: without restarts, on the user's two-hop subgraph."""

    def fit(self, graph: Graph, training: Training) -> None:
        super().fit(graph, training)
        self._against = transition(graph.adjacency, graph.item_degree)
        self._two_hops = TwoHopCandidates(graph)

    def score(self, users: Ints) -> Scores:
        if self.scope == "whole_graph":
            return super().score(users)
        links = self._graph.adjacency
        near = links[users] + self._two_hops.narrowed(users)
        scores = _on_subgraphs(links.indptr, links.indices, near.indptr, near.indices)
        return with_values(near, scores)

    def _walks(self, homes: Floats) -> Iterator[Floats]:
        return by_chebyshev_iteration(self._against, partial(hop, self._along), homes, self.damping)

    def _visits(self, walkers: Floats) -> Floats:
        return hop(self._along, super()._visits(walkers))


class WhoToFollow(PersonalizedPageRank):
    """SALSA from the user's circle of trust to those whom it follows (Gupta et al. 2013)."""

    circle: Count = 10
    """Its size: the others highest by personalised PageRank, and any who tie with the last."""

    def score(self, users: Ints) -> Scores:
        # Its own scores are sparse, so it is asked for many users at once. PageRank's are not.
        blocks = np.array_split(users, len(users) // _CIRCLES_AT_ONCE + 1)
        return _in_the_limit(vstack(list(map(self._circles, blocks)), "csr"), self._graph.adjacency)

    def _circles(self, users: Ints) -> csr_array:
        visits = np.asarray(super().score(users))
        visits[np.arange(len(users)), users] = 0
        last = min(self.circle, visits.shape[1])
        least = np.partition(visits, -last, axis=1)[:, -last, None]
        return csr_array(visits > least.astype(float) * (1 - _TIED))


def _in_the_limit(hubs: csr_array, adjacency: csr_array) -> csr_array:
    """Authority scores for each user's own hubs, in Lempel and Moran's closed form.

    That is an authority's share of its component's links, times the component's of authorities.
    """
    hub, followed = adjacency[hubs.indices].tocoo().coords
    cells = rows_of(hubs)[hub] * np.int64(hubs.shape[1]) + followed
    cells, authority, links = np.unique(cells, return_inverse=True, return_counts=True)
    users, people = np.divmod(cells, hubs.shape[1])
    size = len(cells) + hubs.nnz
    bipartite = csr_array((np.ones(len(hub)), (authority, len(cells) + hub)), (size, size))
    component = connected_components(bipartite, directed=False)[1][: len(cells)]
    per_link = np.bincount(component)[component] / np.bincount(component, links)[component]
    return csr_array((links * per_link / np.bincount(users)[users], (users, people)), hubs.shape)


@compiled()
def _on_subgraphs(starts: Ints, followed: Ints, firsts: Ints, members: Ints) -> Floats:
    """Authority scores within each of some sets of people, from an even start."""
    scores, place = np.zeros(len(members)), np.full(len(starts) - 1, -1, np.int32)
    for row in range(len(firsts) - 1):
        own = members[firsts[row] : firsts[row + 1]]
        place[own] = np.arange(len(own))
        ends = np.empty((2, (starts[own + 1] - starts[own]).sum()), np.int32)
        count = 0
        for hub, person in enumerate(own):
            for other in followed[starts[person] : starts[person + 1]]:
                ends[0, count], ends[1, count] = hub, place[other]
                count += place[other] >= 0
        place[own] = -1
        if count:
            scores[firsts[row] : firsts[row + 1]] = _settled(
                ends[0, :count], ends[1, :count], len(own)
            )
    return scores


@compiled()
def _settled(hubs: Ints, authorities: Ints, size: int) -> Floats:
    leaving, arriving = np.bincount(hubs, minlength=size), np.bincount(authorities, minlength=size)
    is_linked = leaving + arriving > 0
    scores, change = is_linked / is_linked.sum(), np.inf
    while change >= _SETTLED:
        at_hubs = np.bincount(hubs, (scores / np.maximum(arriving, 1))[authorities], size)
        following = np.bincount(authorities, (at_hubs / np.maximum(leaving, 1))[hubs], size)
        scores, change = following, np.abs(following - scores).sum() / is_linked.sum()
    return scores

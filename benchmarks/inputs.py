"""The networks that the benchmarks run on."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from metrics import Observation
from metrics.accuracy import accuracy
from models import Draws, Graph, Groups
from simulation import Scenario
from simulation.loop.worlds.social import SocialWorld

K = 100

_SYNTHETIC = {"kind": "bba", "minority_ratio": 0.3, "homophily_ratio": 0.7, "triadic_closure": 0.5}
_NETWORKS: dict[str, dict[str, Any]] = {
    "norwegian": {"kind": "replay", "dataset": "norwegian", "first": 62},
    # With the hidden links, about 68,000 and 55,000 are left.
    "enron_shape": {**_SYNTHETIC, "nodes": 2_339, "edges_per_node": 32, "holdout": 0.085},
    "dblp_shape": {**_SYNTHETIC, "nodes": 26_700, "edges_per_node": 3, "holdout": 0.31},
}
SIZES = tuple(_NETWORKS)
_NETWORKS["tiny"] = {**_SYNTHETIC, "nodes": 500, "holdout": 0.1}


@dataclass(frozen=True)
class Input:
    graph: Graph
    truth: csr_array

    def quality(self, lists: np.ndarray) -> dict[str, float]:
        """Of the lists of the first people."""
        first, minority = np.arange(len(lists)), self.graph.minority
        vd = np.abs(1 - 2 * minority[lists].mean(axis=1)).mean()
        seen = Observation(self.graph, lists, first, self.graph.adjacency, truth=self.truth[first])
        hits = accuracy(seen)["hits_eligible"]
        return {"VD": vd, "hits": hits}


@cache
def network(name: str) -> Input:
    """In random order, so that the first people are a fair sample, and all with a link."""
    study = Scenario(steps=1, network=_NETWORKS[name], recommenders="random")
    world = SocialWorld(study.arm().network, 1, Draws(0))  # type: ignore[arg-type]
    world.advance(0)
    graph, truth = world.graph, world.truth
    assert truth is not None
    rows = np.random.default_rng(0).permutation(np.flatnonzero(graph.degree))
    shuffled = replace(
        graph,
        adjacency=graph.adjacency[rows][:, rows].sorted_indices(),
        groups=Groups.of_two(graph.minority[rows]),
        ids=graph.ids[rows],
        people=np.arange(len(rows)),
        features=None if graph.features is None else graph.features[rows],
    )
    return Input(shuffled, truth[rows][:, rows])

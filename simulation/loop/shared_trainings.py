"""Training once for all the runs that would train alike, such as the arms of a quota."""

from collections.abc import Callable, Hashable

import joblib
import numpy as np

from models import Graph, Recommender
from models.recommender import Size

MOST_BYTES = 5e8
"""By what trainings need, which is more than they leave behind."""


class SharedTrainings:
    """One process's latest trainings, by everything that decided them."""

    def __init__(self) -> None:
        self._family: Hashable = None
        self._network: Hashable = None
        self.clear()

    def clear(self) -> None:
        self._trained: dict[str, Recommender] = {}
        self._bytes = 0.0

    def begin(self, family: Hashable, network: Hashable) -> None:
        """Before a run. Only those of one family share, and on another network only at first."""
        if family != self._family or (network != self._network and self._bytes > MOST_BYTES / 2):
            self.clear()
        self._family, self._network = family, network

    def trained(
        self,
        untrained: Recommender,
        graph: Graph,
        rng: np.random.Generator,
        fit: Callable[[Graph, np.random.Generator], Recommender],
    ) -> Recommender:
        """`untrained` must be built in, and so read no more of a graph than it declares."""
        seen = [graph.kind, graph.people, graph.adjacency.shape, graph.vocabulary]
        for matrix in filter(lambda each: each is not None, (graph.adjacency, graph.features)):
            seen += [matrix.indptr, matrix.indices, matrix.data]  # type: ignore[union-attr]
        seen += [graph.groups.codes] * untrained.reads_groups
        key = joblib.hash([type(untrained), vars(untrained), rng.bit_generator.state, seen], "sha1")
        if key in self._trained:
            return self._trained[key]
        trained = fit(graph, rng)
        size = Size(graph.size, len(graph.items), graph.adjacency.nnz // 2, len(graph.vocabulary))
        if (total := self._bytes + trained.bytes_to_fit(size, "cpu")) <= MOST_BYTES:
            self._trained[key], self._bytes = trained, total
        return trained

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from models.arrays import Ints
from models.graph import Graph
from models.randomness import Draws
from models.ranking.shortlists import Shortlists
from models.rerankers.base import Reranker, slot_draws
from models.rerankers.mixture import Mixture
from models.settings import Count, Share, require_sum_of_one


class ClusterQuota(Reranker):
    """Draws each slot's popularity cluster from a Gaussian mixture's weights (Wundervald 2021)."""

    works_on = ("people", "ratings")

    clusters: Annotated[Count, Field(le=20)] = 3
    weights: list[Share] | None = None
    """Replaces the fitted weights, from the least to the most popular cluster."""

    @model_validator(mode="after")
    def _weights_fit_the_clusters(self) -> Self:
        if self.weights is not None:
            if len(self.weights) != self.clusters:
                raise ValueError(
                    f"weights has {len(self.weights)} values, but clusters is {self.clusters}"
                )
            require_sum_of_one(self.weights, "weights")
        return self

    @property
    def class_count(self) -> int:
        return self.clusters

    def classify(self, graph: Graph) -> Ints:
        mixture = Mixture.fit(graph.popularity, self.clusters)
        weights = mixture.weights if self.weights is None else np.array(self.weights)
        self._thresholds = np.cumsum(weights / weights.sum())[:-1]
        return mixture.clusters(graph.popularity)

    def rerank(self, shortlists: Shortlists, draws: Draws) -> Ints:
        chance = slot_draws(shortlists, draws)
        return shortlists.merge(slots=np.searchsorted(self._thresholds, chance, side="right"))

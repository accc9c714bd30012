"""The maths of `fairdrop`."""

import numpy as np

from models.graph import Graph, adjacency_matrix
from models.learned.gcn import GCNNet
from models.learned.ops import Ops
from models.learned.recommenders import FairDrop
from models.learned.scorers import TensorScorer


class FairDropNet(GCNNet):
    def __init__(self, settings: FairDrop, graph: Graph, ops: Ops) -> None:
        super().__init__(settings, graph, ops)
        self.redraw_every, self.links = settings.redraw_every, graph.links()
        crosses = np.not_equal(*graph.minority[self.links].T)
        self.keep_chance = np.where(crosses, 0.5 + settings.delta, 0.5 - settings.delta)
        self.propagate_on_all_links = self.propagate

    def begin_epoch(self, epoch: int) -> None:
        if epoch % self.redraw_every == 0:
            kept = self.ops.rng.random(len(self.links)) < self.keep_chance
            self.positives = adjacency_matrix(self.links[kept], self.graph.size)
            self.propagate = self.convolution(self.positives)

    def scorer(self) -> TensorScorer:
        self.propagate = self.propagate_on_all_links
        return super().scorer()

"""The maths of `gcn`, `fairdrop` and `lightgcn`, which smooth vectors over the links.

With direction, a person takes in the vectors of those whom they follow.
"""

from abc import abstractmethod

import numpy as np
from scipy.sparse import csr_array, eye_array
from torch import Tensor, nn

from models.graph import Graph, adjacency_matrix
from models.learned.losses import bpr_loss, cross_entropy
from models.learned.ops import Ops, Product
from models.learned.recommenders import GCN, FairDrop, LightGCN
from models.learned.scorers import TensorScorer, cosine_scorer
from models.learned.trainer import Net


class EncoderNet(Net):
    """Encodes people from their features or one-hot ids, and scores a pair by its dot product."""

    negatives_keep_the_user = False  # as in PyG's link prediction

    def __init__(self, settings: GCN, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.features = None if graph.features is None else ops.product(graph.features)
        # Negative ids keep features apart from people, should features appear between fits.
        self.row_ids = graph.people if graph.features is None else -1 - graph.vocabulary
        self.table = ops.xavier_uniform(len(self.row_ids), settings.dimensions)

    def projected(self) -> Tensor:
        """The input times the table."""
        return self.table if self.features is None else self.features(self.table)

    @abstractmethod
    def encode(self) -> Tensor: ...

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return cross_entropy(self.ops.pair_scores(self.encode(), users, items))

    def scorer(self) -> TensorScorer:
        # Twins sum the same terms in different orders. In double precision, they round to equals.
        vectors = self.double().encode()
        self.float()
        return cosine_scorer(vectors)


class GCNNet(EncoderNet):
    def __init__(self, settings: GCN, graph: Graph, ops: Ops) -> None:
        super().__init__(settings, graph, ops)
        width = settings.dimensions
        self.weights = nn.ParameterList(
            ops.xavier_uniform(width, width) for _ in range(settings.layers - 1)
        )
        self.biases = nn.ParameterList(
            ops.parameter(np.zeros(width)) for _ in range(settings.layers)
        )
        self.propagate = self.convolution(graph.adjacency)

    def convolution(self, adjacency: csr_array) -> Product:
        return self.ops.propagation(adjacency + eye_array(self.graph.size, format="csr"))

    def encode(self) -> Tensor:
        hidden = self.propagate(self.projected()) + self.biases[0]
        for layer, weight in enumerate(self.weights, 1):
            hidden = self.propagate(self.ops.linear(hidden.relu(), weight)) + self.biases[layer]
        return hidden


class FairDropNet(GCNNet):
    def __init__(self, settings: FairDrop, graph: Graph, ops: Ops) -> None:
        super().__init__(settings, graph, ops)
        self.redraw_every, self.links = settings.redraw_every, graph.links()
        crosses = np.not_equal(*graph.groups.codes[self.links].T)
        self.keep_chance = np.where(crosses, 0.5 + settings.delta, 0.5 - settings.delta)
        self.propagate_on_all_links = self.propagate

    def begin_epoch(self, epoch: int) -> None:
        if epoch % self.redraw_every == 0:
            kept = self.ops.rng.random(len(self.links)) < self.keep_chance
            self.positives = adjacency_matrix(
                self.links[kept], self.graph.size, self.graph.is_directed
            )
            self.propagate = self.convolution(self.positives)

    def scorer(self) -> TensorScorer:
        self.propagate = self.propagate_on_all_links
        return super().scorer()


class LightGCNNet(Net):
    def __init__(self, settings: LightGCN, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.layers, self.row_ids = settings.layers, graph.people
        self.table = ops.xavier_uniform(graph.size, settings.dimensions)
        self.propagate = ops.propagation(graph.adjacency)

    def encode(self) -> Tensor:
        total: Tensor = self.table
        for _ in range(self.layers):
            total = self.table + self.propagate(total)
        return total / (self.layers + 1)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return bpr_loss(self.ops.pair_scores(self.encode(), users, items))

    def scorer(self) -> TensorScorer:
        return cosine_scorer(self.encode())

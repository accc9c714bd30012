"""The maths of `gcn`."""

import numpy as np
from scipy.sparse import csr_array, eye_array
from torch import Tensor, nn

from models.graph import Graph
from models.learned.losses import cross_entropy
from models.learned.ops import Ops, Product
from models.learned.recommenders import GCN
from models.learned.scorers import TensorScorer, cosine_scorer
from models.learned.trainer import Net


class GCNNet(Net):
    negatives_keep_the_user = False  # as in PyG's link prediction

    def __init__(self, settings: GCN, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        width = settings.dimensions
        self.features = None if graph.features is None else ops.product(graph.features)
        # Negative ids keep features apart from people, should features appear between fits.
        self.row_ids = graph.people if graph.features is None else -1 - graph.vocabulary
        self.table = ops.xavier_uniform(len(self.row_ids), width)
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
        projected = self.table if self.features is None else self.features(self.table)
        hidden = self.propagate(projected) + self.biases[0]
        for layer, weight in enumerate(self.weights, 1):
            hidden = self.propagate(self.ops.linear(hidden.relu(), weight)) + self.biases[layer]
        return hidden

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return cross_entropy(self.ops.pair_scores(self.encode(), users, items))

    def scorer(self) -> TensorScorer:
        # Twins sum the same terms in different orders. In double precision, they round to equals.
        vectors = self.double().encode()
        self.float()
        return cosine_scorer(vectors)

"""`sage` and `gat`, from PyG's own layers. A person takes in those whom they follow."""

import warnings
from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from models import pyg
from models.graph import Graph
from models.learned.convolutions import EncoderNet
from models.learned.ops import Ops
from models.learned.recommenders import GAT, GCN


class PyGNet(EncoderNet):
    takes_in_itself = False

    def __init__(self, settings: GCN, graph: Graph, ops: Ops) -> None:
        super().__init__(settings, graph, ops)
        # PyG draws its weights from torch's own stream, and reads type hints in an outdated way.
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*'type_params'", DeprecationWarning)
            torch.default_generator.manual_seed(int(ops.rng.integers(2**63)))
            self.layers = self.stack(settings).to(ops.device)
        follower, followee = (
            (graph.excluded if self.takes_in_itself else graph.adjacency).tocoo().coords
        )
        self.edge_index = ops.tensor(np.array([followee, follower], np.int64))

    @abstractmethod
    def stack(self, settings: GCN) -> nn.Module: ...

    def encode(self) -> Tensor:
        return self.layers(self.projected(), self.edge_index)


class SageNet(PyGNet):
    def stack(self, settings: GCN) -> nn.Module:
        return pyg.GraphSAGE(settings.dimensions, settings.dimensions, settings.layers)


class GATNet(PyGNet):
    takes_in_itself = True  # once, where PyG would add the self-links at every call

    def stack(self, settings: GCN) -> nn.Module:
        assert isinstance(settings, GAT)
        width = settings.dimensions
        return pyg.GAT(
            width, width, settings.layers, act="elu", heads=settings.heads, add_self_loops=False
        )

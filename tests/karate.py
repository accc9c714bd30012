"""The small graph, batch and nets that the tests of training share."""

from pkgutil import resolve_name

import networkx as nx
import numpy as np
import torch
from helpers import graph_of

from models.catalog import RECOMMENDERS
from models.learned.cpu_ops import CpuOps

SIZE = 34
GRAPH = graph_of(nx.karate_club_graph())
EDGES = torch.tensor(np.array(GRAPH.adjacency.nonzero())).long()
USERS = EDGES[0].repeat(2, 1)
ITEMS = torch.stack([EDGES[1], (7 * EDGES[1] + 3) % SIZE])


def net_of(kind, graph=GRAPH, ops=CpuOps, device="cpu", **settings):
    net = resolve_name(RECOMMENDERS[kind])(**settings).build(
        graph, ops(device, np.random.default_rng(0))
    )
    rng = np.random.default_rng(1)
    for parameter in net.parameters():  # biases start at 0, where a mistake would not show
        parameter.data += net.ops.tensor(rng.normal(0, 0.1, parameter.shape)).float()
    return net.eval()

"""A step's network, for other libraries."""

from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from models import Bools, Graph

if TYPE_CHECKING:
    from torch_geometric.data import Data


def as_networkx(ids: np.ndarray, minority: Bools, links: np.ndarray) -> nx.Graph:
    """`links` are rows of two ids."""
    network = nx.Graph()
    people = zip(ids.tolist(), minority.tolist(), strict=True)
    network.add_nodes_from((person, {"minority": flag}) for person, flag in people)
    network.add_edges_from(links.tolist())
    return network


def as_pyg(graph: Graph) -> "Data":
    try:
        from torch_geometric.data import Data
    except ImportError as error:
        raise ImportError("this needs fairloop's `pyg` extra: pip install '.[pyg]'") from error
    import torch

    features = graph.features
    return Data(
        x=None if features is None else torch.tensor(features.astype(np.float32).toarray()),
        edge_index=torch.tensor(np.array(graph.adjacency.tocoo().coords), dtype=torch.long),
        minority=torch.tensor(graph.minority),
        id=graph.ids.tolist(),
        num_nodes=graph.size,
    )

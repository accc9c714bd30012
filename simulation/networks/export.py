"""A step's network, for other libraries."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from models import Graph

if TYPE_CHECKING:
    from torch_geometric.data import Data


def traits_of(graph: Graph) -> dict[str, np.ndarray]:
    """Each person's `group`, and whether it is a `minority` if one is named."""
    return {"group": graph.groups.names} | (
        {"minority": graph.minority} if graph.groups.protected else {}
    )


def as_networkx(
    ids: np.ndarray, traits: Mapping[str, np.ndarray], links: np.ndarray, directed: bool
) -> nx.Graph:
    """`links` are rows of two ids."""
    network = nx.DiGraph() if directed else nx.Graph()
    people = zip(ids.tolist(), *(values.tolist() for values in traits.values()), strict=True)
    network.add_nodes_from((person, dict(zip(traits, own, strict=True))) for person, *own in people)
    network.add_edges_from(links.tolist())
    return network


def as_pyg(graph: Graph) -> Data:
    import torch

    from models.pyg import Data

    features, traits = graph.features, traits_of(graph)
    return Data(
        x=None if features is None else torch.tensor(features.astype(np.float32).toarray()),
        edge_index=torch.tensor(np.array(graph.adjacency.tocoo().coords), dtype=torch.long),
        minority=torch.tensor(traits["minority"]) if "minority" in traits else None,
        group=traits["group"].tolist(),
        id=graph.ids.tolist(),
        num_nodes=graph.size,
    )

"""A graph as two frames, whichever library or file it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import coo_array, issparse

from models import Floats, Ints
from simulation import limits
from simulation.data import pairs
from simulation.data.tables.files import refuse_too_many_rows
from simulation.errors import InputError


@dataclass(frozen=True)
class GraphParts:
    nodes: pd.DataFrame
    """Their attributes."""
    ids: Sequence[Any] | None
    """None if nodes are only numbered."""
    links: pd.DataFrame
    """Their attributes."""
    ends: Ints
    """Each link's two rows of `nodes`."""
    numbered: str | None = None
    """The `row_ids` that the format itself goes by, if any."""
    vectors: dict[str, Floats] = field(default_factory=dict)
    """Attributes with several numbers for each node."""
    directed: bool | None = None
    """As it declares, which a matrix does not. An undirected edge among arcs is there as two."""

    def frames(self) -> Iterator[pd.DataFrame]:
        """All that it holds."""
        yield from (self.nodes, self.links, pd.DataFrame(self.ends))
        yield pd.DataFrame({"directed": [str(self.directed)]})
        yield pd.DataFrame({"id": pd.Series(self.ids, dtype=object)})
        yield from (pd.DataFrame({name: each.ravel()}) for name, each in self.vectors.items())


def from_networkx(graph: nx.Graph) -> GraphParts:
    rows, links = {node: row for row, node in enumerate(graph)}, list(graph.edges(data=True))
    people = attribute_frame(list(graph.nodes.values()), graph.graph.get("node_default"))
    of_links = attribute_frame([link[2] for link in links], graph.graph.get("edge_default"))
    ends = np.array([(rows[link[0]], rows[link[1]]) for link in links], np.int64).reshape(-1, 2)
    return GraphParts(people, list(graph), of_links, ends, directed=graph.is_directed())


def attribute_frame(attributes: list[dict[str, Any]], defaults: Any) -> pd.DataFrame:
    """A file's default values stand wherever a node or an edge has none of its own."""
    if isinstance(defaults, dict) and defaults:
        attributes = [defaults | each for each in attributes]
    return pd.DataFrame(attributes, range(len(attributes)), dtype=object).rename(columns=str)


def from_matrix(matrix: Any, numbered: str | None = None) -> GraphParts:
    """Of SciPy's or NumPy's. Every cell but 0 and NaN is a link, with that weight."""
    refuse_unless_square(matrix.shape)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"should hold numbers, not {matrix.dtype}")
    cells = coo_array(matrix if issparse(matrix) else np.ma.filled(matrix, 0))
    refuse_too_many_rows(cells.nnz, "links")
    weights = cells.data.astype(float)
    linked = np.nan_to_num(weights) != 0
    links, ends = pd.DataFrame({"weight": weights[linked]}), np.column_stack(cells.coords)[linked]
    return GraphParts(pd.DataFrame(index=range(cells.shape[0])), None, links, ends, numbered)


def refuse_unless_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"has the shape {shape}, but a matrix of links has a row and a column for each person. "
            "Give a list of links as a table of source and target"
        )
    if shape[0] > limits.PEOPLE:
        raise InputError(f"has {shape[0]:,} people; the limit is {limits.PEOPLE:,}")


def from_pyg(data: Any) -> GraphParts:
    """Of PyG's `Data`. Its nodes' ids are its attribute `id`, as in fairloop's export."""
    if data.edge_index is None:
        raise InputError("has no edge_index")
    count, ends = data.num_nodes, _array(data.edge_index).T
    if len(ends) and not 0 <= ends.min() <= ends.max() < count:
        raise InputError(f"has an edge_index that goes beyond its {count:,} nodes")
    nodes, vectors, links = {}, {}, {}
    for name in data.node_attrs():
        values = _array(data[name])
        if values.size == count:
            nodes[name] = values.ravel()
        elif values.ndim == 2:
            vectors[name] = values
    for name in data.edge_attrs():
        if (values := _array(data[name])).size == len(ends):
            links[name.removeprefix("edge_")] = values.ravel()
    # PyG writes an undirected link in both directions.
    directed = len(pairs.of_links(ends, True)) != 2 * len(pairs.of_links(ends, False))
    ids = list(nodes.pop("id")) if "id" in nodes else None
    frames = pd.DataFrame(nodes, range(count)), pd.DataFrame(links, range(len(ends)))
    return GraphParts(frames[0], ids, frames[1], ends, "from_0", vectors, directed)


def _array(values: Any) -> np.ndarray:
    if hasattr(values, "detach"):
        return values.detach().cpu().to_dense().numpy()
    return values if isinstance(values, np.ndarray) else pd.Series(values, dtype=object).to_numpy()

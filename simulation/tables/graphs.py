"""NetworkX graphs, GraphML and GEXF, as tables of edges and people."""

import gzip
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
import pandas as pd

from simulation.errors import InputError
from simulation.tables.cells import as_text
from simulation.tables.header import Columns
from simulation.tables.layout import Layout
from simulation.tables.reader import blaming, table_of
from simulation.tables.source import Source, suffix_of
from simulation.tables.table import Table

SNAPSHOT = "place in the list of graphs"
"""The column that holds each graph's place in a list, from 1."""


def graph_tables(source: Source, wanted: dict[str, Columns], shared: Layout) -> dict[str, Table]:
    """Any of `edges`, `people` and `nodes`, which is people again, with attributes as columns.

    In a list of graphs, `time` is SNAPSHOT.
    """
    layout, frames = source.layout(shared), _frames(source)
    columns = {
        k: v for k, v in (layout.columns or {}).items() if k not in ("source", "target", "id")
    }
    columns |= {"time": SNAPSHOT} if source.is_series else {}
    layout = replace(layout, columns=columns, header=True)
    return {
        key: table_of(
            frames.get(key, frames["people"]), source.name(key), "edges", wanted[key], layout
        )
        for key in wanted
    }


def _frames(source: Source) -> dict[str, pd.DataFrame]:
    graphs = []
    for part in source.parts:
        with blaming(part.name if isinstance(part, Path) else "a graph", "edges"):
            graphs.append(frames_of(_parsed(part) if isinstance(part, Path) else part))
    if not source.is_series:
        return graphs[0]
    return {
        key: pd.concat(each[key].assign(**{SNAPSHOT: n}) for n, each in enumerate(graphs, 1))
        for key in graphs[0]
    }


def frames_of(graph: nx.Graph) -> dict[str, pd.DataFrame]:
    names = as_text(pd.Series(list(graph), dtype=object)).str.strip()
    if names.duplicated().any():
        raise InputError(
            f"has two nodes whose id, as text, is {names[names.duplicated()].iloc[0]!r}"
        )
    name_of = dict(zip(graph, names, strict=True))
    people = _frame(
        [values for _, values in graph.nodes(data=True)], graph.graph.get("node_default")
    )
    links = list(graph.edges(data=True))
    edges = _frame([link[2] for link in links], graph.graph.get("edge_default"))
    ends = {
        key: [name_of[link[end]] for link in links] for end, key in enumerate(["source", "target"])
    }
    return {"edges": _with(edges, ends), "people": _with(people, {"id": names.array})}


def _frame(attributes: list[dict[str, Any]], defaults: Any) -> pd.DataFrame:
    """NetworkX leaves a file's default values out of each node's and edge's own."""
    if isinstance(defaults, dict) and defaults:
        attributes = [defaults | each for each in attributes]
    return pd.DataFrame(attributes, range(len(attributes)), dtype=object).rename(columns=str)


def _with(frame: pd.DataFrame, ids: dict[str, Any]) -> pd.DataFrame:
    """An attribute called `source` or `Id` must not pass for the graph's own."""
    namesakes = [name for name in frame if name.strip().lower() in ids]
    return frame.drop(columns=namesakes).assign(**ids)


def _parsed(path: Path) -> nx.Graph:
    read = nx.read_gexf if suffix_of(path) == ".gexf" else nx.read_graphml
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            return read(file)
    except (ParseError, nx.NetworkXError, KeyError, ValueError, LookupError) as error:
        raise InputError(
            f"cannot be read as a graph by NetworkX ({type(error).__name__}: {error}). "
            "Tables of its edges and nodes would serve too"
        ) from None

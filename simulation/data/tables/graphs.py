"""Graphs and matrices, as tables of edges and people."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from models.groups import folded
from simulation.data.tables.cells import TEXT, BadCell, as_text, tidied
from simulation.data.tables.gexf import START, TIME_NAMES, UNTIL
from simulation.data.tables.graph_files import read_graph_file
from simulation.data.tables.graph_parts import GraphParts, from_matrix, from_networkx, from_pyg
from simulation.data.tables.header import Columns, no_column
from simulation.data.tables.layout import Layout
from simulation.data.tables.matrices import ids_of_rows, read_matrix_table
from simulation.data.tables.reader import blaming, table_of
from simulation.data.tables.source import Source, is_matrix
from simulation.data.tables.table import Table
from simulation.errors import InputError

SNAPSHOT = "place in the list of graphs"
"""The column that holds each graph's place in a list, from 1."""


def graph_tables(
    source: Source,
    wanted: dict[str, Columns],
    shared: Layout,
    people: pd.Series | None = None,
    is_timed: bool = False,
) -> dict[str, Table]:
    """Any of `edges`, `people` and `nodes`, which is people again, with attributes as columns.

    `people` are the ids of a people table, if there is one. In a list of graphs, `time` is
    SNAPSHOT; else with `is_timed` it defaults to GEXF's own.
    """
    layout, graphs, notes = source.layout_under(shared), [], set()
    declared: list[bool | None] = []
    # A shared `id` may be meant for the people table alone.
    must_have_id = people is None or "id" in (source.own_layout.get("columns") or {})
    for part in source.parts:
        with blaming(part.name if isinstance(part, Path) else source.name("edges"), "edges"):
            graph = (
                parts_of(part, layout)
                if source.is_graph
                else read_matrix_table(part, layout, people)
            )
            ids = _own_ids(graph, (layout.columns or {}).get("id"), must_have_id)
            if ids is None:
                ids, note = ids_of_rows(len(graph.nodes), people, layout.row_ids, graph.numbered)
                notes.add(note)
            graphs.append(_frames(graph, ids))
            declared.append(graph.directed)
    frames = graphs[0]
    if source.is_series:
        frames = {
            key: pd.concat(each[key].assign(**{SNAPSHOT: n}) for n, each in enumerate(graphs, 1))
            for key in frames
        }
    columns = _columns(layout, frames["edges"], source.is_series, is_timed)
    layout, tables = replace(layout, columns=columns, header=True), {}
    for key in wanted:
        frame = frames.get(key, frames["people"])
        tables[key] = table_of(frame, source.name(key), "edges", wanted[key], layout)
        tables[key].notes = sorted(notes)
    if "edges" in tables and None not in declared:
        tables["edges"].one_way = np.array(declared).repeat([len(g["edges"]) for g in graphs])
    if "people" in tables and not source.is_series:
        tables["people"].vectors = graph.vectors
    return tables


def parts_of(data: Any, layout: Layout) -> GraphParts:
    if isinstance(data, Path):
        return read_graph_file(data, layout)
    if is_matrix(data):
        return from_matrix(data)
    return from_networkx(data) if isinstance(data, nx.Graph) else from_pyg(data)


def _columns(
    layout: Layout, edges: pd.DataFrame, is_series: bool, is_timed: bool
) -> dict[str, Any]:
    columns = {
        k: v for k, v in (layout.columns or {}).items() if k not in ("source", "target", "id")
    }
    if is_series:
        return columns | {"time": SNAPSHOT, UNTIL: None}
    time = columns.get("time", START if is_timed and "time" not in map(folded, edges) else None)
    has_spells = UNTIL in edges and folded(time) in TIME_NAMES
    return columns | ({"time": START} if has_spells else {UNTIL: None})


def _own_ids(graph: GraphParts, attribute: Any, must_have: bool) -> pd.Series | None:
    """From the attribute that `columns.id` names, or else as the graph has them."""
    named = [name for name in graph.nodes if attribute and folded(name) == folded(attribute)]
    if named:
        given = graph.nodes[named[0]]
    elif must_have and attribute not in (None, "id"):
        raise InputError(f"{no_column(attribute, list(graph.nodes))} It is named as `columns.id`")
    elif graph.ids is None:
        return None
    else:
        given = pd.Series(list(graph.ids), dtype=object)
    try:
        ids = as_text(tidied(as_text(given)))
    except BadCell as bad:
        raise InputError(f"has an id {bad.problem}") from None
    if named and (ids == "").any():
        raise InputError(f"has {(ids == '').sum():,} nodes without {attribute!r}, their id")
    if ids.duplicated().any():
        raise InputError(f"has two nodes whose id, as text, is {ids[ids.duplicated()].iloc[0]!r}")
    return ids


def _frames(graph: GraphParts, ids: pd.Series) -> dict[str, pd.DataFrame]:
    names = ids.astype(TEXT).array
    ends = {key: names.take(graph.ends[:, end]) for end, key in enumerate(["source", "target"])}
    edges = _with(graph.links, ends)
    for name in edges:
        if folded(name) == "weight":  # in a graph, an edge without one is a link
            edges[name] = np.where(edges[name].isna() | (edges[name] == ""), 1, edges[name])
    return {"edges": edges, "people": _with(graph.nodes, {"id": names})}


def _with(frame: pd.DataFrame, ids: dict[str, Any]) -> pd.DataFrame:
    """An attribute called `source` or `Id` must not pass for the graph's own."""
    namesakes = [name for name in frame if folded(name) in ids]
    return frame.drop(columns=namesakes).assign(**ids)

"""A real network's two tables: its links or memberships, and its people."""

from simulation.datasets import dataset_named
from simulation.history.settings import RealData
from simulation.tables.graphs import SNAPSHOT, graph_tables
from simulation.tables.header import Columns
from simulation.tables.layout import Layout
from simulation.tables.people import people_columns
from simulation.tables.reader import read_table, table_of
from simulation.tables.table import Table


def read_tables(data: RealData) -> dict[str, Table]:
    """`people`, and `edges` or `memberships`; and of a list of graphs, `nodes`."""
    features, is_series = tuple(data.feature_columns or ()), data.edges and data.edges.is_series
    wanted = {
        "edges": Columns(("source", "target"), ("time", *features)),
        "memberships": Columns(("event", "id"), ("time", *features)),
        "people": people_columns(data, "joined", SNAPSHOT, *features),
        "nodes": Columns(("id", SNAPSHOT)),
    }
    tables = {}
    if data.dataset:
        for key, frame in dataset_named(data.dataset).read().items():
            if key not in data.sources():
                name = f"{data.dataset}'s {key} table"
                columns = {k: v for k, v in (data.columns or {}).items() if k != "id"}
                tables[key] = table_of(frame, name, "dataset", wanted[key], Layout(columns=columns))
    elif data.edges and data.edges.is_graph:
        keys = ["edges", *([] if data.people else ["people"]), *(["nodes"] if is_series else [])]
        tables = graph_tables(data.edges, {key: wanted[key] for key in keys}, data)
    for key, source in reversed(data.sources().items()):  # the small table's errors come first
        if key not in tables:
            tables[key] = read_table(source, key, wanted[key], data)
    return tables

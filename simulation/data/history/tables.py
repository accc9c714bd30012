"""A real network's two tables: its links or memberships, and its people."""

from simulation.data.datasets import dataset_named
from simulation.data.history.settings import RealData
from simulation.data.tables.graphs import SNAPSHOT, graph_tables
from simulation.data.tables.header import Columns
from simulation.data.tables.layout import Layout
from simulation.data.tables.links import edge_columns, read_edges
from simulation.data.tables.people import listed_ids, people_columns
from simulation.data.tables.reader import read_table, table_of
from simulation.data.tables.table import Table


def read_tables(data: RealData) -> dict[str, Table]:
    """`people`, and `edges` or `memberships`; and of a list of graphs, `nodes`."""
    features, is_timed = tuple(data.feature_columns or ()), data.every is not None
    wanted = {
        "edges": edge_columns("time", *features),
        "memberships": Columns(("event", "id"), ("time", "weight", *features)),
        "people": people_columns(data, "joined", SNAPSHOT, *features),
        "nodes": Columns(("id", SNAPSHOT)),
    }
    tables = {}
    if data.people:  # the small table's errors come first
        tables["people"] = read_table(data.people, "people", wanted["people"], data)
    people = listed_ids(tables["people"]) if data.people and data.edges else None
    if data.dataset:
        for key, frame in dataset_named(data.dataset).read(data.local_files()).items():
            if key not in tables:
                name = f"{data.dataset}'s {key} table"
                columns = {k: v for k, v in (data.columns or {}).items() if k != "id"}
                layout = Layout(columns={"weight": None} | columns)
                tables[key] = table_of(frame, name, "dataset", wanted[key], layout)
    elif data.memberships:
        tables["memberships"] = read_table(
            data.memberships, "memberships", wanted["memberships"], data
        )
    elif data.edges and data.edges.is_graph:
        keys = ["edges", *["people"] * (not data.people), *["nodes"] * data.edges.is_series]
        chosen = {key: wanted[key] for key in keys}
        tables |= graph_tables(data.edges, chosen, data, people, is_timed)
    elif data.edges:
        tables["edges"] = read_edges(data.edges, ("time", *features), data, people)
    return tables

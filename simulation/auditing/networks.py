"""The people, and the links if there are any, that each slice of lists was made for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metrics import network_measures
from metrics.basics import Measures
from models import Graph
from simulation.auditing.settings import AuditSettings
from simulation.auditing.slices import Key, Slices, spelled
from simulation.errors import InputError
from simulation.history.account import summed
from simulation.history.rows import refuse_if_unusable, usable_rows
from simulation.tables.graphs import graph_tables
from simulation.tables.groups import settle_minority
from simulation.tables.header import Columns
from simulation.tables.people import Grouping, people_columns
from simulation.tables.reader import read_table
from simulation.tables.table import Table


@dataclass(frozen=True)
class Network:
    ids: pd.Series
    graph: Graph
    links_account: dict[str, Any] | None

    @cached_property
    def measures(self) -> Measures:
        return network_measures(self.graph.adjacency, self.graph.minority)


class Networks:
    """A people or edges table that has columns of `by` is kept apart by those too."""

    def __init__(self, settings: AuditSettings) -> None:
        people = _read(settings, "people", people_columns(settings, *settings.by))
        self._people, grouping = Slices(people, settings.by), Grouping(people, settings)
        self._populations = {
            self._people.own(key): grouping.population(self._people.rows(key))
            for key in self._people.all()
        }
        self.people_accounts = [each.account for each in self._populations.values()]
        sizes = [
            (int(p.in_first.sum()), int((~p.in_first).sum())) for p in self._populations.values()
        ]
        self._first_is_minority, self.groups = settle_minority(
            grouping.account(), sizes, "in its parts"
        )
        self._edges = None
        if settings.edges:
            edges = _read(settings, "edges", Columns(("source", "target"), settings.by))
            self._edges = Slices(edges, settings.by)
        self._latest: tuple[Any, Network] | None = None
        self._links_accounts: dict[Any, dict[str, Any]] = {}

    def of(self, key: Key) -> Network:
        which = self._people.own(key), self._edges and self._edges.own(key)
        if self._latest is None or self._latest[0] != which:
            self._latest = which, self._built(key)
            if account := self._latest[1].links_account:
                self._links_accounts[which] = account
        return self._latest[1]

    def links_account(self) -> dict[str, Any]:
        """Once every slice of lists has had its network."""
        assert self._edges
        table, accounts = self._edges.table, self._links_accounts
        total = summed(list(accounts.values()))
        read = sum({edges: each["rows_read"] for (_, edges), each in accounts.items()}.values())
        if len(table) and not read:
            raise table.error(f"shares no value of {', '.join(self._edges.by)} with the lists")
        assert self._latest
        refuse_if_unusable(table, total, self._latest[1].ids)
        if unused := len(table) - read:
            total["rows_dropped_for"]["no lists in their part"] = unused
            total |= {key: total[key] + unused for key in ("rows_read", "rows_dropped")}
        return total | {"parts_without_links": sum(not each["links"] for each in accounts.values())}

    def _built(self, key: Key) -> Network:
        if self._people.own(key) not in self._populations:
            raise self._people.table.error(f"has no rows for {spelled(key)}")
        population = self._populations[self._people.own(key)]
        minority = population.in_first == self._first_is_minority
        if self._edges is None:
            return Network(population.ids, Graph.from_links([], minority), None)
        table = self._edges.table.subset(self._edges.rows(key))
        usable = usable_rows(table, ["source", "target"], population.ids)
        graph = Graph.from_links(np.column_stack(usable.people), minority)
        links = graph.adjacency.nnz // 2
        account = usable.account | {"links": links, "rows_merged": len(usable.rows) - links}
        return Network(population.ids, graph, account)


def _read(settings: AuditSettings, key: str, wanted: Columns) -> Table:
    source = settings.sources()[key]
    if source.is_series:
        raise InputError("should be one table or graph; use a table and `by` for several", key)
    if source.is_graph:
        return graph_tables(source, {key: wanted}, settings)[key]
    return read_table(source, key, wanted, settings)

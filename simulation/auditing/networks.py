"""The people, and the links if there are any, that each slice of lists was made for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from metrics import network_measures
from metrics.basics import Measures
from models import Graph
from simulation.auditing.settings import AuditSettings
from simulation.auditing.slices import Key, Slices, spelled
from simulation.history.account import summed
from simulation.history.rows import refuse_if_unusable, usable_rows, without_faults
from simulation.tables.graphs import graph_tables
from simulation.tables.groups import settle_minority
from simulation.tables.ids import NOBODY, positions
from simulation.tables.links import ENDS, non_links, read_edges
from simulation.tables.people import Grouping, listed_ids, people_columns
from simulation.tables.reader import read_table
from simulation.tables.table import Table


@dataclass(frozen=True)
class Network:
    ids: pd.Series
    graph: Graph
    links_account: dict[str, Any] | None = None
    edges: Table | None = None
    """The rows that are links, whatever the groups of their ends."""

    @cached_property
    def measures(self) -> Measures:
        return network_measures(self.graph.adjacency, self.graph.minority)

    def neighbours_of(self, outsiders: pd.Series) -> csr_array:
        """A row for each of some ids that are in neither group, and a column for each person."""
        cells = np.empty((2, 0), np.int64)
        if self.edges is not None and len(outsiders):
            source, target = (self.edges.ids(end) for end in ENDS)
            own, other = pd.concat([source, target]), pd.concat([target, source])
            cells = np.array([positions(own, outsiders), positions(other, self.ids)])
            cells = cells[:, (cells != NOBODY).all(axis=0)]
        shape = len(outsiders), len(self.ids)
        return csr_array((np.ones(cells.shape[1]), tuple(cells)), shape).sign()


class Networks:
    """A people or edges table that has columns of `by` is kept apart by those too."""

    def __init__(self, settings: AuditSettings) -> None:
        people = _people_table(settings)
        self.listed = listed_ids(people)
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
            edges = read_edges(settings.edges, settings.by, settings, self.listed)
            self._edges, self._non_links = Slices(edges, settings.by), non_links(edges, ENDS)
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
            return Network(population.ids, Graph.from_links([], minority))
        table = self._edges.table.subset(rows := self._edges.rows(key))
        faults = {reason: where[rows] for reason, where in self._non_links.items()}
        usable = usable_rows(table, [*ENDS], population.ids, faults)
        graph = Graph.from_links(np.column_stack(usable.people), minority)
        links = graph.adjacency.nnz // 2
        account = usable.account | {"links": links, "rows_merged": len(usable.rows) - links}
        return Network(
            population.ids, graph, account, table.subset(without_faults(len(rows), faults)[0])
        )


def _people_table(settings: AuditSettings) -> Table:
    source, wanted = settings.people, people_columns(settings, *settings.by)
    if source.has_nodes:
        return graph_tables(source, {"people": wanted}, settings)["people"]
    return read_table(source, "people", wanted, settings)

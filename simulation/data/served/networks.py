"""The people, and the links if there are any, that each slice of lists was made for."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from models import Graph
from simulation.data.load_report import summed
from simulation.data.rows import ids_met, refuse_if_unusable, usable_rows, without_faults
from simulation.data.served.settings import AuditSettings
from simulation.data.served.slices import Key, Slices, spelled
from simulation.data.tables.direction import Direction
from simulation.data.tables.graphs import graph_tables
from simulation.data.tables.groups import settle_minority, swapped
from simulation.data.tables.header import Columns
from simulation.data.tables.ids import NOBODY, positions
from simulation.data.tables.layout import Layout
from simulation.data.tables.links import ENDS, non_links, read_edges
from simulation.data.tables.people import (
    Grouping,
    Roster,
    group_sizes_report,
    listed_ids,
    people_columns,
)
from simulation.data.tables.reader import read_table
from simulation.data.tables.source import Source
from simulation.data.tables.table import Table


@dataclass(frozen=True)
class PartNetwork:
    ids: pd.Series
    graph: Graph
    links_report: dict[str, Any] | None = None
    arcs: tuple[pd.Series, pd.Series] | None = None
    """The ids at the ends of every link, whatever their groups; both ways if it is undirected."""
    measured: dict[Any, Any] = field(default_factory=dict)
    """The measures of the graph alone, which several parts may share."""

    def neighbours_of(self, outsiders: pd.Series) -> csr_array:
        """A row for each of some ids that are in no group, and a column for each person."""
        cells = np.empty((2, 0), np.int64)
        if self.arcs is not None and len(outsiders):
            cells = np.array(list(map(positions, self.arcs, (outsiders, self.ids), strict=True)))
            cells = cells[:, (cells != NOBODY).all(axis=0)]
        shape = len(outsiders), len(self.ids)
        return csr_array((np.ones(cells.shape[1]), tuple(cells)), shape).sign()


class Networks:
    """A people or edges table that has columns of `by` is kept apart by those too."""

    def __init__(self, settings: AuditSettings) -> None:
        people = people_table(settings.people, people_columns(settings, *settings.by), settings)
        self.listed, self._settings = listed_ids(people), settings
        self._people, self._grouping = Slices(people, settings.by), Grouping(people, settings)
        self._rosters = {
            self._people.own(key): self._grouping.roster(self._people.rows(key))
            for key in self._people.all()
        }
        self.people_reports = [each.load_report for each in self._rosters.values()]
        groups = [each.groups for each in self._rosters.values()]
        self._must_swap, self.groups = settle_minority(
            self._grouping.load_report(), [tuple(g.sizes.tolist()) for g in groups], "in its parts"
        )
        codes = np.concatenate([each.codes for each in groups])
        self.groups |= group_sizes_report(replace(groups[0], codes=codes))
        self._edges = None
        if settings.edges:
            edges = read_edges(settings.edges, settings.by, settings, self.listed)
            self._edges, self._non_links = Slices(edges, settings.by), non_links(edges, ENDS)
            self._direction = Direction.of(edges, settings.directed)
        self._latest: tuple[Any, PartNetwork] | None = None
        self._links_reports: dict[Any, dict[str, Any]] = {}

    def of(self, key: Key) -> PartNetwork:
        which = self._people.own(key), self._edges and self._edges.own(key)
        if self._latest is None or self._latest[0] != which:
            self._latest = which, self._built(key)
            if load_report := self._latest[1].links_report:
                self._links_reports[which] = load_report
        return self._latest[1]

    def links_report(self) -> dict[str, Any]:
        """Once every slice of lists has had its network."""
        assert self._edges
        table, load_reports = self._edges.table, self._links_reports
        total = summed(list(load_reports.values()))
        read = sum({edges: each["rows_read"] for (_, edges), each in load_reports.items()}.values())
        if len(table) and not read:
            raise table.error(f"shares no value of {', '.join(self._edges.by)} with the lists")
        assert self._latest
        refuse_if_unusable(table, total, self._latest[1].ids)
        if unused := len(table) - read:
            total["rows_dropped_for"]["no lists in their part"] = unused
            total |= {key: total[key] + unused for key in ("rows_read", "rows_dropped")}
        return total | {
            "parts_without_links": sum(not each["links"] for each in load_reports.values())
        }

    def _built(self, key: Key) -> PartNetwork:
        if self._people.own(key) not in self._rosters:
            raise self._people.table.error(f"has no rows for {spelled(key)}")
        roster = self._rosters[self._people.own(key)]
        if self._edges is None:
            return PartNetwork(roster.ids, self._graph(roster, []))
        table = self._edges.table.subset(rows := self._edges.rows(key))
        faults = {reason: where[rows] for reason, where in self._non_links.items()}
        direction, load_report = self._direction.among(rows), {}
        if self._settings.others == "keep":
            roster = self._grouping.roster(self._people.rows(key), ids_met(table, [*ENDS], faults))
            load_report["people_not_listed"] = roster.load_report["people_not_listed"]
        usable = usable_rows(table, [*ENDS], roster.ids, faults)
        _, sources, targets = direction.links(rows[usable.rows], *usable.people)
        graph = self._graph(roster, np.column_stack([sources, targets]), direction.is_directed)
        links = graph.link_count
        load_report |= usable.load_report | direction.load_report(sources, targets, links)
        load_report |= {"links": links, "rows_merged": len(sources) - links}
        are_links = without_faults(len(rows), faults)[0]
        source, target = (table.subset(are_links).ids(end) for end in ENDS)
        back = direction.runs_both_ways(rows[are_links])
        arcs = pd.concat([source, target[back]]), pd.concat([target, source[back]])
        return PartNetwork(roster.ids, graph, load_report, arcs)

    def _graph(self, roster: Roster, links: Any, directed: bool = False) -> Graph:
        groups = swapped(roster.groups) if self._must_swap else roster.groups
        attributes = roster.attributes(self._settings.groups or ())
        graph = Graph.from_links(links, groups, directed)
        return replace(graph, ids=roster.ids.to_numpy(object), attributes=attributes)


def people_table(source: Source, wanted: Columns, shared: Layout) -> Table:
    """From a table, or from the nodes of a graph."""
    if source.has_nodes:
        return graph_tables(source, {"people": wanted}, shared)["people"]
    return read_table(source, "people", wanted, shared)

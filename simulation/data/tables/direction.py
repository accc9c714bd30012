"""Whether a table's links have a direction."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from models import Bools, Ints
from models.groups import folded
from simulation.data import pairs
from simulation.data.tables.table import Table

_TYPES = ("directed", "undirected", "mutual")
"""The values of Gephi's column Type."""


@dataclass(frozen=True)
class Direction:
    is_directed: bool
    one_way: Bools | None
    """What each row declares, if the table does."""
    is_chosen: bool
    """Whether a setting decided it."""

    @classmethod
    def of(cls, table: Table, directed: bool | None) -> Self:
        """`directed` is the setting. Without it, one row that declares a direction is enough."""
        one_way = _by_type(table) if table.one_way is None else table.one_way
        declared = one_way is not None and bool(one_way.any())
        return cls(declared if directed is None else directed, one_way, directed is not None)

    def among(self, rows: Ints) -> Self:
        """For one part of an audit, which goes by what its own rows declare."""
        if self.is_chosen or self.one_way is None or not len(rows):
            return self
        return replace(self, is_directed=bool(self.one_way[rows].any()))

    def runs_both_ways(self, rows: Ints) -> Bools:
        if self.is_directed and self.one_way is not None:
            return ~self.one_way[rows]
        return np.full(len(rows), not self.is_directed)

    def links(self, rows: Ints, sources: Ints, targets: Ints) -> tuple[Ints, Ints, Ints]:
        """Of some rows and their ends: each link's place among them, its source and its target.

        In a directed network, a row that is declared undirected makes an arc each way.
        """
        places = np.arange(len(rows))
        if not self.is_directed or self.one_way is None:
            return places, sources, targets
        back = np.flatnonzero(self.runs_both_ways(rows))
        return (
            np.concatenate([places, back]),
            np.concatenate([sources, targets[back]]),
            np.concatenate([targets, sources[back]]),
        )

    def load_report(self, sources: Ints, targets: Ints, links: int) -> dict[str, Any]:
        """`links` is how many distinct ones those ends make."""
        if self.is_directed or (self.one_way is not None and not self.one_way.any()):
            return {"direction": "directed" if self.is_directed else "undirected"}
        arcs = len(pairs.union(pairs.directed(sources, targets)))
        direction = "folded as asked" if self.is_chosen else "folded"
        return {"direction": direction, "pairs_both_ways": arcs - links}


def _by_type(table: Table) -> Bools | None:
    titles = [title for title in table.other_titles().values() if folded(title) == "type"]
    if not titles:
        return None
    written = table.other_columns()[titles[0]]
    types = written.str.lower()
    if not types.isin(_TYPES[:2]).any():
        return None
    if (odd := ~types.isin([*_TYPES, ""])).any():
        row = odd.idxmax()
        raise table.error(
            f"has {written[row][:60]!r} as {titles[0]} in row {table.row_number(row)}, among "
            "Directed and Undirected. Correct it, or ignore the column with `columns: {type: null}`"
        )
    is_arc = types == "directed"
    return (is_arc | ((types == "") & is_arc.any())).to_numpy(bool)

"""Which rows of a table of links can be used, and a load report of those that cannot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models import Bools, Ints
from simulation.data.load_report import EXAMPLES
from simulation.data.tables.ids import NOBODY, positions, sorted_ids
from simulation.data.tables.table import Table


@dataclass(frozen=True)
class UsableRows:
    rows: Ints
    people: list[Ints]
    """For each column of ids, the places of those rows' people among the grouped."""
    load_report: dict[str, Any]


def usable_rows(
    table: Table, columns: list[str], grouped: pd.Series, faults: dict[str, Bools]
) -> UsableRows:
    """The rows whose `columns` name people who have a group, and not one person as a link's ends.

    `faults` gives other reasons to drop a row, and where each holds.
    """
    ids = {column: table.ids(column) for column in columns}
    people = [positions(each, grouped) for each in ids.values()]
    faults = {f"no {column}": (each == "").to_numpy() for column, each in ids.items()} | faults
    faults["someone in no group"] = np.logical_or.reduce([at == NOBODY for at in people])
    if "target" in columns:
        faults["a self-link"] = people[0] == people[1]
    rows, load_report = without_faults(len(table), faults)
    strangers = sorted_ids(
        pd.concat(each[at == NOBODY] for each, at in zip(ids.values(), people, strict=True))
    )
    load_report |= {"people_without_group": len(strangers), EXAMPLES: list(strangers[:3])}
    load_report |= {"notes": table.notes} if table.notes else {}
    return UsableRows(rows, [each[rows] for each in people], load_report)


def ids_met(table: Table, columns: list[str], faults: dict[str, Bools]) -> Iterator[pd.Series]:
    """The ids of some columns, in the rows that could be used if all their people had a group."""
    ids = [table.ids(column) for column in columns]
    unusable = np.logical_or.reduce([*faults.values(), *(each == "" for each in ids)])
    yield from (each[~unusable] for each in ids)


def without_faults(count: int, faults: dict[str, Any]) -> tuple[Ints, dict[str, Any]]:
    """The rows where none of some masks is true, and a load report of the rest by first fault."""
    usable, dropped = np.ones(count, bool), {}
    for reason, where in faults.items():
        if found := int((usable & np.asarray(where)).sum()):
            usable, dropped[reason] = usable & ~np.asarray(where), found
    total = sum(dropped.values())
    load_report = {"rows_read": count, "rows_dropped": total, "rows_dropped_for": dropped}
    return np.flatnonzero(usable), load_report


def refuse_if_unusable(
    table: Table, load_report: dict[str, Any], grouped: Sequence[str] = ()
) -> None:
    if not load_report["rows_read"]:
        raise table.error("has no rows")
    if load_report["rows_dropped"] == load_report["rows_read"]:
        reasons = ", ".join(
            f"{n:,} with {why}" for why, n in load_report["rows_dropped_for"].items()
        )
        if strangers := load_report.get(EXAMPLES):
            reasons += (
                f". Its ids look like {strangers}, and people's like {list(grouped[:3])}. If "
                "another column, or an attribute of a graph's nodes, has the ids, name it in "
                "`columns`"
            )
        raise table.error(f"has no row that can be used: {reasons}")

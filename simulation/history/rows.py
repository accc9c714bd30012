"""Which rows of a table of links can be used, and an account of those that cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Bools, Ints
from simulation.history.account import EXAMPLES
from simulation.tables.ids import NOBODY, positions, sorted_ids
from simulation.tables.table import Table


@dataclass(frozen=True)
class UsableRows:
    rows: Ints
    people: list[Ints]
    """For each column of ids, the places of those rows' people among the grouped."""
    account: dict[str, Any]


def usable_rows(
    table: Table, columns: list[str], grouped: pd.Series, faults: dict[str, Bools]
) -> UsableRows:
    """The rows whose `columns` name people who have a group, and not one person as a link's ends.

    `faults` gives other reasons to drop a row, and where each holds.
    """
    ids = {column: table.ids(column) for column in columns}
    people = [positions(each, grouped) for each in ids.values()]
    faults = {f"no {column}": (each == "").to_numpy() for column, each in ids.items()} | faults
    faults["someone in neither group"] = np.logical_or.reduce([at == NOBODY for at in people])
    if "target" in columns:
        faults["a self-link"] = people[0] == people[1]
    rows, account = without_faults(len(table), faults)
    strangers = sorted_ids(
        pd.concat(each[at == NOBODY] for each, at in zip(ids.values(), people, strict=True))
    )
    account |= {
        "people_without_group": len(strangers),
        EXAMPLES: list(strangers[:3]),
        **({"notes": table.notes} if table.notes else {}),
    }
    return UsableRows(rows, [each[rows] for each in people], account)


def without_faults(count: int, faults: dict[str, Any]) -> tuple[Ints, dict[str, Any]]:
    """The rows where none of some masks is true, and an account of the rest by first fault."""
    usable, dropped = np.ones(count, bool), {}
    for reason, where in faults.items():
        if found := int((usable & np.asarray(where)).sum()):
            usable, dropped[reason] = usable & ~np.asarray(where), found
    account = {
        "rows_read": count,
        "rows_dropped": sum(dropped.values()),
        "rows_dropped_for": dropped,
    }
    return np.flatnonzero(usable), account


def refuse_if_unusable(table: Table, account: dict[str, Any], grouped: Sequence[str] = ()) -> None:
    if not account["rows_read"]:
        raise table.error("has no rows")
    if account["rows_dropped"] == account["rows_read"]:
        reasons = ", ".join(f"{n:,} with {why}" for why, n in account["rows_dropped_for"].items())
        if strangers := account.get(EXAMPLES):
            reasons += (
                f". Its ids look like {strangers}, and people's like {list(grouped[:3])}. If "
                "another column, or an attribute of a graph's nodes, has the ids, name it in "
                "`columns`"
            )
        raise table.error(f"has no row that can be used: {reasons}")

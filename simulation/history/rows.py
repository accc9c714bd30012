"""Which rows of a table of links can be used, and an account of those that cannot."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Bools, Ints
from simulation.tables.people import NOBODY, positions, sorted_ids
from simulation.tables.table import Table


@dataclass(frozen=True)
class UsableRows:
    rows: Ints
    people: list[Ints]
    """For each column of ids, the places of those rows' people among the grouped."""
    account: dict[str, Any]


def usable_rows(
    table: Table, columns: list[str], grouped: pd.Series, complete: Bools | bool = True
) -> UsableRows:
    """The rows whose `columns` name different people, who have a group, and that are `complete`."""
    ids = [table.ids(column) for column in columns]
    people = [positions(each, grouped) for each in ids]
    complete = np.logical_and.reduce([(each != "").to_numpy() for each in ids]) & complete
    known = np.logical_and.reduce([each != NOBODY for each in people])
    loop = people[0] == people[-1] if "target" in columns else np.zeros(len(table), bool)
    reasons = {
        "an empty cell": ~complete,
        "someone in neither group": complete & ~known,
        "a self-link": complete & known & loop,
    }
    rows = np.flatnonzero(complete & known & ~loop)
    strangers = sorted_ids(
        pd.concat(each[complete & (at == NOBODY)] for each, at in zip(ids, people, strict=True))
    )
    account: dict[str, Any] = {
        "rows_read": len(table),
        "rows_dropped": len(table) - len(rows),
        "rows_dropped_for": {
            why: int(where.sum()) for why, where in reasons.items() if where.any()
        },
        "people_without_group": len(strangers),
    }
    if not len(rows):
        raise table.error(_nothing_left(account["rows_dropped_for"], strangers, grouped))
    return UsableRows(rows, [each[rows] for each in people], account)


def _nothing_left(dropped: dict[str, int], strangers: pd.Series, grouped: pd.Series) -> str:
    if not dropped:
        return "has no rows"
    reasons = ", ".join(f"{count:,} with {why}" for why, count in dropped.items())
    examples = f". Its ids look like {list(strangers[:3])}, and people's like {list(grouped[:3])}"
    return f"has no row that can be used: {reasons}{examples * bool(len(strangers))}"

"""From entries in order to a list per user."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models import Ints
from simulation import limits
from simulation.data.rows import usable_rows
from simulation.data.tables.ids import NOBODY, is_among, positions, sorted_ids
from simulation.data.tables.table import Table


@dataclass(frozen=True)
class Served:
    """The entries whose item is in a group, by user and then by place.

    Users are the people, and after them the `outsiders`.
    """

    users: Ints
    items: Ints
    places: Ints
    outsiders: pd.Series
    """The ids of users who are in no group."""
    load_report: dict[str, Any]

    def top(self, k: int, people: int) -> Ints:
        """A row per user of what was served down to rank k, closed up and padded with -1."""
        shown = self.places < k
        users = self.users[shown]
        lists = np.full((people + len(self.outsiders), k), -1, np.int32)
        lists[users, np.arange(len(users)) - np.searchsorted(users, users)] = self.items[shown]
        return lists


def served(table: Table, user_ids: pd.Series, places: pd.Series, people: pd.Series) -> Served:
    """`table`, `user_ids` and `places` are one slice's."""
    no_item = table.text("item") == ""
    faults = {"no user": user_ids == "", "no item": no_item, "no rank": places.isna()}
    usable = usable_rows(
        table, ["item"], people, {why: at.to_numpy() for why, at in faults.items()}
    )
    (items,), user_ids = usable.people, user_ids.iloc[usable.rows]
    users = positions(user_ids, people)
    outsiders = sorted_ids(user_ids[is_outside := users == NOBODY])
    _refuse_other_spelling(table, outsiders, people)
    users[is_outside] = len(people) + positions(user_ids[is_outside], outsiders)
    kept = np.minimum(places.to_numpy()[usable.rows], limits.LIST_LENGTH).astype(np.int64)
    order = np.argsort(users * np.int64(limits.LIST_LENGTH + 1) + kept, kind="stable")
    load_report = usable.load_report | {"users_without_group": len(outsiders)}
    return Served(users[order], items[order], kept[order], outsiders, load_report)


def _refuse_other_spelling(table: Table, outsiders: pd.Series, people: pd.Series) -> None:
    """Or `007` and `Ann` would pass for other users than `7` and `ann`, with no group."""
    if len(outsiders):
        own, theirs = (ids.str.lower().str.lstrip("0") for ids in (outsiders, people))
        if (alike := is_among(own, theirs)).mean() > 0.5:
            user = alike.argmax()
            raise table.error(
                f"has the user {outsiders[user]!r}, and people has "
                f"{people[theirs == own[user]].iloc[0]!r}. Write ids alike in both"
            )

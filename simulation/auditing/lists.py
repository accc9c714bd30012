"""From rows of user, item and rank to a list per person."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Ints
from simulation import limits
from simulation.auditing.slices import Key, spelled
from simulation.history.rows import usable_rows
from simulation.tables.table import Table

_OWN_COLUMNS = ("user", "item", "rank")


def ranks_of(table: Table) -> pd.Series:
    """NaN in a row that lacks its user, item or rank, such as a total under the table."""
    ranks = table.numbers("rank").where((table.text("user") != "") & (table.text("item") != ""))
    if (odd := ranks.notna() & ((ranks < 0) | (ranks != np.floor(ranks)))).any():
        row = odd.idxmax()
        raise table.error(
            f"has {table.text('rank')[row]!r} as rank in row {row}; ranks are 1, 2, 3 and so on"
        )
    if ranks.min() > 1:
        raise table.error(f"has no rank below {ranks.min():g}; the top of a list is rank 1, or 0")
    return ranks


def places_in(ranks: pd.Series) -> pd.Series:
    """From 0, in one slice: one model's ranks may start at 0 and another's at 1."""
    return ranks - (ranks.min() != 0)


@dataclass(frozen=True)
class Served:
    """The entries whose user and item are in a group, by user and then by place."""

    users: Ints
    items: Ints
    places: Ints
    account: dict[str, Any]

    def top(self, k: int, people: int) -> Ints:
        """A row per person of what was served down to rank k, closed up and padded with -1."""
        shown = self.places < k
        users = self.users[shown]
        lists = np.full((people, k), -1, np.int32)
        lists[users, np.arange(len(users)) - np.searchsorted(users, users)] = self.items[shown]
        return lists


def served(table: Table, places: pd.Series, people: pd.Series, key: Key) -> Served:
    """`table` and `places` are one slice's."""
    _refuse_repeats(table, places, key)
    usable = usable_rows(table, ["user", "item"], people, rank=places.isna().to_numpy())
    users, items = usable.people
    kept = np.minimum(places.to_numpy()[usable.rows], limits.LIST_LENGTH).astype(np.int64)
    order = np.argsort(users * np.int64(limits.LIST_LENGTH + 1) + kept, kind="stable")
    return Served(users[order], items[order], kept[order], usable.account)


def _refuse_repeats(table: Table, places: pd.Series, key: Key) -> None:
    slots = pd.DataFrame({"user": table.ids("user"), "place": places})
    again = slots.duplicated() & places.notna() & (slots["user"] != "")
    if not again.any():
        return
    row = again.idxmax()
    first = (slots == slots.loc[row]).all(axis="columns").idxmax()
    used = {str(table.written(column)).casefold() for column in (*_OWN_COLUMNS, *key)}
    others = [name for name in table.all_columns if name.strip().casefold() not in used]
    raise table.error(
        f"gives user {slots['user'][row]!r} rank {table.text('rank')[row]} twice, in rows {first} "
        f"and {row}{f' ({spelled(key)})' if key else ''}. If it holds several weeks or models, "
        f"keep them apart with --by COLUMN{f' (it has {others})' if others else ''}"
    )

"""The table of lists, and each entry's place: by rank, by score, or by its place in a row."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from models.groups import folded
from simulation.data.served.settings import AuditSettings
from simulation.data.served.slices import Key, spelled
from simulation.data.tables.header import Columns
from simulation.data.tables.ids import one_spelling, plain_numbers
from simulation.data.tables.lists import PLACE, in_numbered_order, read_lists
from simulation.data.tables.reader import read_table
from simulation.data.tables.table import Table
from simulation.errors import InputError

_WIDE = "If a row is a user and the ids in their list, set `layout: lists`. "
_LIKE_A_RANK = re.compile(
    r"(^|[\W_])(rank(ing)?|pos(ition)?|order|place|slot|index|idx|nr|no|seq)($|[\W_])"
)
_LIKE_A_PART = re.compile(
    r"(\w+[ _])?(week|date|day|month|year|time|period|wave|step|model|algorithm|algo|recommender"
    r"|system|version|variant|arm|run|replicate|session|request|method|strategy|policy"
    r"|condition|experiment|batch)([ _]\w+)?"
)


def read_entries(settings: AuditSettings, people: pd.Series) -> Table:
    """A row for each entry. `people` are the ids of the people table."""
    source, by = settings.lists, settings.by
    layout = source.layout_under(settings)
    if layout.layout == "matrix":
        raise InputError("cannot be a matrix; give rows of user, item and score", "lists")
    if layout.layout != "lists":
        order = "score" if (layout.columns or {}).get("score") is not None else "rank"
        wanted = Columns(("user",), ("item", "rank", "score", *by), ("user", "item", order))
        table = read_table(source, "lists", replace(wanted, if_too_wide=_WIDE), settings)
        if "item" in table:
            return table
        titles = [title for title in table.other_titles().values() if str(title).strip()]
        # Bare numbers could also be items, over a matrix of scores.
        are_places = in_numbered_order(titles) and not str(titles[0]).strip().isdigit()
        if table.is_renamed("item") or len(titles) < 2 or not are_places:
            raise table.lacks("item", f"{_WIDE}Otherwise name it with `columns: {{item: ...}}`")
    return read_lists(source, "lists", ("user", "item"), by, settings, people)


class Order:
    """Which column puts the entries in order, and which way."""

    def __init__(self, table: Table, settings: AuditSettings) -> None:
        self._table, self._settings, self._column = table, settings, _ordering_column(table)
        self.users = one_spelling(table.ids("user"))
        # A total under the table has a number, but is no entry.
        values = table.numbers(self._column).where((self.users != "") & (table.text("item") != ""))
        self._by_score = self._column == "score"
        if self._column == "rank":
            self._by_score = self._holds_scores(table, values)
        if self._by_score:
            table.notes.append("Each list is in the order of its scores, the highest first")
        elif self._column == "rank":
            self._refuse_odd_ranks(table, values)
        self._values = -values if self._by_score else values

    def places(self, rows: np.ndarray, key: Key) -> tuple[pd.Series, int]:
        """From 0, in one slice, and NaN in a row that is no entry; and how many are tied."""
        values, users = self._values.iloc[rows], self.users.iloc[rows]
        entries = pd.DataFrame({"user": pd.factorize(users)[0], "value": values}).dropna()
        # One model's ranks may start at 0 and another's at 1.
        places = values - (values.min() != 0)
        if not (self._by_score or entries.duplicated().any()):
            return places, 0
        is_tied = entries.duplicated(keep=False)
        if not self._by_score:
            entries = entries[is_tied.groupby(entries["user"]).transform("any")]
        entries["item"] = self._table.subset(rows).ids("item")[entries.index]
        self._refuse_several_lists(entries, key)
        # By lot, but the same for any order of rows.
        names = {"user": users[entries.index], "item": entries["item"]}
        tied = pd.DataFrame({n: plain_numbers(ids[is_tied]) for n, ids in names.items()})
        entries["lot"] = pd.util.hash_pandas_object(tied, index=False).reindex(
            entries.index, fill_value=0
        )
        in_order = entries.sort_values(["user", "value", "lot"])
        places[in_order.index] = in_order.groupby("user").cumcount()
        return places, int(is_tied.sum())

    def _holds_scores(self, table: Table, ranks: pd.Series) -> bool:
        """Of a column that was named as `rank`, or taken for it by its position."""
        title = folded(table.written("rank")) if table.has_header() else ""
        if _LIKE_A_RANK.search(title) and "score" not in title:
            return False
        lists = ranks.groupby([self.users, *(table.text(column) for column in self._settings.by)])
        steps = lists.diff().dropna()
        only_fall = (steps < 0).any() and not (steps > 0).any()
        if "score" in title and (only_fall or not (steps != 0).any()):
            return True
        has_ties = (lists.nunique() < lists.count()).any()
        if "score" in title or only_fall or has_ties or (lists.min() > 1).mean() > 0.5:
            column = table.written("rank") if table.has_header() or table.is_renamed("rank") else 2
            raise table.error(
                f"may hold scores in its column {column!r}, and not ranks. If the highest comes "
                f"first in a list, set `columns: {{score: {column}}}` in place of `rank`; if the "
                "lowest does, give the column the title rank"
            )
        return False

    def _refuse_odd_ranks(self, table: Table, ranks: pd.Series) -> None:
        if ranks.min() <= 1 and not (ranks % 1).any() and ranks.min() >= 0:
            return
        # Tied ranks may be given as their mean, such as 1.5.
        lists = {column: table.text(column) for column in self._settings.by}
        is_tied = pd.DataFrame({**lists, "user": self.users, "rank": ranks}).duplicated(keep=False)
        is_whole = (ranks % 1 == 0) | (is_tied & (ranks % 1 == 0.5))
        if_scores = (
            "If they are scores, and the highest comes first, set "
            f"`columns: {{score: {table.written('rank')}}}`; else give ranks"
        )
        if (odd := ranks.notna() & ((ranks < 0) | ~is_whole)).any():
            row = odd.idxmax()
            raise table.error(
                f"has {table.text('rank')[row][:60]!r} as rank in row {row}; ranks are 1, 2, 3 and "
                f"so on. {if_scores}"
            )
        if ranks.min() > 1 and not is_tied[ranks == ranks.min()].all():
            raise table.error(
                f"has no rank below {ranks.min():g}; the top of a list is rank 1, or 0. {if_scores}"
            )

    def _refuse_several_lists(self, entries: pd.DataFrame, key: Key) -> None:
        """Several weeks or models in one table look like ties, or like one long list of scores."""
        what, twice = "rank", entries[["user", "value"]]
        if self._by_score:
            what, twice = "item", entries[["user", "item"]]
        if self._column != PLACE:
            if self._settings.one_list:
                return
            if not entries.duplicated(["user", "item"]).any():
                if column := self._column_of_parts(entries):
                    raise self._table.error(
                        f"may hold several lists for one user, as its column {column!r} suggests. "
                        f"Keep them apart with --by {column}; or, if each user has one list, set "
                        "`one_list: true`"
                    )
                if self._by_score or not _are_stacked(entries):
                    return
        row = twice.duplicated().idxmax()
        first = (twice == twice.loc[row]).all(axis="columns").idxmax()
        value = repr(entries["item"][row]) if what == "item" else f"{entries['value'][row]:g}"
        others = [title for title in self._table.other_titles().values() if isinstance(title, str)]
        raise self._table.error(
            f"gives user {self.users[row]!r} {what} {value} twice, in rows "
            f"{self._table.row_number(first)} and {self._table.row_number(row)}"
            f"{f' ({spelled(key)})' if key else ''}. If it holds several weeks or models, keep "
            f"them apart with --by COLUMN{f' (it has {others})' if others else ''}"
            + "; if each user has one list, set `one_list: true`"
            * (self._column != PLACE)
        )

    def _column_of_parts(self, entries: pd.DataFrame) -> str | int | None:
        """One that was not read, and that splits users' entries into whole lists."""
        titles = list(self._table.other_titles().values())
        telling = [title for title in titles if _LIKE_A_PART.fullmatch(folded(title))]
        for title, text in (self._other_columns if telling or not self._by_score else {}).items():
            lists = entries["value"].groupby([entries["user"], text[entries.index]])
            if lists.ngroups == entries["user"].nunique():
                continue
            all_from_the_top = lists.min().nunique() == 1
            if title in telling or (all_from_the_top and not self._by_score):
                return title
        return None

    @cached_property
    def _other_columns(self) -> dict[str | int, pd.Series]:
        return self._table.other_columns()


def _ordering_column(table: Table) -> str:
    if PLACE in table:
        return PLACE
    for column in ("score", "rank"):
        if table.is_renamed(column) and column not in table:
            raise table.lacks(column)
    if table.is_renamed("score") and table.is_renamed("rank"):
        raise table.error("is given both `rank` and `score` in `columns`; keep one")
    if "rank" in table and not table.is_renamed("score"):
        return "rank"
    if "score" not in table:
        raise table.lacks(
            "rank",
            "Name a column of ranks, where 1 is the top, with `columns: {rank: ...}`; or one of "
            "scores, where the highest is, with `columns: {score: ...}`",
        )
    return "score"


def _are_stacked(entries: pd.DataFrame) -> bool:
    """Whether most users with ties start with 1, 1, 2, 2, as two lists would give them."""
    counts = entries.groupby(["user", "value"]).size().rename("count").reset_index()
    by_user = counts.groupby("user")
    is_next = (by_user["value"].diff() == 1) & (by_user["count"].diff() <= 0)
    second = counts[(by_user.cumcount() == 1) & is_next & (counts["count"] > 1)]
    return len(second) > by_user.ngroups / 2

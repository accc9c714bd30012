"""The table of people, and their groups."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models import Groups, Ints
from models.groups import folded
from simulation import limits
from simulation.data.tables.cells import as_numbers, without_placeholders
from simulation.data.tables.group_values import group_values, minority_flags, refuse_doubtful
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.header import Columns
from simulation.data.tables.ids import NOBODY, one_spelling, places_of, positions, sorted_ids
from simulation.data.tables.names import names_version
from simulation.data.tables.table import Table
from simulation.errors import InputError

_OTHERS = ("others", "others (of no named group)")
"""The second serves if a group has the first as its name."""


def people_columns(settings: GroupSettings, *optional: str) -> Columns:
    names = settings.columns_to_read()
    flag = [] if settings.groups or settings.gender_from else ["minority"]
    advice = "If a person's id is the number of their line, add a column of those"
    return Columns(("id",), (*names, *flag, *optional), ("id", *names), if_too_narrow=advice)


def listed_ids(people: Table) -> pd.Series:
    """Everyone's, whatever their group, in the table's order."""
    ids = people.ids("id")
    return ids[ids != ""].drop_duplicates()


@dataclass(frozen=True)
class Roster:
    """Everyone who is in a group."""

    ids: pd.Series
    """In the order of their text."""
    groups: Groups
    of_rows: Ints
    """The place among `ids` of each row's person, or NOBODY."""
    load_report: dict[str, Any]
    table: Table

    def attributes(self, also: Iterable[str] = ()) -> dict[str, np.ndarray]:
        """The columns that were not read and some that were, from each person's first row.

        Numbers are floats. Someone whom the table does not list has empty cells.
        """
        columns = self.table.other_columns()
        columns |= {name: self.table.text(name) for name in also if name in self.table}
        people, rows = np.unique(self.of_rows, return_index=True)
        everyone = pd.RangeIndex(len(self.ids))
        return {
            str(title): _typed(text.iloc[rows].set_axis(people).reindex(everyone, fill_value=""))
            for title, text in columns.items()
        }


def _typed(text: pd.Series) -> np.ndarray:
    cells = without_placeholders(text)
    is_plain = cells.str.fullmatch(r"(-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]+)?)?").all()
    return as_numbers(cells, ".", False).to_numpy() if is_plain else text.to_numpy(object)


class Grouping:
    """Which group each row of a people table is in.

    Two sides are a majority and then a minority. Kept `others` come last.
    """

    def __init__(self, table: Table, settings: GroupSettings) -> None:
        if not len(table):
            raise table.error("has no rows")
        self._table, self._settings = table, settings
        self._values, self._by_size = group_values(table, settings), False
        members, self._protected = self._named_groups()
        self._labels = [", ".join(each) for each in members]
        codes = {value: code for code, own in enumerate(members) for value in own}
        self._codes = self._values.rows.map(codes).astype(float).fillna(NOBODY).to_numpy(np.int64)
        self._has_two_sides = len(members) == 2 and bool(self._protected)
        if settings.others == "keep":
            self._labels.append(_OTHERS[_OTHERS[0] in map(folded, self._labels)])

    def roster(self, rows: Ints | slice = slice(None), met: Iterable[pd.Series] = ()) -> Roster:
        """`met` are the ids of the links. Those that the table lacks count among kept others."""
        table, codes = self._table.subset(rows), self._codes[rows]
        ids, keeps = table.ids("id"), self._settings.others == "keep"
        grouped = sorted_ids(ids if keeps else ids[codes != NOBODY])
        unlisted = self._unlisted(met, grouped) if keeps else []
        grouped = sorted_ids(pd.concat([grouped, unlisted])) if len(unlisted) else grouped
        if len(grouped) > limits.PEOPLE:
            raise table.error(f"has {len(grouped):,} people; the limit is {limits.PEOPLE:,}")
        of_rows, own = places_of(ids, grouped), np.full(len(grouped), len(self._labels) - 1)
        is_named = (codes != NOBODY) & (of_rows != NOBODY)
        own[of_rows[is_named]] = codes[is_named]
        nameless = int((ids == "").sum())
        listed = ids.nunique() - bool(nameless)
        if listed < len(table) - nameless:
            _refuse_two_groups(table, self._values.rows.iloc[rows], codes)
        load_report = {
            "people_listed": listed,
            "people_listed_without_group": listed + len(unlisted) - len(grouped),
            "people_rows_merged": len(table) - nameless - listed,
            "people_rows_without_id": nameless,
            **({"people_not_listed": len(unlisted)} if keeps else {}),
        }
        groups = Groups(own, tuple(self._labels), tuple(self._protected))
        return Roster(grouped, groups, of_rows, load_report, table)

    def load_report(self) -> dict[str, Any]:
        """If the minority goes by size, it stands only once `settle_minority` has seen those."""
        told: dict[str, Any] = {"minority_by_size": self._by_size}
        if self._protected:
            told["minority"] = " or ".join(self._protected)
        if self._has_two_sides:
            told["majority"] = self._labels[0]
        if any(map(self._settings.is_estimated, self._settings.group_columns())):
            told["gender_estimated_by"] = names_version()
            unclassified = self._table.ids("id")[self._values.rows == ""]
            told["people_unclassified"] = unclassified[unclassified != ""].nunique()
        return told

    def _named_groups(self) -> tuple[list[list[str]], list[str]]:
        """The values that make each group, and the labels of the minority."""
        settings, present = self._settings, list(self._values.parts)
        minority = self._values.named(settings.minority, "minority")
        majority = self._values.named(settings.majority, "majority")
        if both := set(minority) & set(majority):
            raise InputError(f"{min(both)!r} cannot be in the minority too", "majority")
        if minority and majority and not settings.groups:
            return [majority, minority], [", ".join(minority)]
        if minority and majority:
            present = [label for label in present if label in minority + majority]
        elif len(present) > 2 or settings.groups:
            refuse_doubtful(self._table, self._values, settings)
        if majority and not minority:
            minority = [label for label in present if label not in majority]
        is_everyone = len(minority) == len(present) or len(majority) == len(present)
        if (len(present) < 2 or is_everyone) and not (present and settings.others == "keep"):
            raise self._table.error(self._too_few())
        minority = minority or self._flagged()
        if len(present) == 2 and len(minority) < 2:
            self._by_size, minority = not minority, minority or present[:1]
            present.sort(key=minority.__contains__)
        return [[label] for label in present], minority

    def _flagged(self) -> list[str]:
        """The groups that a column of true and false marks, if it marks whole groups."""
        if (flags := minority_flags(self._table)) is None:
            return []
        yes, no = (set(self._values.rows[flags == each]) - {""} for each in ("true", "false"))
        return sorted(yes) if no and not yes & no else []

    def _too_few(self) -> str:
        counts = self._values.rows[self._values.rows != ""].value_counts()
        listed = ", ".join(f"{value[:40]!r} ({count:,})" for value, count in counts[:8].items())
        return f"needs a minority and a majority, but its groups are: {listed or 'none'}"

    def _unlisted(self, met: Iterable[pd.Series], listed: pd.Series) -> pd.Series:
        ids = sorted_ids(pd.concat([listed[:0], *met]))
        is_new = positions(ids, listed) == NOBODY
        if len(ids) and is_new.all():
            raise self._table.error(
                f"has nobody who has a link: its ids look like {list(listed[:3])}, and the links' "
                f"like {list(ids[:3])}"
            )
        # R's NA would be one person, with the links of all whose id is missing.
        return sorted_ids(one_spelling(without_placeholders(ids[is_new])))


def group_sizes_report(groups: Groups) -> dict[str, Any]:
    """For a load report, unless there is just a minority and a majority."""
    if groups.are_two_sides:
        return {}
    return {"groups": dict(zip(groups.labels, groups.sizes.tolist(), strict=True))}


def _refuse_two_groups(table: Table, values: pd.Series, codes: Ints) -> None:
    """Someone may be listed twice, but in one group."""
    rows = pd.DataFrame({"id": table.ids("id"), "code": codes})
    rows = rows[(values != "") & (rows["id"] != "")].drop_duplicates()
    if (again := rows["id"].duplicated()).any():
        person = rows["id"][again].iloc[0]
        one, other = rows.index[rows["id"] == person][:2]
        raise table.error(
            f"gives {person!r} two groups: {values[one]!r} in row {one} and {values[other]!r} in "
            f"row {other}. Correct one; or if both belong to one side, list them together in "
            "`minority` or `majority`"
        )

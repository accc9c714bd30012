"""The table of people, and their two groups."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models import Bools, Ints
from simulation import limits
from simulation.data.tables.cells import TEXT, as_numbers, without_placeholders
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.header import Columns, folded
from simulation.data.tables.ids import NOBODY, places_of, sorted_ids
from simulation.data.tables.names import gender_of, names_version
from simulation.data.tables.table import Table
from simulation.errors import InputError, suggestion
from simulation.validation import as_list

_FIRST, _SECOND = 1, 2


def people_columns(groups: GroupSettings, *optional: str) -> Columns:
    names = [groups.gender_from] if groups.gender_from else ["group", "minority"]
    advice = "If a person's id is the number of their line, add a column of those"
    return Columns(("id",), (*names, *optional), ("id", names[0]), if_too_narrow=advice)


def listed_ids(people: Table) -> pd.Series:
    """Everyone's, whatever their group, in the table's order."""
    ids = people.ids("id")
    return ids[ids != ""].drop_duplicates()


@dataclass(frozen=True)
class Roster:
    """Everyone who is in one of the two groups."""

    ids: pd.Series
    """In the order of their text."""
    in_first: Bools
    of_rows: Ints
    """The place among `ids` of each row's person, or NOBODY."""
    load_report: dict[str, Any]
    table: Table

    def attributes(self, features: Iterable[str] = ()) -> dict[str, np.ndarray]:
        """The table's other columns, by title, from each person's first row. Numbers are floats."""
        columns = self.table.other_columns() | {
            n: self.table.text(n) for n in features if n in self.table
        }
        people, rows = np.unique(self.of_rows, return_index=True)
        return {
            str(title): _typed(text.iloc[rows[people != NOBODY]]) for title, text in columns.items()
        }


def _typed(text: pd.Series) -> np.ndarray:
    cells = without_placeholders(text)
    is_plain = cells.str.fullmatch(r"(-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]+)?)?").all()
    return as_numbers(cells, ".", False).to_numpy() if is_plain else text.to_numpy(object)


class Grouping:
    """Which side each row of a people table is on."""

    def __init__(self, table: Table, groups: GroupSettings) -> None:
        self._table, self._by_names = table, bool(groups.gender_from)
        self._values, self._sides, self._labels = _sides(table, groups)
        named = groups.minority is not None or groups.majority is not None
        self._by_size = not (named or _is_flag(table, groups))

    def roster(self, rows: Ints | slice = slice(None)) -> Roster:
        table, sides = self._table.subset(rows), self._sides[rows]
        ids = table.ids("id")
        grouped = sorted_ids(ids[sides > 0])
        if len(grouped) > limits.PEOPLE:
            raise table.error(f"has {len(grouped):,} people; the limit is {limits.PEOPLE:,}")
        of_rows, in_first = places_of(ids, grouped), np.zeros(len(grouped), bool)
        in_first[of_rows[(sides == _FIRST) & (of_rows != NOBODY)]] = True
        nameless = int((ids == "").sum())
        listed = ids.nunique() - bool(nameless)
        if listed < len(table) - nameless:
            _refuse_two_groups(table, self._values.iloc[rows], sides)
        load_report = {
            "people_listed": listed,
            "people_listed_without_group": listed - len(grouped),
            "people_rows_merged": len(table) - nameless - listed,
            "people_rows_without_id": nameless,
        }
        return Roster(grouped, in_first, of_rows, load_report, table)

    def load_report(self) -> dict[str, Any]:
        """With the first group as the minority, until `settle_minority` has seen their sizes."""
        names = {"gender_estimated_by": names_version()} if self._by_names else {}
        minority, majority = self._labels
        groups = {"minority": minority, "majority": majority, "minority_by_size": self._by_size}
        return groups | names


def _is_flag(table: Table, groups: GroupSettings) -> bool:
    """Whether a column of true and false names the minority, as in fairloop's saved networks."""
    return "minority" in table and not (
        "group" in table or table.is_renamed("group") or groups.gender_from
    )


def _sides(table: Table, groups: GroupSettings) -> tuple[pd.Series, Ints, list[str]]:
    """Each row's group in one spelling, its side (0 for neither), and the two sides' names."""
    minority, majority = groups.minority, groups.majority
    if not len(table):
        raise table.error("has no rows")
    if groups.gender_from:
        if groups.gender_from not in table:
            raise table.lacks(groups.gender_from)
        values = _agreed(table.ids("id"), gender_of(table.text(groups.gender_from)))
    elif _is_flag(table, groups):
        written = table.text("minority").str.lower().str.removesuffix(".0")
        values = written.replace({"1": "true", "0": "false"})
        if not values.isin(["true", "false", ""]).all():
            raise table.error(
                "should hold true or false as minority; or set `columns: {group: minority}`"
            )
        if minority is None and majority is None:
            return values, _side_of(values, ["true"], ["false"]), ["true", "false"]
    elif "group" in table:
        values = _one_spelling(table.labels("group"))
    else:
        raise table.lacks("group", "Name the right one with `columns: {group: ...}`")

    present = sorted(set(values.unique()) - {""})
    first, second = _named(minority, "minority", present), _named(majority, "majority", present)
    if both := set(first) & set(second):
        raise InputError(f"{min(both)!r} cannot be in the minority too", "majority")
    if not (first and second):
        rest = [value for value in present if value not in first + second]
        if len(present) != 2 or not rest:
            raise table.error(_not_two(values, present))
        first, second = first or rest[:1], second or rest[-1:]
    return values, _side_of(values, first, second), [", ".join(first), ", ".join(second)]


def _side_of(values: pd.Series, first: list[str], second: list[str]) -> Ints:
    return (_FIRST * values.isin(first) + _SECOND * values.isin(second)).to_numpy()


def _refuse_two_groups(table: Table, values: pd.Series, sides: Ints) -> None:
    """Someone may be listed twice, but on one side."""
    rows = pd.DataFrame({"id": table.ids("id"), "side": sides})
    rows = rows[(values != "") & (rows["id"] != "")].drop_duplicates()
    if (again := rows["id"].duplicated()).any():
        person = rows["id"][again].iloc[0]
        one, other = rows.index[rows["id"] == person][:2]
        raise table.error(
            f"gives {person!r} two groups: {values[one]!r} in row {one} and {values[other]!r} in "
            f"row {other}. Correct one; or if both belong to one side, list them together in "
            "`minority` or `majority`"
        )


def _group_key(value: str) -> str:
    """pandas writes the group 1 as 1.0 if anyone lacks a group."""
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", folded(value))


def _one_spelling(values: pd.Series) -> pd.Series:
    """`F`, `f` and ` f` all become whichever is commonest."""
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {_group_key(value): value for value in counts.index[::-1]}
    return values.map({value: usual[_group_key(value)] for value in counts.index}).astype(TEXT)


def _agreed(ids: pd.Series, genders: pd.Series) -> pd.Series:
    """Someone whose name is spelled in several ways has a gender unless two of them disagree."""
    female, male = (ids.isin(ids[genders == gender]) for gender in ("female", "male"))
    return genders.mask(female, "female").mask(male, "male").mask(female & male, "")


def _named(given: str | list[str] | None, key: str, present: list[str]) -> list[str]:
    spelling = {_group_key(value): value for value in present}
    names = [] if given is None else as_list(given)
    for name in names:
        if _group_key(name) not in spelling:
            hint = suggestion(name, present[:30], dotted=False)
            raise InputError(f"nobody is in group {name!r}; {hint}", key)
    return sorted({spelling[_group_key(name)] for name in names})


def _not_two(values: pd.Series, present: list[str]) -> str:
    counts = values[values != ""].value_counts()
    listed = ", ".join(f"{value[:40]!r} ({count:,})" for value, count in counts[:8].items())
    if len(present) <= 2:
        return f"needs a minority and a majority, but its groups are: {listed or 'none'}"
    return (
        f"has {len(present):,} groups: {listed}{', ...' * (len(present) > 8)}. Name `minority` and "
        "`majority`, a value or a list each; people in neither are left out"
    )

"""What each row of a people table says of its person's group."""

import re
from typing import NamedTuple

import pandas as pd

from models.groups import CROSSING, folded
from simulation import limits
from simulation.data.tables.cells import TEXT, without_placeholders
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.names import gender_of
from simulation.data.tables.table import Table
from simulation.errors import InputError, suggestion
from simulation.validation import as_list


class GroupValues(NamedTuple):
    rows: pd.Series
    """Each row's label in one spelling, or "" if a column is empty or has no value that counts."""
    parts: dict[str, tuple[str, ...]]
    """Each label's value in each column, in the order of the labels."""

    def named(self, given: str | list[str] | None, key: str) -> list[str]:
        """The labels that a setting names: whole, or by their value in one column."""
        spellings = {label: {*map(_key, (label, *own))} for label, own in self.parts.items()}
        names = [] if given is None else as_list(given)
        for name in names:
            if not any(_key(name) in own for own in spellings.values()):
                hint = suggestion(name, list(self.parts)[:30], dotted=False)
                raise InputError(f"nobody is in group {name!r}; {hint}", key)
        return [label for label, own in spellings.items() if own & {*map(_key, names)}]


def group_values(table: Table, settings: GroupSettings) -> GroupValues:
    columns = {}
    for column, counting in settings.group_columns().items():
        values = _column(table, column, settings)
        if counting:
            named = _of_one(values).named(counting, f"groups.{column}")
            values = values.where(values.isin(named), "")
        columns[column] = values
    if len(columns) == 1:
        return _of_one(values)
    cells = pd.DataFrame(columns)
    is_whole, first, *rest = (cells != "").all(axis="columns"), *columns.values()
    rows = first.str.cat(rest, sep=CROSSING).where(is_whole, "")
    combinations = sorted(cells[is_whole].drop_duplicates().itertuples(index=False, name=None))
    return GroupValues(rows, {CROSSING.join(each): each for each in combinations})


def refuse_doubtful(table: Table, values: GroupValues, settings: GroupSettings) -> None:
    """Where every value is to be a group, without anyone having named it."""
    if len(values.parts) > limits.GROUPS:
        raise table.error(
            f"has {len(values.parts):,} groups, such as {list(values.parts)[:5]}; the limit is "
            f"{limits.GROUPS}. Put numbers into bands, or name the values that count, as in "
            "`groups: {column: [..., ...]}`"
        )
    for place, (column, counting) in enumerate(settings.group_columns().items()):
        own = pd.Series(sorted({each[place] for each in values.parts.values()}), dtype=TEXT)
        if not counting and (is_blank := without_placeholders(own) == "").any():
            others = ", ".join(own[~is_blank][:8]) + ", ..." * (len(own) > 9)
            raise table.error(
                f"has {own[is_blank].iloc[0]!r} as {column}, which could be a group or mean none. "
                f"Name those that count, as in `groups: {{{column}: [{others}]}}`, or both "
                "`minority` and `majority`"
            )


def minority_flags(table: Table) -> pd.Series | None:
    """The column `minority`, if it holds only true and false, as in fairloop's saved networks."""
    if "minority" not in table:
        return None
    written = table.text("minority").str.lower().str.removesuffix(".0")
    flags = written.replace({"1": "true", "0": "false"})
    return flags if flags.isin(["true", "false", ""]).all() else None


def _column(table: Table, column: str, settings: GroupSettings) -> pd.Series:
    if settings.is_estimated(column):
        if (names := str(settings.gender_from)) not in table:
            raise table.lacks(names)
        return _agreed(table.ids("id"), gender_of(table.text(names)))
    if column in table:
        return _one_spelling(table.labels(column))
    if settings.groups:
        raise table.lacks(column, "It is named in `groups`")
    if "minority" not in table or table.is_renamed("group"):
        raise table.lacks(
            "group", "Name the right one with `groups: ...` or `columns: {group: ...}`"
        )
    if (flags := minority_flags(table)) is None:
        raise table.error(
            "should hold true or false as minority; or set `columns: {group: minority}`"
        )
    return flags


def _of_one(values: pd.Series) -> GroupValues:
    return GroupValues(values, {each: (each,) for each in sorted(set(values.unique()) - {""})})


def _key(value: str) -> str:
    """pandas writes the group 1 as 1.0 if anyone lacks a group."""
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", folded(value))


def _one_spelling(values: pd.Series) -> pd.Series:
    """`F`, `f` and ` f` all become whichever is commonest."""
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {_key(value): value for value in counts.index[::-1]}
    return values.map({value: usual[_key(value)] for value in counts.index}).astype(TEXT)


def _agreed(ids: pd.Series, genders: pd.Series) -> pd.Series:
    """Someone whose name is spelled in several ways has a gender unless two of them disagree."""
    female, male = (ids.isin(ids[genders == gender]) for gender in ("female", "male"))
    return genders.mask(female, "female").mask(male, "male").mask(female & male, "")

"""Finding the wanted columns in a table's first rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from models import Ints
from models.groups import folded
from simulation.data.tables.cells import as_text
from simulation.data.tables.layout import Layout
from simulation.errors import InputError, did_you_mean

HEAD_ROWS = 100
"""How far down a header may be."""

Row = Sequence[Any]


@dataclass(frozen=True)
class Columns:
    """What is wanted of a table, by fairloop's names."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    by_position: tuple[str, ...] = ()
    """The first columns of a table without a header, if they are more than the required ones."""
    others: bool = False
    """Whether to read every other column too, under its position."""
    if_too_wide: str = ""
    """Advice for a table with more columns than expected."""
    if_too_narrow: str = ""
    needless: str = ""
    """A pattern for cells that can be seen not to matter, even without a header."""


class Cells(NamedTuple):
    """The wanted columns of a file, as it holds them."""

    frame: pd.DataFrame
    """Indexed by row number, unless there are `row_numbers`."""
    titles: list[str] | None
    """Of all columns, if there is a header."""
    width: int
    positions: Mapping[Any, int]
    has_semicolons: bool = False
    row_numbers: Ints | None = None


def is_row_numbers(title: str | int, position: int) -> bool:
    """Whether a column is the one that R and pandas write first, unless they are told not to."""
    return position == 0 and folded(title) in ("", "unnamed: 0")


class Header:
    """Where a layout says that the wanted columns are."""

    def __init__(self, wanted: Columns, layout: Layout) -> None:
        names = (*wanted.required, *wanted.optional)
        given = {name: place for name, place in (layout.columns or {}).items() if name in names}
        if several := next((name for name in given if isinstance(given[name], list)), None):
            raise InputError(f"is given several columns as {several!r}: that needs `layout: lists`")
        self.wanted = wanted
        self.required, self._basic = list(wanted.required), wanted.by_position or wanted.required
        for name in self.required:
            if name in given and given[name] is None:
                raise InputError(f"cannot do without the column {name!r}")
        # `header: false` may be meant for another table of the same network.
        self.by_position = not layout.header and not any(isinstance(p, str) for p in given.values())
        defaults: Mapping[str, str | int] = (
            {name: position for position, name in enumerate(self._basic)}
            if self.by_position
            else {name: name for name in names}
        )
        places: dict[str, Any] = {**defaults, **given}
        self._places = {name: place for name, place in places.items() if place is not None}
        self._guesses = self.by_position and all(place is None for place in given.values())
        if not self.by_position and any(isinstance(p, int) for p in self._places.values()):
            raise InputError("`columns` gives positions, which need `header: false` and no names")
        self._titles = self._places
        if self.by_position:  # a table that was given no positions may have its usual header
            self._titles = {} if given else {name: name for name in names}

    def likeness(self, row: Row) -> int:
        """How many of the basic columns a row names; 0 unless it names every required one."""
        found = self._found(row)
        return min(len(found), len(self._basic)) if found.keys() >= set(self.required) else 0

    def named_in(self, row: Row) -> dict[str | int, int]:
        """Each column's position in a header."""
        found = self._found(row)
        if twice := next((name for name in found if len(found[name]) > 1), None):
            raise InputError(f"has two columns called {str(row[found[twice][0]]).strip()!r}")
        positions = self._distinct({name: at[0] for name, at in found.items()})
        return _with_others(positions, len(row) if self.wanted.others else 0)

    @property
    def least_width(self) -> int:
        """Of a table without a header."""
        return max(map(int, self._places.values())) + 1

    def positions(self, width: int) -> dict[str | int, int]:
        """For a table without a header."""
        for name, position in self._places.items():
            if int(position) >= width:
                without = f"To do without, set `columns: {{{name}: null}}`"
                advice = self.wanted.if_too_narrow if width == 1 else ""
                raise InputError(
                    f"has no column {position} for {name!r}: it has {width}, counted from 0. "
                    f"{advice or without * (name not in self.required)}".rstrip(". ")
                )
        positions = self._distinct({name: int(at) for name, at in self._places.items()})
        return _with_others(positions, width if self.wanted.others or self._guesses else 0)

    def refuse_dropping(self, cells: Cells) -> None:
        """Which columns matter, and what the rest mean, is not guessed from their order."""
        rest = [key for key in cells.positions if isinstance(key, int) and not self.wanted.others]
        pattern = rf"\s*({self.wanted.needless})?\s*"
        if not all(as_text(cells.frame[key]).str.fullmatch(pattern).all() for key in rest):
            usual = ", ".join(f"{name}: {position}" for name, position in self._places.items())
            raise InputError(
                f"has {cells.width:,} columns and no header. {self.wanted.if_too_wide}"
                f"{'Otherwise say' if self.wanted.if_too_wide else 'Say'} which to read, counted "
                f"from 0, as in `{{file: ..., columns: {{{usual}}}}}`"
            )

    def missing(self, rows: Iterable[Row]) -> InputError:
        """Why none of some rows is the header."""
        wanted = {name: folded(self._places[name]) for name in self.required}
        filled = [cells for row in rows if (cells := [str(c).strip() for c in row if c != ""])]
        if not filled:
            return InputError("is empty")

        def nearness(cells: list[str]) -> tuple[int, int]:
            return len(set(map(folded, cells)) & set(wanted.values())), min(len(cells), len(wanted))

        best = max(filled, key=nearness)
        name = next(
            (name for name, place in wanted.items() if place not in map(folded, best)), None
        )
        if name is None:
            return InputError(
                f"has a line with the columns' names, {best}, but the rows below have other "
                "numbers of cells. Quote any cell that holds a space, and from R write with "
                "row.names = FALSE; or set `header: false`, and give positions in `columns`"
            )
        advice = self.wanted.if_too_wide if len(best) > len(self._basic) else ""
        return InputError(
            f"{no_column(self._places[name], best)} {advice}"
            f"{'Otherwise name' if advice else 'Name'} the right one with "
            f"`columns: {{{name}: ...}}`, or set `header: false` if there is no header"
        )

    def _found(self, row: Row) -> dict[str, list[int]]:
        cells = [folded(cell).lstrip("#% ") for cell in row]
        places = {name: folded(place).lstrip("#% ") for name, place in self._titles.items()}
        return {
            name: [at for at, cell in enumerate(cells) if cell == place]
            for name, place in places.items()
            if place in cells
        }

    def _distinct(self, positions: dict[str, int]) -> dict[str, int]:
        basic = [name for name in self._basic if name in positions]
        taken = {positions[name]: name for name in basic}
        if twin := next((name for name in basic if taken[positions[name]] != name), None):
            raise InputError(
                f"would have one column as both {twin!r} and {taken[positions[twin]]!r}. "
                "A table can have its own: `{file: ..., columns: {...}}`"
            )
        return positions


def _with_others(positions: dict[str, int], width: int) -> dict[str | int, int]:
    others = (at for at in range(width) if at not in positions.values())
    return {**positions, **{at: at for at in others}}  # type: ignore[dict-item]


def no_column(name: Any, present: Sequence[str]) -> str:
    listed = ", ".join(repr(each[:40]) for each in present[:12]) + (", ..." * (len(present) > 12))
    ending = did_you_mean(name, (each[:100] for each in present)) or "."
    return f"has no column {name!r} among {listed or 'its columns'}{ending}"

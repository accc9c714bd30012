"""`layout: lists`: a row is one person, and then all whom they name or were shown."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from models.groups import folded
from simulation.data.tables.cells import TEXT, from_arrow, without_placeholders
from simulation.data.tables.grid import Grid, read_grid, whole_frame
from simulation.data.tables.header import HEAD_ROWS, Cells, is_row_numbers, no_column
from simulation.data.tables.ids import NOBODY, is_among, positions
from simulation.data.tables.layout import Layout
from simulation.data.tables.reader import blaming, with_index_as_columns
from simulation.data.tables.source import Source
from simulation.data.tables.table import Table
from simulation.errors import InputError
from simulation.validation import as_list

PLACE = "place in the row"
"""The column that holds each entry's place in its list, from 1."""

_LIKE_AN_ENTRY = re.compile(
    r"^(best|first|second|third|fourth|fifth)$|(friend|alter|nominee|choice|item|rec)([ _]?.)?$"
)


def read_lists(
    source: Source,
    key: str,
    ends: tuple[str, str],
    optional: tuple[str, ...],
    shared: Layout,
    people: pd.Series,
) -> Table:
    """A row for each entry, with the columns `ends`, PLACE and those of `optional` that it has.

    `people` are all known ids, by which a header is told from a row.
    """
    layout, name, (owner, entry) = source.layout_under(shared), source.name(key), ends
    given = layout.columns or {}
    with blaming(name, key):
        frame = whole_frame(source.parts[0])
        grid = read_grid(source.parts[0] if frame is None else with_index_as_columns(frame), layout)
        titles, grid = _titles_and_body(grid, owner, layout, people)
        fixed = _fixed_columns(titles, owner, optional, given)
        ignored = [folded(name) for name, place in given.items() if place is None]
        free = {
            at: titles.get(at, "")
            for at in np.unique(grid.columns).tolist()
            if at not in fixed.values()
            and folded(titles.get(at, "")) not in ignored
            and not (titles and is_row_numbers(titles.get(at, ""), at))
        }
        chosen = _entry_columns(free, titles, entry, given.get(entry))
        is_unnamed = bool(titles) and is_row_numbers(titles.get(fixed[owner], ""), fixed[owner])
        if is_unnamed and given.get(owner) is None and not _are_all_entries(free):
            raise InputError(
                f"starts with a column without a title, which may be just row numbers. Name the "
                f"{owner}'s with `columns: {{{owner}: ...}}`, by its title or by 0 for that one"
            )
        entries, places = _entries(grid, chosen, people)
        if titles and given.get(entry) is None and not in_numbered_order(list(free.values())):
            _refuse_other_columns(entries, free, entry, people)
        columns = {entry: entries.text, PLACE: pd.Series(places)}
        for column, at in fixed.items():
            cells = grid.column(at)
            if not cells.index.is_unique:
                raise InputError(f"has several values in one cell of {column!r}")
            columns[column] = cells.reindex(entries.rows).fillna("").reset_index(drop=True)
    read = Cells(pd.DataFrame(columns), list(titles.values()), 0, {}, row_numbers=entries.rows)
    table = Table(read, name, key, replace(layout, layout="lists"))
    table.notes.append(f"Each row is one {owner}, with up to {places.max(initial=0):,} entries")
    return table


def in_numbered_order(titles: list[Any]) -> list[int]:
    """The order of titles such as rec1, rec10 and rec2. Empty unless they all are of one kind."""
    parts = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", folded(title)) for title in titles]
    numbered = [part for part in parts if part]
    if len(numbered) < len(titles) or len({part[1] + part[3] for part in numbered}) != 1:
        return []
    return sorted(range(len(titles)), key=lambda at: int(numbered[at][2]))


def _titles_and_body(
    grid: Grid, owner: str, layout: Layout, people: pd.Series
) -> tuple[dict[int, str], Grid]:
    named = (layout.columns or {}).get(owner)
    wanted = [folded(named)] if isinstance(named, str) else [owner, "id"]
    head = grid.where(grid.rows <= HEAD_ROWS)
    naming = head.rows[
        (head.text.str.lower().isin(wanted) & ~is_among(head.text, people)).to_numpy()
    ]
    if grid.rows[0] == 0 or len(naming):
        top = 0 if grid.rows[0] == 0 else int(naming[0])
    else:
        top = grid.first_row()
        known = positions(pd.Series(list(grid.row(top).values()), dtype=TEXT), people) != NOBODY
        if not layout.header or (known[0] and 0 in grid.row(top)):
            return {}, grid
        if known[1:].all():
            raise InputError(
                f"starts with a row that could be a header or a list. Name the first column with "
                f"`columns: {{{owner}: ...}}`, or set `header: false`"
            )
    return grid.row(top), grid.where(grid.rows > top)


def _fixed_columns(
    titles: dict[int, str], owner: str, optional: tuple[str, ...], given: dict[str, Any]
) -> dict[str, int]:
    by_title = {folded(title): at for at, title in reversed(titles.items())}
    fixed = {owner: by_title.get(owner, by_title.get("id", 0))}
    for name in (owner, *optional):
        if given.get(name) is not None:
            fixed[name] = _position(given[name], titles)
        elif name not in given and folded(name) in by_title:
            fixed[name] = by_title[folded(name)]
    return fixed


def _position(place: Any, titles: dict[int, str]) -> int:
    if isinstance(place, int):
        return place
    found = [at for at, title in titles.items() if folded(title) == folded(place)]
    if not found:
        raise InputError(no_column(place, list(titles.values())))
    return found[0]


def _entry_columns(
    free: dict[int, str], titles: dict[int, str], entry: str, named: Any
) -> list[int]:
    """In the order of their places in a list."""
    if named is not None:
        chosen = [_position(place, titles) for place in as_list(named)]
        if isinstance(named, list) or not _has_kin(chosen[0], free):
            return chosen
    elif order := in_numbered_order(list(free.values())):
        return [list(free)[at] for at in order]
    elif not any(_has_kin(at, free) for at in free):
        return list(free)
    raise InputError(
        f"has the columns {list(free.values())[:12]}. Say which of them hold the lists, in order, "
        f"with `columns: {{{entry}: [..., ...]}}`"
    )


def _are_all_entries(free: dict[int, str]) -> bool:
    return len(free) == 1 or bool(in_numbered_order(list(free.values())))


def _has_kin(position: int, free: dict[int, str]) -> bool:
    """Whether a title is like friend1, beside friend2."""
    others = (title for at, title in free.items() if at != position)
    return any(in_numbered_order([free.get(position, ""), other]) for other in others)


def _entries(grid: Grid, chosen: list[int], people: pd.Series) -> tuple[Grid, np.ndarray]:
    """And their places, from 1. A lone column may hold each list in one cell."""
    grid = grid.where(np.isin(grid.columns, chosen))
    if len(chosen) == 1:
        grid = _split(grid, people)
        places = np.arange(len(grid.rows)) - np.searchsorted(grid.rows, grid.rows)
    else:
        places = pd.Index(chosen).get_indexer(grid.columns)
    # R writes NA after the end of a short list.
    is_blank = (without_placeholders(grid.text) == "") & ~is_among(grid.text, people)
    return grid.where(~is_blank.to_numpy()), places[~is_blank] + 1


def _split(grid: Grid, people: pd.Series) -> Grid:
    """Such cells as `2;3`, `2 3` and `['a', 'b']`, at any mark that no id holds."""
    marks = [mark for mark in ",;| " if not people.str.contains(mark, regex=False).any()]
    if not marks:
        return grid
    bare = grid.text.where(is_among(grid.text, people), grid.text.str.strip("[]{}() "))
    lists = pc.split_pattern_regex(pa.array(bare), rf"\s*[{''.join(marks)}]+\s*")
    owners, text = np.array(pc.list_parent_indices(lists)), from_arrow(pc.list_flatten(lists))
    text = text.where(is_among(text, people), text.str.strip("'\""))
    return Grid(grid.rows[owners], grid.columns[owners], text)


def _refuse_other_columns(
    entries: Grid, free: dict[int, str], entry: str, people: pd.Series
) -> None:
    """An age or a grade could pass for an id that is a number, so there the title must tell."""
    known = pd.Series(positions(entries.text, people) != NOBODY).groupby(entries.columns).mean()
    if len(free) > 1 and entries.text.str.isdigit().all():
        known[[not _LIKE_AN_ENTRY.search(folded(free[at])) for at in known.index]] = 0
    if odd := [free[at] for at in known.index[known < 0.5] if free[at]]:
        raise InputError(
            f"may hold something other than people in {odd[:12]}. Say which columns hold the "
            f"lists, in order, with `columns: {{{entry}: [..., ...]}}`"
        )

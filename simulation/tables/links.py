"""A table of links in any layout, and which of its rows are no link."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from models.arrays import Bools
from simulation.tables.cells import BadCell, as_signs, without_placeholders
from simulation.tables.gexf import UNTIL
from simulation.tables.graphs import graph_tables
from simulation.tables.header import Columns, folded
from simulation.tables.ids import NOBODY, positions
from simulation.tables.layout import Layout
from simulation.tables.lists import read_lists
from simulation.tables.reader import read_table
from simulation.tables.source import Source
from simulation.tables.table import Table

ENDS = ("source", "target")

_OTHER_LAYOUTS = (
    "If a row is a person and all whom they name, set `layout: lists`; if it is a row of a matrix, "
    "`layout: matrix`. "
)
_SAYING_WHETHER = {
    *("tie", "link", "edge", "linked", "connected", "exists", "label", "friend", "friends"),
    *("friendship", "is_edge", "is_link", "is_friend", "attended", "present", "member"),
}
"""Titles under which 0 is likely to mean no link, even in a table of only some pairs."""
_MOST = 2 / 3


def edge_columns(*optional: str) -> Columns:
    return Columns(ENDS, ("weight", UNTIL, *optional), if_too_wide=_OTHER_LAYOUTS)


def read_edges(
    source: Source,
    optional: tuple[str, ...],
    shared: Layout,
    people: pd.Series,
) -> Table:
    """With a row for each link, whatever the layout. `people` are the ids of the people table."""
    layout, wanted = source.layout_under(shared).layout, edge_columns(*optional)
    if source.is_graph or layout == "matrix":
        return graph_tables(source, {"edges": wanted}, shared, people)["edges"]
    if layout == "lists":
        return read_lists(source, "edges", ENDS, optional, shared, people)
    table = read_table(source, "edges", wanted, shared)
    if layout is None and table.is_renamed("target") and table.other_titles():
        _refuse_other_layouts(table, people, [name for name in optional if name in table])
    return table


def non_links(table: Table, ends: tuple[str, str]) -> dict[str, Bools]:
    """The rows that a `weight` rules out, by reason. Without one, it asks if there should be."""
    if table.is_renamed("weight") and "weight" not in table:
        raise table.lacks("weight")
    is_taken = table.shares_cells("weight", *ends, "time") and not table.is_renamed("weight")
    if "weight" not in table or is_taken:
        if not table.is_ignored("weight"):
            _refuse_unnamed_weight(table, ends)
        return {}
    every_row = "if every row is a link, set `columns: {weight: null}`"
    with table.reading("weight"):
        try:
            signs = as_signs(table.text("weight"))
        except BadCell as bad:
            bad.problem += f". A weight of 0 is no link; {every_row}"
            raise
        if (signs < 0).any():
            problem = f"which is negative. Write 0 where there is no link; or, {every_row}"
            raise BadCell(signs < 0, problem)
        blank = signs.isna() & (table.text(ends[0]) != "") & (table.text(ends[1]) != "")
        if blank.any() and not table.is_renamed("weight"):
            problem = f"which may be no link. If so, set `columns: {{weight: weight}}`; {every_row}"
            raise BadCell(blank, problem)
    return {"a weight of 0": (signs == 0).to_numpy(), "no weight": blank.to_numpy()}


def _refuse_unnamed_weight(table: Table, ends: tuple[str, str]) -> None:
    if not (titles := table.other_titles()):
        return
    telling = [title for title in titles.values() if folded(title) in _SAYING_WHETHER]
    has_all_pairs = _has_most_pairs(table, ends)
    for title, text in (table.other_columns() if telling or has_all_pairs else {}).items():
        try:
            signs = as_signs(text)
        except BadCell:
            continue
        is_flag = text.nunique() <= 3
        absent = (signs == 0) | (signs.isna() & is_flag)
        if absent.any() and (signs > 0).any() and (has_all_pairs or (title in telling and is_flag)):
            looks = "lists nearly all pairs, with" if has_all_pairs else "has"
            raise table.error(
                f"{looks} 0 or nothing in {absent.sum():,} rows of its column {title!r}. If those "
                f"are no links, set `columns: {{weight: {title}}}`; if every row is a link, "
                "`columns: {weight: null}`"
            )


def _has_most_pairs(table: Table, ends: tuple[str, str]) -> bool:
    """Whether most possible pairs are there, of everyone or within each class or office."""
    first, second = (table.text(end) for end in ends)
    if ends == ENDS:
        codes = pd.factorize(pd.concat([first, second]))[0].reshape(2, -1)
    else:  # an event and a person may have one name
        codes = np.array([pd.factorize(first)[0], pd.factorize(second)[0]])
        codes[1] += codes[0].max(initial=0) + 1
    codes = codes[:, codes[0] != codes[1]]
    size = int(codes.max(initial=0)) + 1
    once = (codes.min(axis=0), codes.max(axis=0))
    pairs = coo_array((np.ones(codes.shape[1], bool), once), (size, size)).tocsr()
    part = connected_components(pairs, directed=False)[1]
    is_first, is_second = (np.bincount(each, minlength=size) > 0 for each in codes)
    firsts, seconds, both = (
        np.bincount(part, each) for each in (is_first, is_second, is_first & is_second)
    )
    possible = (firsts * seconds - both * (both + 1) / 2).sum()
    # Lone pairs and stars hold all that they could, but say nothing.
    return bool(pairs.nnz >= size and pairs.nnz > _MOST * possible)


def _refuse_other_layouts(table: Table, people: pd.Series, apart: list[str]) -> None:
    """Naming two columns of lists, or of a matrix, would drop most of their links."""
    sources, targets = (table.ids(end) for end in ENDS)
    advice = f"{_OTHER_LAYOUTS}If each row is just one link, set `layout: pairs`"
    if len(table) > 2 and sources.isin(["0", "1"]).all() and targets.isin(["0", "1"]).all():
        raise table.error(f"has only 0 and 1 as source and target. {advice}")
    owners = pd.DataFrame({name: table.text(name) for name in ("source", *apart)})
    if (~owners.duplicated()).mean() <= _MOST:
        return
    for title, text in table.other_columns().items():
        filled = text[without_placeholders(text) != ""]
        if len(filled) and (positions(filled, people) != NOBODY).mean() > _MOST:
            raise table.error(
                f"has a row for each person, and more ids in its column {title!r}. {advice}"
            )

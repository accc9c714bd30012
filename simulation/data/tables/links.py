"""A table of links in any layout, and which of its rows are no link."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from models import Bools
from models.groups import folded
from simulation.data.tables.cells import BadCell, as_signs, without_placeholders
from simulation.data.tables.gexf import UNTIL
from simulation.data.tables.graphs import graph_tables
from simulation.data.tables.header import Columns
from simulation.data.tables.ids import NOBODY, is_among, positions
from simulation.data.tables.layout import Layout
from simulation.data.tables.lists import in_numbered_order, read_lists
from simulation.data.tables.reader import read_table
from simulation.data.tables.source import Source
from simulation.data.tables.table import Table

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
    """NetworkX ends each row in `{}`, for no attributes."""
    return Columns(ENDS, ("weight", UNTIL, *optional), if_too_wide=_OTHER_LAYOUTS, needless=r"\{\}")


def read_edges(
    source: Source, optional: tuple[str, ...], shared: Layout, people: pd.Series
) -> Table:
    """With a row for each link, whatever the layout. `people` are the ids of the people table."""
    layout, wanted = source.layout_under(shared).layout, edge_columns(*optional)
    if source.is_graph or layout == "matrix":
        return graph_tables(source, {"edges": wanted}, shared, people)["edges"]
    if layout == "lists":
        return read_lists(source, "edges", ENDS, optional, shared, people)
    table = read_table(source, "edges", wanted, shared)
    if layout is None:
        _refuse_other_layouts(table, people)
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
    if not (table.is_renamed("weight") or (signs == 0).any()):
        _refuse_unnamed_weight(table, ends)
    return {"a weight of 0": (signs == 0).to_numpy(), "no weight": blank.to_numpy()}


def _refuse_unnamed_weight(table: Table, ends: tuple[str, str]) -> None:
    if not (titles := table.other_titles()):
        return
    telling = [title for title in titles.values() if folded(title) in _SAYING_WHETHER]
    share = _share_of_pairs(table, ends)
    has_all_pairs, every_row = share > _MOST, "if every row is a link, `columns: {weight: null}`"
    for title, text in (table.other_columns() if telling or has_all_pairs else {}).items():
        is_flag = 1 < text.nunique() <= 3
        try:
            signs = as_signs(text)
        except BadCell:
            if is_flag and share > 0.9 and len(text) >= 10:
                raise table.error(
                    f"lists nearly all pairs, with {sorted(text.unique())} as {title!r}. "
                    f"If that says which are links, write it as 0 and 1; {every_row}"
                ) from None
            continue
        absent = ~(signs > 0) & ~(signs < 0)
        if absent.any() and (signs > 0).any() and (has_all_pairs or (title in telling and is_flag)):
            looks = "lists nearly all pairs, with" if has_all_pairs else "has"
            raise table.error(
                f"{looks} 0 or nothing in {absent.sum():,} rows of its column {title!r}. If those "
                f"are no links, set `columns: {{weight: {title}}}`; {every_row}"
            )


def _share_of_pairs(table: Table, ends: tuple[str, str]) -> float:
    """How many of the possible pairs are there, of everyone or within each class or office."""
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
    return pairs.nnz / possible if pairs.nnz >= size else 0


def _refuse_other_layouts(table: Table, people: pd.Series) -> None:
    """Reading lists or a matrix as pairs would drop most of their links."""
    sources, targets = (table.text(end) for end in ENDS)
    advice = f"If each row is just one link, set `layout: pairs`. {_OTHER_LAYOUTS}".rstrip(". ")
    several = targets[targets.str.contains("[,;|]")]
    several = several[positions(several, people) == NOBODY] if len(several) else several
    firsts = several.str.replace("[,;|].*", "", regex=True).str.strip("[]'\" ")
    if len(several) and is_among(firsts, people).any():
        raise table.error(f"has several ids in one cell, such as {several.iloc[0]!r}. {advice}")
    if not (table.is_renamed("target") and (titles := table.other_titles())):
        return
    if len(table) > 2 and sources.isin(["0", "1"]).all() and targets.isin(["0", "1"]).all():
        raise table.error(f"has only 0 and 1 as source and target. {advice}")
    own = table.written("target")
    kin = [t for t in titles.values() if table.has_header() and in_numbered_order([own, t])]
    if not kin and sources.nunique() > _MOST * len(sources):
        kin = [
            t for t, text in table.other_columns().items() if _names_people(text, targets, people)
        ]
    if kin:
        raise table.error(f"seems to name more people in its column {kin[0]!r}. {advice}")


def _names_people(text: pd.Series, targets: pd.Series, people: pd.Series) -> bool:
    """Weights and codes can be people's ids too, but they vary less than the targets do."""
    filled = text[without_placeholders(text) != ""]
    varies = filled.nunique() > targets[filled.index].nunique() / 2
    return bool(varies and (positions(filled, people) != NOBODY).mean() > _MOST)

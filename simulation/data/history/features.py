"""People's features, from columns of categories, numbers and text."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from models import Floats, Ints
from models.groups import folded
from simulation import limits
from simulation.data import pairs
from simulation.data.history.history import by_first_appearance
from simulation.data.tables.cells import TEXT, from_arrow, is_number, without_placeholders
from simulation.data.tables.graphs import SNAPSHOT
from simulation.data.tables.header import no_column
from simulation.data.tables.ids import places_of, sorted_ids
from simulation.data.tables.table import Table
from simulation.errors import InputError

_BETWEEN_WORDS = r"[^\pL\pN\pM]+"


@dataclass(frozen=True)
class Holders:
    """Whom a table's rows describe, and from which period. A link's row describes both ends."""

    table: Table
    rows: Ints
    people: list[Ints]
    periods: Ints


def read_features(
    kinds: Mapping[str, str], people: Holders, links: Holders, arrivals: Ints
) -> tuple[csr_array, Floats, dict[str, str]]:
    """History's `feature_periods` and `numbers`, and how each column was read."""
    numbers: list[Floats] = [np.empty((len(arrivals), 0))]
    read_as, count = {}, 0
    held = [np.empty((3, 0), np.int64)]
    for column, kind in sorted(kinds.items()):
        if column in people.table.vectors:
            triples, flags, values = _vectors(people, column, len(arrivals))
            held.append(triples + np.array([[0], [count], [0]]))
            numbers.append(values)
            count += flags
            read_as[column] = f"{flags + values.shape[1]:,} numbers of people"
            continue
        holders = _holders_of(column, people, links)
        if (holders.table.text(column) == "").all():
            raise holders.table.error(f"has nothing in the column {column!r}")
        if kind == "auto":
            kind = _kind_of(holders.table, column)
        read_as[column] = f"{kind} of {'people' if holders is people else 'links'}"
        if kind != "number":
            triples, names = _had_since(holders, column, kind == "text")
            held.append(triples + np.array([[0], [count], [0]]))
            count += names
        elif holders is people:
            numbers.append(_numbers(holders, column, len(arrivals))[:, None])
        else:
            raise InputError(
                f"{column!r} holds numbers about links, and only a person's can be a feature. "
                f"If they are codes, write {{{column}: category}}",
                "feature_columns",
            )
    person, feature, period = np.hstack(held)
    # A feature appears only once its holder has, or later links could reorder the numbers.
    number = by_first_appearance(feature, np.maximum(period, arrivals[person]), count)[2]
    cells = person.astype(np.int32), number[feature].astype(np.int32)
    return csr_array((period, cells), (len(arrivals), count)), np.hstack(numbers), read_as


def _holders_of(column: str, people: Holders, links: Holders) -> Holders:
    having = [each for each in (people, links) if column in each.table]
    if len(having) == 1:
        return having[0]
    names = f"{people.table.name} and {links.table.name}"
    if having:
        raise InputError(
            f"{column!r} is in both {names}. Ignore one with "
            f"`{{file: ..., columns: {{{column}: null}}}}`",
            "feature_columns",
        )
    present = [*people.table.all_columns, *links.table.all_columns]
    raise InputError(
        f"neither of {names} {no_column(column, present).replace('has no', 'has a', 1)}",
        "feature_columns",
    )


def _kind_of(table: Table, column: str) -> str:
    text = without_placeholders(table.text(column))
    distinct = text[text != ""].drop_duplicates()
    numeric = is_number(distinct)
    if numeric.mean() > 0.5 and not numeric.all():
        row = (~numeric).idxmax()
        raise InputError(
            f"{column!r} holds numbers, but also {text[row][:60]!r} in row "
            f"{table.row_number(row)} of {table.name}. Empty that cell, or "
            f"write {{{column}: category}}",
            "feature_columns",
        )
    return "number" if len(distinct) and numeric.all() else "category"


def _numbers(holders: Holders, column: str, people: int) -> Floats:
    values = holders.table.numbers(column).iloc[holders.rows]
    cells = pd.DataFrame({"person": holders.people[0], "value": values})
    # In a list of graphs, a value from a later one must not fill a gap in an earlier one.
    cells = (cells if SNAPSHOT in holders.table else cells.dropna()).drop_duplicates()
    if (again := cells.duplicated("person")).any():
        person = holders.table.ids("id")[again.idxmax()]
        raise holders.table.error(
            f"gives {person!r} two values of {column!r}, but a number cannot change over time. "
            f"Keep one, or write {{{column}: category}}"
        )
    result = np.full(people, np.nan)
    result[cells["person"]] = cells["value"]
    return result


def _vectors(holders: Holders, column: str, people: int) -> tuple[Ints, int, Floats]:
    """Its 0/1 features as `_had_since` gives them, and the others as numbers."""
    values = holders.table.vectors[column][holders.rows]
    is_flag = ((values == 0) | (values == 1)).all(axis=0)
    row, flag = np.nonzero(values[:, is_flag])
    numbers = np.full((people, int((~is_flag).sum())), np.nan)
    numbers[holders.people[0]] = values[:, ~is_flag]
    triples = np.array([holders.people[0][row], flag, holders.periods[row]])
    return triples, int(is_flag.sum()), numbers


def _had_since(holders: Holders, column: str, as_words: bool) -> tuple[Ints, int]:
    """Rows of people, features and first periods; and the number of features, in their order."""
    codes, cells = pd.factorize(holders.table.text(column).iloc[holders.rows])
    person, cell, period = _earliest(
        np.concatenate(holders.people),
        np.tile(codes, len(holders.people)),
        np.tile(holders.periods, len(holders.people)),
    )
    if as_words:
        words = pc.split_pattern_regex(pc.utf8_lower(pa.array(cells)), _BETWEEN_WORDS)
        owner = np.array(pc.list_parent_indices(words))
        found = from_arrow(pc.list_flatten(words))
        found = found.where(found.str.len() > 1, "")
    else:
        owner, found = np.arange(len(cells)), pd.Series(cells.map(folded), dtype=TEXT)
    names = sorted_ids(found)
    named = (found != "").to_numpy()
    in_cell = csr_array(
        (np.ones(named.sum()), (owner[named], places_of(found[named], names))),
        (len(cells), len(names)),
    )
    if (count := int(np.diff(in_cell.indptr)[cell].sum())) > limits.ROWS:
        raise holders.table.error(
            f"would give people {count:,} words from {column!r}; the limit is {limits.ROWS:,}"
        )
    holder, feature = in_cell[cell].tocoo().coords
    return np.array(_earliest(person[holder], feature, period[holder])), len(names)


def _earliest(people: Ints, things: Ints, periods: Ints) -> tuple[Ints, Ints, Ints]:
    """Each person and thing once, with its first period."""
    first = pd.Series(periods).groupby(pairs.directed(people, things), sort=False).min()
    person, thing = pairs.ends(first.index.to_numpy(np.int64)).T
    return person, thing, first.to_numpy(np.int64)

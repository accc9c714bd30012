"""Making Plays from a table."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from metrics.ratings import mainstreaminess_thirds
from models import Floats, Groups, Ints
from simulation import limits
from simulation.data import pairs
from simulation.data.datasets import dataset_named
from simulation.data.plays.plays import MAINSTREAMINESS, Plays
from simulation.data.plays.settings import COLUMNS, PlayData
from simulation.data.rows import ids_met, refuse_if_unusable, without_faults
from simulation.data.tables.header import Columns
from simulation.data.tables.ids import NOBODY, one_spelling, positions, sorted_ids
from simulation.data.tables.layout import Layout
from simulation.data.tables.people import Grouping, people_columns
from simulation.data.tables.reader import read_table, table_of
from simulation.data.tables.table import Table
from simulation.errors import InputError

_WANTED = Columns(("user", "item"), ("rating",), by_position=COLUMNS, needless="[0-9]{9,10}")
"""MovieLens's files have no header, and end in a Unix time."""


def build_plays(data: PlayData) -> Plays:
    table, people = _tables(data)
    users, items = (one_spelling(table.ids(column)) for column in ("user", "item"))
    values = _values(table, data)
    faults = {"no user": users == "", "no item": items == "", "no rating": np.isnan(values)}
    roster = None
    if people is not None:
        roster = Grouping(people, data).roster(met=ids_met(table, ["user"], faults))
        faults["a user in no group"] = positions(users, roster.ids) == NOBODY
    rows, load_report = without_faults(len(table), faults)
    refuse_if_unusable(table, load_report)

    user_ids, item_ids = sorted_ids(users.iloc[rows]), sorted_ids(items.iloc[rows])
    if (most := max(len(user_ids), len(item_ids))) > limits.PEOPLE:
        raise table.error(f"has {most:,} users or items; the limit is {limits.PEOPLE:,}")
    cells = pairs.directed(positions(users, user_ids)[rows], positions(items, item_ids)[rows])
    repeats = data.repeats or (None if "rating" in table else "sum")
    cells, merged = _merged(table, rows, cells, values[rows], repeats)
    ends = pairs.ends(cells).astype(np.int32).T
    counts = csr_array((merged, tuple(ends)), (len(user_ids), len(item_ids)))
    if roster is None:
        groups = Groups(mainstreaminess_thirds(counts), MAINSTREAMINESS)
    else:
        groups = _of_users(roster.groups.among(positions(user_ids, roster.ids)), data)
    load_report |= {
        "table": table.name,
        "users": len(user_ids),
        "items": len(item_ids),
        "ratings": len(cells),
        "rows_merged": len(rows) - len(cells),
        "ids_that_look_alike": _look_alikes(user_ids) or _look_alikes(item_ids),
        "groups" if data.people else "user_groups": dict(
            zip(groups.labels, groups.sizes.tolist(), strict=True)
        ),
    }
    return Plays(user_ids.to_numpy(object), item_ids.to_numpy(object), counts, groups, load_report)


def _look_alikes(ids: pd.Series) -> list[str]:
    """Two that differ only in case or spacing, if any do. They stay apart, as ids are text."""
    plain = ids.str.lower().str.replace(" +", " ", regex=True)
    twins = plain[plain.duplicated()]
    return list(ids[plain == twins.iloc[0]][:2]) if len(twins) else []


def _of_users(groups: Groups, data: PlayData) -> Groups:
    """No user is listed, so no group is a minority."""
    if "all" in groups.labels:
        raise InputError("has a group called 'all', which stands for everyone. Rename it", "people")
    if data.people:
        return Groups(groups.codes, groups.labels).without_empty()
    places = pd.Index(MAINSTREAMINESS).get_indexer(groups.labels)
    return Groups(places[groups.codes], MAINSTREAMINESS)


def _tables(data: PlayData) -> tuple[Table, Table | None]:
    """The ratings, and any people."""
    people = read_table(data.people, "people", people_columns(data), data) if data.people else None
    if data.ratings:
        return read_table(data.ratings, "ratings", _WANTED, data), people
    dataset = dataset_named(data.dataset or "", "ratings")
    frames = dataset.read({path.name: path for path in data.own_files})
    if people is None and "people" in frames:
        people = table_of(frames["people"], "its groups", "folder", people_columns(data), Layout())
    name = f"{dataset.name}'s ratings"
    return table_of(frames["ratings"], name, "dataset", _WANTED, Layout()), people


def _values(table: Table, data: PlayData) -> Floats:
    if "rating" in table:
        return table.numbers("rating").to_numpy()
    if not table.is_ignored("rating"):
        raise table.lacks(
            "rating",
            "Name it with `columns: {rating: ...}`; or, if each row is one play, `{rating: null}`",
        )
    if data.repeats == "mean":
        raise InputError("cannot be 'mean' when each row is one play", "repeats")
    return np.ones(len(table))


def _merged(
    table: Table, rows: Ints, cells: Ints, values: Floats, repeats: str | None
) -> tuple[Ints, Floats]:
    """Each user and item once, in order."""
    order = np.argsort(cells, kind="stable")
    is_first = np.diff(cells[order], prepend=-1) != 0
    if is_first.all():
        return cells[order], values[order]
    if repeats is None:
        again = int(is_first.argmin())
        one, other = table.ids("user").index[rows[order[again - 1 : again + 1]]]
        raise InputError(
            f"required, because {table.name} has the user {table.ids('user')[one]!r} and the item "
            f"{table.ids('item')[one]!r} in both rows {one} and {other}. `sum` adds such rows up, "
            "and `mean` takes them for one",
            "repeats",
        )
    order = np.lexsort((values, cells)) if np.ptp(values) else order  # sums in a fixed order
    starts = np.flatnonzero(is_first)
    sums = np.add.reduceat(values[order], starts)
    divisor = np.diff(starts, append=len(cells)) if repeats == "mean" else 1
    return cells[order][starts], sums / divisor

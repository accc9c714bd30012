"""How many mutual friends the two people of each offer had when it was made."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from models import Bools, Floats, Ints
from models.in_common import mutual_friends
from simulation.data import pairs
from simulation.data.offers.settings import LogSettings
from simulation.data.rows import refuse_if_unusable, usable_rows
from simulation.data.tables.cells import BadCell, without_placeholders
from simulation.data.tables.direction import Direction
from simulation.data.tables.links import ENDS, non_links, read_edges
from simulation.data.tables.people import Roster, listed_ids
from simulation.data.tables.table import Table
from simulation.data.tables.times import is_numeric

_AS_OF_EACH_OFFER = "Mutual friends are those from before each offer's time"
_UNTIMED = (
    "Without a time in both offers and edges, these links are taken to be older than every offer, "
    "except {:,} that accepted offers made"
)


def mutual_friends_of(
    offers: Table, offered: Ints, accepted: Bools, roster: Roster, settings: LogSettings
) -> tuple[Ints, dict[str, Any]]:
    """With the load report of the edges. `offered` has a row of two people for each offer."""
    assert settings.edges
    table = read_edges(settings.edges, ("time",), settings, listed_ids(roster.table))
    direction, faults = Direction.of(table, settings.directed), non_links(table, ENDS)
    is_timed = "time" in table and "time" in offers
    since, before = (
        _times(table, offers) if is_timed else (np.zeros(len(table)), np.ones(len(offers)))
    )
    usable = usable_rows(table, [*ENDS], roster.ids, faults | {"no time": np.isnan(since)})
    refuse_if_unusable(table, usable.load_report, roster.ids)
    places, sources, targets = direction.links(usable.rows, *usable.people)
    links = pairs.packed(np.column_stack([sources, targets]), direction.is_directed)
    first_seen = pd.Series(since[usable.rows][places]).groupby(links).min()
    count = len(first_seen)
    # Or acceptance would seem to follow the friends that it brought.
    made = (
        pd.Series(before[accepted])
        .groupby(pairs.packed(offered[accepted], direction.is_directed))
        .min()
    )
    made = made[made.index.isin(first_seen.index)]
    if is_timed and first_seen.min() >= before.max():
        raise table.error("has no link from before any offer. Write times alike in both tables")
    first_seen[made.index] = np.maximum(first_seen[made.index], made)
    note = _AS_OF_EACH_OFFER if is_timed else _UNTIMED.format(len(made))
    load_report = usable.load_report | direction.load_report(sources, targets, count)
    load_report |= {"links": count, "rows_merged": len(links) - count}
    load_report["notes"] = [*load_report.get("notes", []), note]
    outgoing = _by_time(first_seen, len(roster.ids), direction.is_directed)
    incoming = csr_array(outgoing.T) if direction.is_directed else outgoing
    return mutual_friends(outgoing, incoming, offered[:, 0], offered[:, 1], before), load_report


def _times(edges: Table, offers: Table) -> tuple[Floats, Floats]:
    """On one scale: as they are if all are plain numbers, and else as dates."""
    cells = [without_placeholders(table.text("time")) for table in (edges, offers)]
    if all(is_numeric(each[each != ""]) for each in cells):
        times = [table.numbers("time") for table in (edges, offers)]
    else:
        start, second = pd.Timestamp(0), pd.Timedelta(seconds=1)
        times = [(table.dates("time").values - start) / second for table in (edges, offers)]
    with offers.reading("time"):
        if times[1].isna().any():
            raise BadCell(times[1].isna(), "but an offer needs one, to count its mutual friends")
    return times[0].to_numpy(float), times[1].to_numpy(float)


def _by_time(first_seen: pd.Series, people: int, is_directed: bool) -> csr_array:
    """The adjacency matrix, with each link's time as its value."""
    ends, times = pairs.ends(first_seen.index.to_numpy()), first_seen.to_numpy()
    if not is_directed:
        ends, times = np.concatenate([ends, ends[:, ::-1]]), np.tile(times, 2)
    return csr_array((times, tuple(ends.T)), (people, people))

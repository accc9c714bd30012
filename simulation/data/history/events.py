"""Linking everyone who shares an event."""

import numpy as np
import pandas as pd

from models import Ints
from simulation import limits
from simulation.data.tables.table import Table
from simulation.errors import InputError
from simulation.machine import free_memory

_BYTES_PER_LINK = 110
"""While a History is built."""


def shared_events(
    table: Table, seats: pd.DataFrame, link_when: str | None
) -> tuple[Ints, Ints, Ints, int]:
    """Both people and the period of each link; and how many seats were repeats.

    `seats` has the columns event, person, period and time, which is finer than the period.
    """
    names = seats["event"]
    seats = seats.assign(event=pd.factorize(names)[0])
    if link_when is None:
        _refuse_recurring(table, seats, names)
    meeting = ["event"] if link_when != "same_time" else ["event", "time"]
    in_order = seats.sort_values([*meeting, "period"])
    distinct = in_order.drop_duplicates([*meeting, "person", "period"])
    # Each seat pairs with everyone who has come to its meeting so far, so a return renews links.
    is_new = ~distinct.duplicated([*meeting, "person"])
    earlier = (is_new.groupby([distinct[key] for key in meeting]).cumsum() - is_new).to_numpy()
    count, size = int(earlier.sum()), int(earlier.max()) + 1
    if why := _why_too_many(count, size):
        largest = names[distinct.index[earlier.argmax()]]
        raise table.error(
            f"would make {count:,} links; {why}. Its largest event, {largest!r}, has {size:,} "
            "people. Leave out events too large for everyone at them to meet"
        )
    people, periods = distinct["person"].to_numpy(), distinct["period"].to_numpy()
    seat = np.repeat(np.arange(len(distinct)), earlier)
    newcomers_before = (is_new.cumsum() - is_new).to_numpy()
    other = np.repeat(newcomers_before - earlier.cumsum(), earlier) + np.arange(count)
    first, second = people[seat], people[is_new.to_numpy()][other]
    apart = first != second
    return first[apart], second[apart], periods[seat[apart]], len(seats) - len(distinct)


def _why_too_many(links: int, largest_event: int) -> str | None:
    if links > limits.ROWS:
        return f"the limit is {limits.ROWS:,}"
    if largest_event > limits.EVENT_SIZE:
        return f"the limit for one event is {limits.EVENT_SIZE:,} people"
    if (needed := links * _BYTES_PER_LINK) > (free := free_memory(swap=True)):
        return f"they need about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free"
    return None


def _refuse_recurring(table: Table, seats: pd.DataFrame, names: pd.Series) -> None:
    differs = seats["time"] != seats.groupby("event")["time"].transform("first")
    if differs.any():
        raise InputError(
            f"required, because {table.name} has the event {names[differs].iloc[0]!r} at several "
            "times. `same_time` links those who were there at the same time, as on a board; "
            "`any_time` links everyone who was ever there",
            "link_when",
        )

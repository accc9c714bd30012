"""Linking everyone who shares an event."""

import numpy as np
import pandas as pd

from models.arrays import Ints
from simulation import limits
from simulation.errors import InputError
from simulation.tables.table import Table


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
    distinct = seats.sort_values([*meeting, "period"]).drop_duplicates(
        [*meeting, "person", "period"]
    )
    # Each seat pairs with everyone who has come to its meeting so far, so a return renews links.
    is_new = ~distinct.duplicated([*meeting, "person"])
    earlier = (is_new.groupby([distinct[key] for key in meeting]).cumsum() - is_new).to_numpy()
    if (count := int(earlier.sum())) > limits.ROWS:
        largest = names[distinct.index[earlier.argmax()]]
        raise table.error(
            f"would make {count:,} links; the limit is {limits.ROWS:,}. "
            f"Its largest event, {largest!r}, has {earlier.max() + 1:,} people"
        )
    people, periods = distinct["person"].to_numpy(), distinct["period"].to_numpy()
    seat, newcomers_before = (
        np.repeat(np.arange(len(distinct)), earlier),
        (is_new.cumsum() - is_new).to_numpy(),
    )
    other = np.repeat(newcomers_before - earlier.cumsum(), earlier) + np.arange(count)
    first, second = people[seat], people[is_new.to_numpy()][other]
    apart = first != second
    return first[apart], second[apart], periods[seat[apart]], len(seats) - len(distinct)


def _refuse_recurring(table: Table, seats: pd.DataFrame, names: pd.Series) -> None:
    differs = seats["time"] != seats.groupby("event")["time"].transform("first")
    if differs.any():
        raise InputError(
            f"required, because {table.name} has the event {names[differs].iloc[0]!r} at several "
            "times. `same_time` links those who were there at the same time, as on a board; "
            "`any_time` links everyone who was ever there",
            "link_when",
        )

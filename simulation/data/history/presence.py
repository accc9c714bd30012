"""When people are there even without a link. People go by their place among the grouped."""

import numpy as np

from models import Floats, Ints
from simulation.data.history.clock import Clock, ticks_of
from simulation.data.history.history import NEVER
from simulation.data.tables.cells import without_placeholders
from simulation.data.tables.graphs import SNAPSHOT
from simulation.data.tables.ids import NOBODY, positions
from simulation.data.tables.people import Roster
from simulation.data.tables.table import Table


def joined_periods(people: Table, roster: Roster, clock: Clock, every: str | float | None) -> Ints:
    """History's `joined`. Without times, everyone listed is there."""
    joined = np.full(len(roster.ids), NEVER if every else 1, np.int64)
    if "joined" not in people and people.is_renamed("joined"):
        raise people.lacks("joined")
    if every and "joined" in people:
        ticks = _joined_ticks(people, clock, every)
        dated = (roster.of_rows != NOBODY) & ~np.isnan(ticks)
        periods = np.maximum(clock.periods_of(ticks[dated]), 1)
        np.minimum.at(joined, roster.of_rows[dated], periods)
        joined[joined > clock.periods] = NEVER
    return joined


def _joined_ticks(people: Table, clock: Clock, every: str | float) -> Floats:
    """Years are usual here, however the links' times are written."""
    cells = without_placeholders(people.text("joined"))
    in_years = (cells != "").any() and cells.str.fullmatch(r"((18|19|20)[0-9]{2}(\.0)?)?").all()
    if in_years and clock.unit:
        people = people.without_time_format()
    elif in_years and not 1000 <= clock.origin < 3000:
        raise people.error(
            "has years as joined, but the links' times are other numbers. Use one unit for both, "
            "or ignore it with `columns: {joined: null}`"
        )
    return ticks_of(people, "joined", every, exact=False).to_numpy(float)


def listings_of(nodes: Table | None, roster: Roster) -> Ints:
    """History's `listings`, from the nodes of a list of graphs."""
    if nodes is None:
        return np.empty((0, 2), np.int64)
    people = positions(nodes.ids("id"), roster.ids)
    return np.column_stack([people, snapshot_numbers(nodes)])[people != NOBODY]


def snapshot_numbers(nodes: Table) -> Ints:
    return nodes.numbers(SNAPSHOT).to_numpy(np.int64)

"""Making a History from a real network's tables."""

import numpy as np
import pandas as pd

from models import Bools, Floats, Ints
from simulation import limits
from simulation.data import pairs
from simulation.data.history.clock import Clock, as_ticks, ticks_of, ticks_within, times_of
from simulation.data.history.events import shared_events
from simulation.data.history.features import Holders, read_features
from simulation.data.history.history import History, by_first_appearance
from simulation.data.history.presence import joined_periods, listings_of, snapshot_numbers
from simulation.data.history.settings import RealData
from simulation.data.history.tables import read_tables
from simulation.data.rows import ids_met, refuse_if_unusable, usable_rows
from simulation.data.tables.cells import without_placeholders
from simulation.data.tables.direction import Direction
from simulation.data.tables.gexf import UNTIL
from simulation.data.tables.graphs import SNAPSHOT
from simulation.data.tables.ids import NOBODY, one_spelling
from simulation.data.tables.links import ENDS, non_links
from simulation.data.tables.people import Grouping, group_sizes_report
from simulation.data.tables.table import Table
from simulation.errors import InputError


def build_history(data: RealData) -> History:
    tables = read_tables(data)
    has_events = "memberships" in tables
    table, people = tables["memberships" if has_events else "edges"], tables["people"]
    if has_events and data.directed:
        raise InputError(
            f"cannot be true: {table.name} says who met, and not who follows", "directed"
        )
    grouping = Grouping(people, data)
    direction = Direction.of(table, False if has_events else data.directed)
    is_series = bool(data.edges and data.edges.is_series)
    every = 1 if is_series else _every(data, table)
    times, ticks = None, np.zeros(len(table))
    if every is not None:
        times = times_of(table, "time", every)
        ticks = as_ticks(times, every).to_numpy(float)

    faults = {"no time": np.isnan(ticks), **_out_of_time(data, times)}
    faults |= {"no event": (table.ids("event") == "").to_numpy()} if has_events else {}
    faults |= non_links(table, ("event", "id") if has_events else ENDS)
    of_people = ["id"] if has_events else [*ENDS]
    roster = grouping.roster(met=ids_met(table, of_people, faults))
    usable = usable_rows(table, of_people, roster.ids, faults)
    refuse_if_unusable(table, usable.load_report, roster.ids)
    span = np.array([1, len(data.edges.parts)]) if data.edges and is_series else ticks[usable.rows]
    clock = Clock.over(span, every or 1)
    row_periods = clock.periods_of(ticks[usable.rows])
    if has_events:
        seats = _seats(table, usable.rows, usable.people[0], row_periods, times)
        first, second, periods, repeats = shared_events(table, seats, data.link_when)
    else:
        places, first, second = direction.links(usable.rows, *usable.people)
        periods = row_periods[places]

    joined = joined_periods(people, roster, clock, every)
    listings = listings_of(tables.get("nodes"), roster)
    order, arrivals, number = by_first_appearance(
        np.concatenate([first, second, np.arange(len(joined)), listings[:, 0]]),
        np.concatenate([periods, periods, joined, listings[:, 1]]),
        len(joined),
    )
    if not len(periods):
        raise table.error("links nobody: no two people with a group share an event")
    seen = pairs.packed(np.column_stack([number[first], number[second]]), direction.is_directed)
    links, link_periods = _distinct(seen, periods, len(order))
    spells = np.empty((0, 3), np.int64)
    if UNTIL in table and every is not None:
        spells = _spells(table, usable.rows[places], seen, periods, clock, every)
    distinct_links = int((np.diff(links) != 0).sum()) + 1

    def holders(source: Table, rows: Ints, who: list[Ints], since: Ints) -> Holders:
        appears = number[who[0]] < len(order)
        return Holders(
            source, rows[appears], [number[each[appears]] for each in who], since[appears]
        )

    listed = np.flatnonzero(roster.of_rows != NOBODY)
    since = (
        snapshot_numbers(people)[listed] if SNAPSHOT in people else np.ones(len(listed), np.int64)
    )
    uses_x = data.feature_columns is None and "x" in people.vectors  # PyG's name for features
    feature_periods, numbers, features = read_features(
        {"x": "auto"} if uses_x else data.feature_columns or {},
        holders(people, listed, [roster.of_rows[listed]], since),
        holders(table, usable.rows, usable.people, row_periods),
        arrivals,
    )
    groups, of_groups = roster.groups.among(order), grouping.load_report()
    groups = groups.without_empty(keeping=2 * ("majority" in of_groups))
    load_report = {
        "table": table.name,
        "rows_merged": repeats if has_events else len(first) - distinct_links,
        "people": len(order),
        "links": distinct_links,
        "people_without_links": len(joined) - len(order),
        "is_timed": every is not None,
        "features": features,
        **(
            {"events_like_empty_cells": _like_empty(table.ids("event"))}
            if has_events
            else direction.load_report(first, second, distinct_links)
        ),
        **group_sizes_report(groups),
        **roster.load_report,
        **of_groups,
        **usable.load_report,
    }
    read = [*(data.feature_columns or ()), *(data.groups or ())]
    return History(
        clock,
        roster.ids.to_numpy(object)[order],
        groups,
        direction.is_directed,
        arrivals,
        joined[order],
        np.column_stack([number[listings[:, 0]], listings[:, 1]]),
        links,
        link_periods,
        spells,
        _spans(times, usable.rows, row_periods, clock.periods),
        feature_periods,
        numbers,
        any(column in table for column in features),
        {title: values[order] for title, values in roster.attributes(read).items()},
        load_report,
    )


def _every(data: RealData, table: Table) -> str | float | None:
    if "time" in table and data.every is None:
        raise InputError(
            f"required, because {table.name} has times: such as day, month, year or a number. "
            "To ignore the times, set `columns: {time: null}`",
            "every",
        )
    if "time" not in table and (data.every is not None or table.is_renamed("time")):
        raise table.lacks("time", "Snapshots need one; name it with `columns: {time: ...}`")
    return data.every


def _out_of_time(data: RealData, times: pd.Series | None) -> dict[str, Bools]:
    faults = {}
    for key, side in {"since": "before", "until": "after"}.items():
        if (moment := getattr(data, key)) is None:
            continue
        if times is None:
            raise InputError("needs links with times, and `every`", key)
        are_dates = isinstance(data.every, str)
        if not ticks_within(str(moment), "day" if are_dates else None):
            raise InputError(f"{moment} is not a time such as the links have", key)
        span = pd.Period(str(moment)) if are_dates else None
        start, end = (span.start_time, span.end_time) if span else (float(moment),) * 2
        faults[f"a time {side} {moment}"] = (
            times < start if key == "since" else times > end
        ).to_numpy()
    return faults


def _spans(times: pd.Series | None, rows: Ints, periods: Ints, count: int) -> Floats:
    """History's `spans`."""
    if times is None:
        return np.zeros(count + 1)
    own = times.iloc[rows].groupby(periods)
    spans = own.max() - own.min()
    spans = spans.dt.total_seconds() if spans.dtype.kind == "m" else spans
    return spans.reindex(range(count + 1), fill_value=0).to_numpy(float)


def _seats(
    table: Table, rows: Ints, people: Ints, periods: Ints, times: pd.Series | None
) -> pd.DataFrame:
    seats = pd.DataFrame(
        {"event": one_spelling(table.ids("event")).iloc[rows], "person": people, "period": periods}
    )
    return seats.assign(time=0 if times is None else times.iloc[rows])


def _spells(
    table: Table,
    rows: Ints,
    links: Ints,
    periods: Ints,
    clock: Clock,
    every: str | float,
) -> Ints:
    """History's `spells`, for links that say how long they last."""
    until = ticks_of(table, UNTIL, every, exact=False).to_numpy(float)[rows]
    ends = np.where(np.isnan(until), clock.periods, clock.periods_of(np.nan_to_num(until)))
    return np.column_stack([links, periods, ends])[ends > periods]


def _like_empty(events: pd.Series) -> list[str]:
    """Ids are text, so R's NA would be one large event."""
    return sorted(events[events != without_placeholders(events)].unique())


def _distinct(links: Ints, periods: Ints, people: int) -> tuple[Ints, Ints]:
    """Each link once for each of its periods, in order. One sort of packed numbers is quickest."""
    packed = pairs.ends(links) @ np.array([people, 1])
    packed = pairs.union(packed * (limits.PERIODS + 1) + periods)
    packed, periods = np.divmod(packed, limits.PERIODS + 1)
    return pairs.directed(*np.divmod(packed, people)), periods.astype(np.int32)

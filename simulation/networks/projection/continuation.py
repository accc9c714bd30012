"""A history that is cut at some period, and goes on from there."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from models import Draws, Ints
from simulation.data.history.clock import Clock
from simulation.data.history.history import History
from simulation.errors import InputError
from simulation.networks.projection.casting import cast
from simulation.networks.projection.past import Past
from simulation.networks.projection.script import Script

_FEWEST_RECENT = 3
_WHOLE = 0.75
"""Of the time that a period's rows usually span."""
_IN_A_CYCLE = {"hour": 24, "day": 7, "month": 12, "quarter": 4}
"""A whole day, week or year is re-enacted, so that no one season stands for all."""


def recent_periods(history: History, last: int) -> range:
    """Those that a projection re-enacts. The first is never one: everyone is new in it."""
    first, label = int(history.arrivals[0]), history.clock.label
    if not history.load_report["is_timed"]:
        raise InputError("needs a past to go by, and these links have no times")
    if last < earliest_cut_off(history):
        raise InputError(
            f"needs at least {_FEWEST_RECENT + 1} periods of history, and there "
            f"{'is 1' if last == first else f'are {last - first + 1}'} up to {label(last)}. "
            "Use a later `last`, or a shorter `every`"
        )
    count = look_back(history.clock)
    # An export seldom ends with a period, and part of one would pass for a slump.
    usual = np.median(history.spans[max(last - count, first + 1) : last])
    end = last - int(history.spans[last] < _WHOLE * usual)
    return range(max(end - count, first) + 1, end + 1)


def earliest_cut_off(history: History) -> int:
    return int(history.arrivals[0]) + _FEWEST_RECENT


def look_back(clock: Clock) -> int:
    return max(_FEWEST_RECENT, round(_IN_A_CYCLE.get(clock.unit or "", 0) / clock.length))


def recent_growth(history: History, last: int) -> tuple[int, int]:
    """The most people, and the most links, that a projected period can bring."""
    recent, past = recent_periods(history, last), Past.of(history, last)
    people, links = (
        int(np.bincount(each, minlength=last + 1)[recent].max())
        for each in (past.arrivals, past.since)
    )
    if not (people or links):
        label = history.clock.label
        raise InputError(
            f"has nothing to go by: nobody joined or linked anew from {label(recent.start)} to "
            f"{label(recent[-1])}. Use an earlier `last`, or a longer `every`"
        )
    return people, links


def continued(history: History, last: int, periods: int, draws: Draws) -> History:
    """What was known at `last`, and then so many periods that each re-enact a recent one."""
    recent = recent_periods(history, last)
    pasts = (Past.of(history, period) for period in range(recent.start - 1, recent.stop))
    scripts = [Script.of(*each) for each in pairwise(pasts)]
    # Each replicate leans to some periods, since a few say only so much about the next.
    weights = draws.of("weights").generator().dirichlet(np.ones(len(scripts)))
    past = Past.of(history, last)
    originals, as_of = [np.arange(len(past))], [np.full(len(past), last)]
    for ahead in range(periods):
        rng = draws.of(ahead).generator()
        script = scripts[rng.choice(len(scripts), p=weights)]
        players = np.append(cast(script, past, rng), len(past) + np.arange(len(script.newcomers)))
        past = past.and_then(past.codes[script.newcomers], players[script.links])
        originals.append(script.newcomers)
        as_of.append(np.full(len(script.newcomers), script.period))
    return _as_history(history, past, np.concatenate(originals), np.concatenate(as_of))


def _as_history(real: History, past: Past, originals: Ints, as_of: Ints) -> History:
    """Each person has the features and columns that one of `originals` had `as_of` some period."""
    features = real.feature_periods[originals].tocoo()
    is_known = features.data <= as_of[features.row]
    cells = features.row[is_known], features.col[is_known]
    since = np.maximum(features.data[is_known], past.arrivals[cells[0]])
    return replace(
        real,
        clock=replace(real.clock, periods=past.period),
        ids=_with_new_ids(real.ids[: originals.max() + 1], len(past)),
        groups=real.groups.among(originals),
        arrivals=past.arrivals,
        joined=past.arrivals,
        listings=real.listings[:0],
        seen_links=past.links,
        seen_periods=past.since,
        spells=real.spells[:0],
        feature_periods=csr_array((since, cells), features.shape),
        numbers=real.numbers[originals],
        attributes={title: values[originals] for title, values in real.attributes.items()},
        _sizes={},
    )


def _with_new_ids(ids: np.ndarray, people: int) -> np.ndarray:
    prefix = "projected-"
    while any(each.startswith(prefix) for each in ids):
        prefix += "-"
    return np.append(ids, np.array([f"{prefix}{n + 1}" for n in range(people - len(ids))], object))

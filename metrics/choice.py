"""The cheapest way to meet a goal."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from metrics.catalog import BUILT_IN
from metrics.effects import intervals
from metrics.measure import Measure
from metrics.overall import value_intervals, whole_runs

COLUMNS = [
    *("value", "value_low", "value_high", "cost_value", "meeting"),
    *("runner_up", "lead", "lead_low", "lead_high", "separated"),
]

_ROUNDING = 1e-9
_COST = "the cost"  # no measure has a space in its name


def ranked(
    table: pd.DataFrame,
    settings: list[str],
    measure: Measure,
    bounds: tuple[float, float],
    cost: Measure,
) -> pd.DataFrame:
    """Each setting of one recommender at one k: the cheapest first, and of equals the mildest.

    A setting is a value of the columns `settings`. It `meets` the goal if its whole interval
    lies within the bounds, and `may_meet` it if any of it does. `utilities` has each replicate's
    cost, with the sign that makes more better.
    """
    table = table.sort_values("step", kind="stable")
    table = table.assign(**{_COST: _where_comparable(table, settings, cost)})
    runs, totals = whole_runs(
        table, settings, {measure.name: measure, _COST: cost, "kept": BUILT_IN["kept"]}
    )
    setting = runs.groupby(settings, sort=False, dropna=False).ngroup()
    costs = totals[_COST].set_axis([setting, runs["replicate"]]).unstack()
    rows = value_intervals(runs, totals[[measure.name]]).drop(columns="measure")
    least, most = bounds[0] - _ROUNDING, bounds[1] + _ROUNDING
    utilities = costs * (1 if cost.better == "higher" else -1)
    rows = rows.assign(
        meets=(rows["value_low"] >= least) & (rows["value_high"] <= most),
        may_meet=(rows["value_high"] >= least) & (rows["value_low"] <= most),
        shortfall=np.maximum(least - rows["value"], rows["value"] - most),
        cost_value=costs.mean(axis="columns", skipna=False),
        utilities=list(utilities.to_numpy()),
    )
    dearness = -utilities.mean(axis="columns", skipna=False).round(9)
    replaced = -totals["kept"].groupby(setting).mean().round(9)
    return rows.take(np.lexsort([replaced, dearness])).reset_index(drop=True)


def eligible(ranking: pd.DataFrame) -> pd.DataFrame:
    """The settings that meet the goal, and have a cost to be ranked by."""
    return ranking[ranking["meets"] & ranking["cost_value"].notna()]


def chosen(
    ranking: pd.DataFrame, name_of: Callable[[pd.Series], str], settings: list[str]
) -> dict[str, Any]:
    """The first of a ranking that meets the goal, and its paired lead in cost over the second."""
    meeting = eligible(ranking)
    row: dict[str, Any] = {"meeting": len(meeting)}
    if len(meeting):
        row |= meeting.iloc[0][[*settings, *COLUMNS[:4]]].to_dict()
    if len(meeting) > 1:
        first, second = meeting["utilities"].iloc[:2]
        leads = pd.DataFrame({"lead": first - second, "all": 0})
        lead, low, high = intervals(leads[["all"]], leads[["lead"]]).loc[0, ["mean", "low", "high"]]
        row |= {"lead": lead, "lead_low": low, "lead_high": high, "separated": low > _ROUNDING}
        row["runner_up"] = name_of(meeting[settings].astype(object).iloc[1])
    return row


def _where_comparable(table: pd.DataFrame, settings: list[str], cost: Measure) -> pd.Series:
    """The cost at the steps that all settings have, or a longer run would seem the cheaper."""
    rows = table[table.groupby(settings, dropna=False)[cost.name].transform("count") > 0]
    rows = rows if cost.over_steps == "sum" else rows[rows[cost.name].notna()]
    setting = rows.groupby(settings, dropna=False).ngroup()
    is_shared = setting.groupby(rows["step"]).transform("nunique") == setting.nunique()
    return rows[cost.name].where(is_shared)

"""How measures moved between two arms or two steps, and whether that was for the better."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from metrics.effects import Baseline, discoveries, p_values
from metrics.measure import Measure
from metrics.overall import fair_values, whole_run_effects
from metrics.scale import negligible, room_of
from simulation.loop.schema import COSTS

IMPROVED, HARMED, MOVED = "Improved", "Harmed", "Moved"
ESTABLISHED = (IMPROVED, HARMED, MOVED)
UNSETTLED, STEADY = "Unsettled", "Steady"

_ROUNDING = 1e-12
_OF_WHOLE_NUMBERS = 6**-0.5
"""The standard deviation that rounding two numbers gives their difference."""
_SLIGHT = 4
"""Times what is negligible."""


def moves(
    table: pd.DataFrame,
    baseline: Baseline,
    by: list[str],
    measures: Mapping[str, Measure],
    swept: Sequence[str] = (),
) -> pd.DataFrame:
    """The rows of `overall` that have an effect, each with its `standing`.

    A move is tested on the measure's gap from its fair value, which may itself differ between the
    two sides. It is established if it is more than negligible, and stands among all the moves
    tested here. It is steady if its whole interval is negligible, and else unsettled.
    """
    gaps = {f"{name} gap": measure for name, measure in measures.items()}
    table = table.sort_values("step", kind="stable")
    table = table.assign(**{f"{n} gap": _gap(table, n, m) for n, m in measures.items()})
    both = whole_run_effects(table, baseline, by, {**measures, **gaps}, swept)
    rows, gap = (
        both[both["measure"].isin(each)].reset_index(drop=True) for each in (measures, gaps)
    )
    rows, gap = (each[gap["pairs"] > 0].reset_index(drop=True) for each in (rows, gap))
    names = {"baseline_value": "before", "paired_value": "after", "steps_paired": "steps_used"}
    rows = rows.rename(columns=names).assign(
        gap_before=gap["baseline_value"],
        gap_after=gap["paired_value"],
        gap_low=gap["low"],
        gap_high=gap["high"],
    )
    least = pd.Series(
        [
            _ROUNDING if name in COSTS else negligible(name, level)
            for name, level in zip(rows["measure"], rows["before"], strict=True)
        ],
        dtype=float,
    )
    reach = gap[["low", "effect", "high"]].abs().max(axis="columns")
    # A few small counts can differ by just the same by chance, which would pass for certainty.
    spread = np.array([_OF_WHOLE_NUMBERS * measures[name].is_count for name in rows["measure"]])
    stands = discoveries(np.where(reach > _ROUNDING, p_values(gap, spread), np.nan))
    rows = rows.join(_directions(rows, measures, least))
    rows["is_large"] = gap["effect"].abs() >= least
    rows["is_slight"] = gap["effect"].abs() < _SLIGHT * least
    cases = [stands & rows["is_large"], reach < least]
    return rows.assign(standing=np.select(cases, [rows["if_so"], STEADY], UNSETTLED))


def established(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["standing"].isin(ESTABLISHED)]


def for_all_users(rows: pd.DataFrame) -> pd.DataFrame:
    """On ratings, some rows are of a part of the users."""
    return rows[rows["user_group"] == "all"] if "user_group" in rows else rows


def _gap(table: pd.DataFrame, name: str, measure: Measure) -> pd.Series:
    return table[name] - (0 if measure.fair is None else fair_values(table, measure))


def _directions(
    rows: pd.DataFrame, measures: Mapping[str, Measure], least: pd.Series
) -> pd.DataFrame:
    """What each move would be if it were established, by how much, and how it lies to fair."""
    own = [measures[name] for name in rows["measure"]]
    sign = np.array([{"higher": 1, "lower": -1, None: 0}[each.better] for each in own], int)
    has_fair = np.array([each.fair is not None for each in own], bool) & (sign == 0)
    before, after = rows["gap_before"], rows["gap_after"]
    gain = np.where(has_fair, before.abs() - after.abs(), sign * (after - before))
    ends = (before + rows["gap_low"]).fillna(after), (before + rows["gap_high"]).fillna(after)
    # To overshoot is to start well on one side of fair, and to end surely and well on the other.
    overshot = has_fair & (before * ends[0] < 0) & (before * ends[1] < 0)
    overshot &= np.minimum(before.abs(), after.abs()) > np.maximum(
        0.1 * (after - before).abs(), least
    )
    is_even = overshot & ((ends[0].abs() - before.abs()) * (ends[1].abs() - before.abs()) <= 0)
    further = np.where(after > 0, "further above", "further below")
    further = np.where(before * after > 0, further, np.where(after > 0, "above", "below"))
    relation = np.select(
        [~has_fair, overshot, gain > 0], ["", "overshooting", "nearer to"], further
    )
    by_size = has_fair & ~overshot & _is_by_group_size(rows, own, gain, least)
    no_change = np.where(gain > 0, "relatively no nearer to", "relatively no further from")
    relation = np.where(by_size, no_change, relation)
    if_so = np.select(
        [by_size | is_even | (np.abs(gain) < least), gain > 0], [MOVED, IMPROVED], HARMED
    )
    return pd.DataFrame({"gain": gain, "if_so": if_so, "relation": relation}, rows.index)


def _is_by_group_size(
    rows: pd.DataFrame, measures: list[Measure], gain: np.ndarray, least: pd.Series
) -> np.ndarray:
    """Where a gap moved in points, but not in proportion to the room that it had."""
    gaps = rows[["gap_before", "gap_after"]].to_numpy(float)
    fair = rows[["before", "after"]].to_numpy(float) - gaps
    rooms = np.reshape([room_of(m.fair, f) for m, f in zip(measures, fair, strict=True)], (-1, 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        relative_gain = -np.diff(np.abs(gaps) / rooms).ravel() * rooms.min(axis=1)
    sizes_differ = np.ptp(rooms, axis=1) >= least
    return sizes_differ & (np.abs(gain) >= least) & (relative_gain * np.sign(gain) < least / 2)

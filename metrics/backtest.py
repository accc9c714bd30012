"""How far projections were from what happened, beside two forecasts that need no model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

KEYS = ["recommender", "k", "measure"]


def beside_what_happened(
    projected: pd.DataFrame, observed: pd.DataFrame, measures: Sequence[str], look_back: int
) -> pd.DataFrame:
    """A row per recommender, k, measure, `cut_off` and number of periods `ahead`.

    Both tables have a row per replicate and `period`, and the first also per `cut_off`.
    `low` to `high` is the 95% interval for one more replicate. `holding` is the value at the
    cut-off, and `line` goes on from there as the `look_back` periods before it did on average.
    """

    def by_measure(table: pd.DataFrame, *keys: str) -> pd.api.typing.SeriesGroupBy:
        long = table.melt([*KEYS[:2], *keys], list(measures), "measure").astype({"value": float})
        return long.groupby([*KEYS, *keys], sort=False)["value"]

    actual, runs = by_measure(observed, "period").mean(), by_measure(projected, "cut_off", "period")
    count = runs.count().where(runs.count() == runs.size())
    margin = stdtrit(count - 1, 0.975) * runs.std() * np.sqrt(1 + 1 / count)
    mean = runs.mean().where(count.notna())
    rows = pd.DataFrame({"projected": mean, "low": mean - margin, "high": mean + margin})
    rows = rows.reset_index().query("period > cut_off")

    def at(periods: pd.Series) -> np.ndarray:
        return actual.reindex(pd.MultiIndex.from_frame(rows[KEYS].assign(at=periods))).to_numpy()

    ahead, holding = rows["period"] - rows["cut_off"], at(rows["cut_off"])
    back = np.maximum(rows["cut_off"] - look_back, observed["period"].min())
    slope = (holding - at(back)) / (rows["cut_off"] - back)
    rows = rows.assign(ahead=ahead, actual=at(rows["period"]), holding=holding)
    rows = rows.assign(line=holding + slope * ahead)
    return rows.dropna(subset=["projected", "actual", "line"], ignore_index=True)


def errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Of `beside_what_happened`: means over the cut-offs, for each number of periods ahead."""
    miss = rows[["projected", "holding", "line"]].sub(rows["actual"], axis="index")
    rounding = 1e-12 * rows["actual"].abs()
    is_covered = rows["actual"].between(rows["low"] - rounding, rows["high"] + rounding)
    each = {
        "actual": rows["actual"],
        "error": miss["projected"].abs(),
        "error_holding": miss["holding"].abs(),
        "error_line": miss["line"].abs(),
        "bias": miss["projected"],
        "beat_holding": miss["projected"].abs() < miss["holding"].abs(),
        "covered": is_covered.astype(float).where(rows["low"].notna()),
    }
    groups = pd.DataFrame(each).groupby([rows[key] for key in [*KEYS, "ahead"]], sort=False)
    return groups.mean().assign(cut_offs=groups.size()).reset_index()

"""What an arm changes, compared with the baseline arm."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def paired_effects(
    table: pd.DataFrame,
    baseline: str,
    by: list[str],
    measures: list[str],
    swept: Sequence[str] = (),
) -> pd.DataFrame:
    """The mean difference from the baseline over replicates, with Student's 95% interval.

    Rows of `table` pair on `replicate` and the `by` and `swept` columns. An arm whose swept column
    is empty pairs with each of its values. The result has a row per other arm, value of those
    columns, and measure that is defined on both sides; `pairs` counts the replicates behind it,
    and with one the interval is empty.
    """
    is_baseline, keys = table["arm"] == baseline, ["arm", *by, *swept]
    arms = [arm for _, arm in table[~is_baseline].groupby("arm", sort=False)] or [table[:0]]
    differences = pd.concat(
        _differences(arm, table[is_baseline], by, measures, swept) for arm in arms
    ).reindex(columns=[*keys, *measures])
    groups = differences.groupby(keys, sort=False, dropna=False)
    effect, pairs, spread = groups.mean(), groups.count().to_numpy(), groups.std().to_numpy()
    rows, columns = np.nonzero(pairs)
    centre, count = effect.to_numpy()[rows, columns], pairs[rows, columns]
    quantiles = stdtrit(np.arange(count.max(initial=1)), 0.975)
    margin = quantiles[count - 1] * spread[rows, columns] / np.sqrt(count)
    table = effect.index.to_frame(index=False).take(rows).reset_index(drop=True)
    table["measure"] = pd.Index(measures).take(columns)
    return table.assign(effect=centre, low=centre - margin, high=centre + margin, pairs=count)


def _differences(
    treated: pd.DataFrame,
    control: pd.DataFrame,
    by: list[str],
    measures: list[str],
    swept: Sequence[str],
) -> pd.DataFrame:
    shared = [*by, "replicate"]
    own, theirs = (
        side[[*shared, *(key for key in swept if side[key].notna().any())]]
        for side in (treated, control)
    )
    pairs = own.assign(own=np.arange(len(own))).merge(theirs.assign(theirs=np.arange(len(theirs))))
    pairs["arm"] = treated["arm"].array.take(pairs["own"])
    values = treated[measures].to_numpy(float)[pairs.pop("own")]
    values -= control[measures].to_numpy(float)[pairs.pop("theirs")]
    return pairs.join(pd.DataFrame(values, columns=measures))

"""Visibility disparity follows the groups' sizes, whatever the recommender does."""

from collections.abc import Iterator

import pandas as pd

from metrics.scale import negligible
from simulation.views.quantities import range_of
from simulation.views.verdict.evidence import Evidence


def by_group_size(evidence: Evidence, before: pd.DataFrame, after: pd.DataFrame) -> Iterator[str]:
    """Of two sets of runs at one step each, if the minority's share of people differs."""
    first, last = evidence.means(before), evidence.means(after)
    if "mr" not in first or not (last["mr"] - first["mr"]).abs().max() >= negligible("mr", 0):
        return
    if first["vd"].isna().all() or last["vd"].isna().all():
        return

    def told(name: str) -> str:
        ends = [range_of(means[name], name) for means in (first, last)]
        is_plain = not any(" to " in each for each in ends)
        return "from {} to {}".format(
            *(e if is_plain else e.replace(" to ", "\N{EN DASH}") for e in ends)
        )

    words, change = evidence.words, last - first
    is_size = change["vd_excess"].abs().max() < change["vd_random"].abs().min() / 2
    yield (
        f"{words.phrase('mr')} went {told('mr')}. {words.phrase('vd').capitalize()} went "
        f"{told('vd')}, and that of random lists {told('vd_random')}"
        + (": so that is mostly group size" if is_size else ", by group size alone")
    )

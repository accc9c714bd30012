"""The group whose share an audit follows from part to part."""

import pandas as pd

from simulation.study.results import Results
from simulation.views.groups.standings import standings
from simulation.views.labels import quoted
from simulation.views.verdict.words import Words

_AS_THE_MINORITY = {"share": "mr", "visibility": "mv", "visibility_error": "mv_error"}


def in_focus(results: Results) -> tuple[pd.DataFrame, Words]:
    """The metrics and their words. Without a minority, the group that is worst off stands in."""
    metrics, words = results.metrics, Words(results, int(results.metrics["k"].max()))
    if results.schema.main == "vd":
        return metrics, words
    rows, groups = standings(results, words.k), results.groups
    assert rows is not None and groups is not None
    means = rows.groupby("group", sort=False)[["is_small", "ratio"]].mean()
    label = means.assign(is_small=means["is_small"] > 0.5).sort_values(list(means)).index[0]
    keys, words.minority = [*results.settings()["by"], "k"], quoted(label)
    own = groups[groups["group"] == label][[*keys, *_AS_THE_MINORITY]]
    metrics = metrics.dropna(axis="columns", how="all")
    return metrics.merge(own.rename(columns=_AS_THE_MINORITY), "left", keys), words

"""The group whose share an audit follows from part to part."""

from typing import NamedTuple

import pandas as pd

from simulation.study.results import Results
from simulation.views.groups.standings import standings
from simulation.views.labels import quoted
from simulation.views.parts import part_names, timeline_of
from simulation.views.verdict.words import Words

_AS_THE_MINORITY = {"share": "mr", "visibility": "mv", "visibility_error": "mv_error"}


class Focus(NamedTuple):
    metrics: pd.DataFrame
    """Of the parts in which the group has anyone, with its shares as `mr` and `mv`."""
    by: list[str]
    """The columns that name a part, and its group if that differs between them."""
    words: Words
    can_be_judged: bool = True


def in_focus(results: Results) -> Focus:
    """The minority; or without one, the lowest group of each part, or of each series over time."""
    metrics, by = results.metrics, list(results.settings()["by"])
    words = Words(results, int(metrics["k"].max()))
    if results.schema.main == "vd":
        has_anyone = metrics["mr"] > 0
        return Focus(metrics[has_anyone] if has_anyone.any() else metrics, by, words)
    rows, groups = standings(results, words.k), results.groups
    assert rows is not None and groups is not None
    apart = [column for column in by if column not in timeline_of(results, metrics).columns]
    rows = rows.assign(series=part_names(rows, apart))
    means = rows.groupby(["series", "group"], sort=False)[["is_small", "ratio"]].mean()
    if len(judged := means[means["is_small"] <= 0.5]):
        means = judged
    chosen = means["ratio"].sort_values(kind="stable").reset_index().drop_duplicates("series")
    own = groups[groups["people"] > 0].assign(series=part_names(groups, apart))
    own = own.merge(chosen[["series", "group"]])[[*by, "k", "group", *_AS_THE_MINORITY]]
    metrics = metrics.dropna(axis="columns", how="all").merge(own.rename(columns=_AS_THE_MINORITY))
    is_one = chosen["group"].nunique() == 1
    words.minority = quoted(chosen["group"].iloc[0]) if is_one else "the lowest group"
    return Focus(metrics, by if is_one else [*by, "group"], words, bool(len(judged)))

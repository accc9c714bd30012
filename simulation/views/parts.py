"""An audit's parts: their names, which columns are times, and which parts stand out."""

import pandas as pd

from simulation.data.served.timeline import Timeline, timeline
from simulation.study.results import Results

MOST_PARTS = 8
"""That a verdict and its figure show."""


def timeline_of(results: Results, table: pd.DataFrame) -> Timeline:
    settings = results.settings()
    own = settings["lists"].get("time_format") if isinstance(settings["lists"], dict) else None
    return timeline(table[list(settings["by"])], own or settings.get("time_format"))


def part_names(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    """Such as `country DE, week 3`."""
    rows = table[columns].to_numpy(object)
    names = [", ".join(f"{c} {v}" for c, v in zip(columns, row, strict=True)) for row in rows]
    return pd.Series(names, table.index, object)


def largest_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """The parts whose share of lists is furthest from their share of people, in their own order."""
    gaps = (table["mv"] - table["mr"]).abs()
    return table[gaps.rank(method="first", ascending=False) <= MOST_PARTS]

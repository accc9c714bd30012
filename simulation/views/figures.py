"""Which figures a scenario's results get."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from simulation.views import over_time, sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = [*over_time.FIGURES, *sweep.FIGURES]

_MOST_LINES_OVER_TIME = 7


def figures_of(
    metrics: pd.DataFrame, title: str, swept: Mapping[str, Sequence[Any]], failed_runs: int
) -> Iterator[tuple[str, "Figure"]]:
    """`metrics` holds only whole sets of replicates, and `swept` each swept key's values."""
    if metrics.empty:
        return
    for name, figure in _figures(metrics, title, swept):
        if failed_runs:
            note = f"Failed runs: {failed_runs}. Whatever lacks a replicate is left out."
            figure.text(0.005, 0.003, note, va="bottom", fontsize=8, color="#B00020")
        yield name, figure


def _figures(
    metrics: pd.DataFrame, title: str, swept: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[str, "Figure"]]:
    if not swept:
        yield from over_time.figures_over_time(metrics, title)
        return
    yield from sweep.sweep_figures(metrics, title, swept)
    variants = sweep.names_of(metrics, ["arm", *swept])
    if metrics["step"].nunique() > 1 and variants.nunique() <= _MOST_LINES_OVER_TIME:
        yield from over_time.figures_over_time(metrics.assign(arm=variants), title)

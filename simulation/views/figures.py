"""Which figures a scenario's results get."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from simulation.views import listening, over_time, sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = [*over_time.FIGURES, *sweep.FIGURES, *listening.FIGURES]

_MOST_ARMS_AND_POINTS = 7


def figures_of(
    metrics: pd.DataFrame,
    title: str,
    swept: Mapping[str, Sequence[Any]],
    failed_runs: int,
    popularity: pd.DataFrame | None = None,
) -> Iterator[tuple[str, "Figure"]]:
    """`metrics` holds only whole sets of replicates, and `swept` each swept key's values."""
    if metrics.empty:
        return
    for name, figure in _figures(metrics, title, swept, popularity):
        if failed_runs:
            note = f"Failed runs: {failed_runs}. Whatever lacks a replicate is left out."
            figure.text(0.005, 0.003, note, va="bottom", fontsize=8, color="#B00020")
        yield name, figure


def _figures(
    metrics: pd.DataFrame,
    title: str,
    swept: Mapping[str, Sequence[Any]],
    popularity: pd.DataFrame | None,
) -> Iterator[tuple[str, "Figure"]]:
    everyone = metrics["user_group"] == "all" if "user_group" in metrics else slice(None)
    if swept:
        yield from sweep.sweep_figures(metrics[everyone], title, swept)
        metrics = metrics.assign(arm=sweep.names_of(metrics, ["arm", *swept]))
        if metrics["arm"].nunique() > _MOST_ARMS_AND_POINTS:
            return
        if popularity is not None:
            popularity = popularity.assign(arm=sweep.names_of(popularity, ["arm", *swept]))
    if popularity is not None:
        yield from listening.listening_figures(metrics, popularity, title)
    if metrics["step"].nunique() > 1 or not (swept or popularity is not None):
        yield from over_time.figures_over_time(metrics[everyone], title)

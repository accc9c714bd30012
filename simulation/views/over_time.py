"""Figures of the measures over time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from simulation.views.style import (
    LABELS,
    legend_columns,
    line_styles,
    literal,
    mean_and_range,
    tidy,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

FIGURES = {
    "visibility": ["vd", "vd_excess", "rvd", "mv"],
    "lists": ["same_group", "mrrd", "exposure_gini", "delta_gap"],
    "network": ["mr", "hr", "deg_mr", "cc", "degree_gini"],
    "accuracy": ["hits_eligible", "hits_gap", "recall", "ndcg"],
    "feedback": ["accepted", "offered_minority", "accepted_minority"],
    "popularity_bias": ["delta_gap", "profile_popularity", "popularity_gini", "coverage"],
}
_OF_RATINGS = ("popularity_bias", "feedback")

_PANEL_WIDTH, _PANEL_HEIGHT = 3.9, 2.2


def figures_over_time(metrics: pd.DataFrame, title: str) -> Iterator[tuple[str, "Figure"]]:
    """The figures that have something to show, at the largest k."""
    table = metrics[metrics["k"] == metrics["k"].max()]
    for name, measures in FIGURES.items():
        defined = {m: LABELS[m] for m in measures if m in table and table[m].notna().any()}
        applies = name in _OF_RATINGS if "user_group" in table else name != "popularity_bias"
        if defined and applies:
            at_k = "" if name in ("network", "feedback") else f" at k = {table['k'].iloc[0]}"
            yield name, plot_over_time(table, defined, f"{title}: {name.replace('_', ' ')}{at_k}")


def plot_over_time(table: pd.DataFrame, measures: dict[str, str], title: str) -> "Figure":
    """A row of panels per measure. Lines are means over replicates, and bands their range.

    Of arms and recommenders, the more numerous are lines and the others are columns.
    """
    from matplotlib.figure import Figure

    lines, columns = "recommender", "arm"
    if table["arm"].nunique() > table["recommender"].nunique():
        lines, columns = columns, lines
    panels = dict(list(table.groupby(columns, sort=False)))
    styles = line_styles(list(table[lines].unique()), lines == "recommender")
    # Margins are in inches and fixed: automatic layout would take longer than the drawing.
    width = max(_PANEL_WIDTH * len(panels) + 0.9, 6.5)
    per_row = legend_columns(styles, width)
    head = 0.95 + 0.22 * -(-len(styles) // per_row)
    height = _PANEL_HEIGHT * len(measures) + head + 0.55
    figure = Figure(figsize=(width, height), dpi=130)
    margins = {
        "left": 0.9 / width,
        "right": 1 - 0.35 / width,
        "top": 1 - head / height,
        "bottom": 0.55 / height,
    }
    grid = figure.subplots(
        len(measures),
        len(panels),
        sharex="col",
        sharey="row",
        squeeze=False,
        gridspec_kw={**margins, "wspace": 0.12, "hspace": 0.14},
    )
    handles = {}
    for axes, (name, panel) in zip(grid.T, panels.items(), strict=True):
        for ax, (measure, label) in zip(axes, measures.items(), strict=True):
            for line, runs in panel.groupby(lines, sort=False):
                handles[line] = _draw(
                    ax, mean_and_range(runs[measure], runs["step"]), *styles[line]
                )
            ax.set_ylabel(label if ax in grid[:, 0] else "")
            tidy(ax)
        axes[0].set_title("" if name == "default" else literal(name), fontsize=11)
        _label_time(axes[-1], panel)
    replicates = table["replicate"].nunique()
    note = f"Mean and range of {replicates} replicates" if replicates > 1 else "One replicate"
    figure.suptitle(title, y=1 - 0.1 / height, fontweight="bold")
    figure.text(0.5, 1 - 0.48 / height, note, ha="center", fontsize=9, color="0.35")
    figure.legend(
        list(handles.values()),
        [literal(name, 100) for name in handles],
        loc="upper center",
        bbox_to_anchor=(0.5, 1 - 0.5 / height),
        ncols=per_row,
        frameon=False,
    )
    return figure


def _draw(ax: "Axes", by_step: pd.DataFrame, colour: str, dashes: str) -> "Line2D":
    ax.fill_between(
        by_step.index, by_step["min"], by_step["max"], color=colour, alpha=0.18, linewidth=0
    )
    lone_point = by_step["mean"].count() == 1
    return ax.plot(
        by_step["mean"], color=colour, linestyle=dashes, marker="o" if lone_point else None
    )[0]


def _label_time(ax: "Axes", panel: pd.DataFrame) -> None:
    """Dates where each step has its own, else step numbers."""
    times = panel.groupby("step")["time"].first().astype(str)
    dated = times.is_unique and (times != times.index.astype(str)).any()
    ticks = times.iloc[:: max(1, -(-(len(times) - 1) // (3 if dated else 5)))]
    ax.set_xticks(ticks.index, ticks if dated else ticks.index)
    ax.set_xlabel("Snapshot" if dated else "Step")

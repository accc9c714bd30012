"""The look that all figures share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metrics.scale import negligible
from simulation.views.canvas import Canvas
from simulation.views.labels import literal

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
MOST_PANELS = 12
DASHES = ["-", "--", "-.", ":"]
DOTTED: dict[str, Any] = {"color": "black", "linestyle": (0, (1, 2)), "linewidth": 1.2}
GOAL: dict[str, Any] = {"color": "#B00020", "linewidth": 1.2, "linestyle": "-."}
CHANCE: dict[str, Any] = DOTTED | {"label": "Expected by chance"}

# Paul Tol's. Seven hues are about all that stay distinct, so those who take these are dashed.
_MORE_COLOURS = ["#332288", "#CC6677", "#44AA99", "#999933", "#882255", "#88CCEE", "#117733"]
_MORE_COLOURS += ["#AA4499", "#DDCC77", "#663333", "#EE3377", "#BBCC33", "#FFAABB", "#666633"]
# From his other schemes, so that no arm looks just like a recommender.
_OF_ARMS = ["#222255", "#EE99AA", "#997700", "#6699CC", "#994455", "#66CCEE", "#225522"]
_LEARNED = ["random", "bpr", "fairdrop", "gcn", "lightgcn", "neumf", "ngcf"]
_UNTRAINED = ["adamic_adar", "popularity", "ppr", "jaccard", "common_neighbors", "salsa", "wtf"]
_OTHERS = ["node2vec", "als", "common_followed", "sage", "gat"]
_PLACES = {name: place for place, name in enumerate([*_LEARNED, *_UNTRAINED, *_OTHERS])}
# These never meet the models whose colours they share, which need a social network.
_PLACES |= {"user_item_avg": 2, "user_knn": 3, "user_knn_avg": 4, "nmf": 5}


def line_styles(names: list[str], are_recommenders: bool) -> dict[str, tuple[str, str]]:
    """Colour and dashes. A built-in recommender looks the same in every figure."""
    taken = {name: _PLACES[name] for name in names if are_recommenders and name in _PLACES}
    free = (p for p in range(are_recommenders, 2 * len(names) + 1) if p not in taken.values())
    places = {name: taken[name] if name in taken else next(free) for name in names}
    colours = [*COLOURS, *_MORE_COLOURS] if are_recommenders else _OF_ARMS
    # Arms often coincide, so all but the first are dashed, and let the others show through.
    alike = len(COLOURS) if are_recommenders else 1
    return {
        name: (
            colours[place % len(colours)],
            DASHES[0 if place < alike else 2 - place // alike % 2],
        )
        for name, place in places.items()
    }


def mean_and_range(values: pd.Series, by: pd.Series) -> pd.DataFrame:
    """Over replicates; undefined if any of them is, so that some never pass for all."""
    groups = values.groupby(by, sort=False)
    return groups.agg(["mean", "min", "max"]).where(groups.count() == groups.size(), axis="index")


def legend_columns(labels: Iterable[str], inches: float) -> int:
    return max(1, int(inches / (0.7 + 0.09 * max(map(len, labels)))))


def tidy(ax: Axes) -> None:
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)


def keep_noise_small(ax: Axes, measure: str, axis: str = "y", level: float | None = None) -> None:
    """Widen an axis until a negligible difference is at most a twentieth of it.

    `level` is the measure's, if the axis shows differences. The axis still grows with later data.
    """
    low, high = ax.dataLim.intervaly if axis == "y" else ax.dataLim.intervalx
    if not np.isfinite([low, high]).all():
        return
    centre = (low + high) / 2
    least = 20 * negligible(measure, centre if level is None else level)
    if high - low < least:
        start = max(centre - least / 2, 0) if low >= 0 and level is None else centre - least / 2
        ends = [(start, start), (start + least, start + least)]
        ax.update_datalim(ends, updatex=axis == "x", updatey=axis == "y")
        ax.autoscale_view()


def new_figure(width: float, height: float, **options: Any) -> Figure:
    return Canvas(figsize=(width, height), dpi=130, **options)


def panels(
    count: int, width: float, height: float, per_row: int | None = None
) -> tuple[Figure, list[Axes]]:
    """Each of this size in inches; by default in rows of up to three."""
    columns = min(count, per_row or (2 if count == 4 else 3))
    rows = -(-count // columns)
    figure = new_figure(max(columns * width, 7.5), rows * height + 0.5, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def panel_for_each(
    table: pd.DataFrame, column: str, width: float, height: float
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A titled panel for each of a column's first values, with that value's rows."""
    parts = dict(list(table.groupby(column, sort=False))[:MOST_PANELS])
    figure, grid = panels(len(parts), width, height)
    for ax, name in zip(grid, parts, strict=True):
        ax.set_title(literal(name))
    return figure, list(zip(grid, parts.values(), strict=True))


def finished(figure: Figure, title: str) -> Figure:
    """With a title, a grid behind each plot, and one legend for all panels."""
    for ax in figure.axes:
        if ax.lines or ax.patches:
            tidy(ax)
    lines = {
        name: line
        for ax in figure.axes
        for line, name in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    handles, labels = list(lines.values()), list(lines)
    if labels:
        columns = legend_columns(labels, figure.get_figwidth())
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    figure.suptitle(title, fontweight="bold")
    return figure

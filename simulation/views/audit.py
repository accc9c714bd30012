"""Figures of an audit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metrics.measure import Measure
from simulation.data.served.slices import natural_order
from simulation.study.results import Results
from simulation.views.labels import label_of, literal
from simulation.views.style import CHANCE, COLOURS, finished, line_styles, panels

FIGURES = ("measures", "by_rank")

_MOST_NAMED_LINES = 14


def audit_figures(results: Results, by_rank: np.ndarray | None) -> Iterator[tuple[str, Figure]]:
    metrics, by, schema = results.metrics, list(results.settings()["by"]), results.schema
    yield "measures", _measures(metrics, [schema[m] for m in (*schema.sweep, *schema.extra)], by)
    if by_rank is not None:
        yield "by_rank", _by_rank(schema.headline(metrics), by, by_rank)


def _measures(metrics: pd.DataFrame, measures: list[Measure], by: list[str]) -> Figure:
    """Against k; or, if there would be too many lines, against the column with most values."""
    across, title = "k", "Audit: measures by list length"
    if len(metrics[by].drop_duplicates()) > len(COLOURS) and by:
        across = max(by, key=lambda column: metrics[column].nunique())
        metrics = metrics[metrics["k"] == metrics["k"].max()]
        title = f"Audit: measures at k = {metrics['k'].max()}"
    values = sorted(metrics[across].unique(), key=lambda value: natural_order(str(value)))
    positions = pd.Index(values).get_indexer(metrics[across])
    names = _names(metrics, [column for column in by if column != across])
    figure, grid = panels(len(measures), width=3.7, height=3.1)
    for ax, measure in zip(grid, measures, strict=True):
        column = metrics[measure.name]
        _draw(ax, {n: (positions[names == n], column[names == n]) for n in names.unique()})
        if (reference := measure.chance) in metrics:
            means = metrics[reference].groupby(positions).mean()
            ax.plot(means, marker="_" if len(means) == 1 else None, markersize=30, **CHANCE)
        ticks = range(0, len(values), -(-len(values) // 6))
        labels = [literal(values[tick], 14) for tick in ticks]
        is_long = max(map(len, labels)) > 5
        ax.set_xticks(ticks, labels, rotation=30 * is_long, ha="right" if is_long else "center")
        ax.set(xlabel=literal(across), ylabel=label_of(measure))
    return finished(figure, title)


def _by_rank(metrics: pd.DataFrame, by: list[str], shares: np.ndarray) -> Figure:
    figure, (ax,) = panels(1, width=7.5, height=4.1)
    ranks = np.arange(shares.shape[1]) + 1
    _draw(ax, {name: (ranks, row) for name, row in zip(_names(metrics, by), shares, strict=True)})
    ax.axhline(metrics["mr"].mean(), **CHANCE).set_label("Share of people")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Rank", ylabel="Minority share of entries")
    return finished(figure, "Audit: who is at each rank")


def _names(metrics: pd.DataFrame, columns: list[str]) -> pd.Series:
    rows = metrics[columns].to_numpy(object)
    names = [", ".join(f"{c} {v}" for c, v in zip(columns, row, strict=True)) for row in rows]
    return pd.Series(names, metrics.index).replace("", "The lists")


def _draw(ax: Axes, lines: dict[str, tuple[np.ndarray, np.ndarray]]) -> None:
    if len(lines) > _MOST_NAMED_LINES:
        x, y = (np.concatenate([line[axis] for line in lines.values()]) for axis in (0, 1))
        spread = pd.Series(y).groupby(x).quantile([0.05, 0.5, 0.95]).unstack()
        ax.plot(spread[0.5], color=COLOURS[1], label=f"Median of {len(lines):,} parts")
        band = spread.index, spread[0.05], spread[0.95]
        ax.fill_between(*band, color=COLOURS[1], alpha=0.18, linewidth=0, label="Middle 90%")
        return
    styles = line_styles(list(lines), are_recommenders=False)
    for name, (x, y) in lines.items():
        colour, dashes = styles[name]
        marker = "o" if len(x) <= 20 else None
        ax.plot(x, y, c=colour, ls=dashes, marker=marker, ms=4, label=literal(name, 50))

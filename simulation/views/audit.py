"""Figures of an audit. Each part is set against its own baseline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metrics.measure import Measure
from simulation.data.served.slices import natural_order
from simulation.study.results import Results
from simulation.views.labels import label_of, literal
from simulation.views.parts import part_names, timeline_of
from simulation.views.style import (
    CHANCE,
    COLOURS,
    DOTTED,
    finished,
    keep_noise_small,
    line_styles,
    panels,
)

FIGURES = ("measures", "by_rank")

_MOST_NAMED_LINES = 14


def audit_figures(results: Results, by_rank: np.ndarray | None) -> Iterator[tuple[str, Figure]]:
    schema, by = results.schema, list(results.settings()["by"])
    yield "measures", _measures(results, [schema[m] for m in (*schema.sweep, *schema.extra)], by)
    if by_rank is not None:
        yield "by_rank", _by_rank(schema.headline(results.metrics), by, by_rank)


def _measures(results: Results, measures: list[Measure], by: list[str]) -> Figure:
    """Against time; else against k, or with too many lines the column that has most values."""
    metrics, across, title = results.metrics, ["k"], "Audit: measures by list length"
    times = timeline_of(results, metrics)
    if times.columns or (by and len(metrics[by].drop_duplicates()) > len(COLOURS)):
        across = times.columns or [max(by, key=lambda column: metrics[column].nunique())]
        metrics, title = (
            results.schema.headline(metrics),
            f"Audit: measures at k = {metrics['k'].max()}",
        )
    labels = metrics[across].astype(str).agg(" ".join, axis="columns")
    values = sorted(labels.unique(), key=natural_order)
    if times.columns:
        values = list(labels.groupby(times.places).first())
    points = pd.DataFrame({"line": part_names(metrics, [c for c in by if c not in across])})
    points["x"] = times.places if times.columns else pd.Index(values).get_indexer(labels)
    figure, grid = panels(len(measures), width=3.7, height=3.1)
    for ax, measure in zip(grid, measures, strict=True):
        own = points.assign(y=metrics[measure.name], chance=metrics.get(measure.chance, np.nan))
        _draw(
            ax,
            own.sort_values("x", kind="stable"),
            measure.name,
            label_of(measure),
            CHANCE["label"],
        )
        ticks = range(0, len(values), -(-len(values) // 6))
        shown = [literal(values[tick], 14) for tick in ticks]
        is_long = max(map(len, shown)) > 5
        ax.set_xticks(ticks, shown, rotation=30 * is_long, ha="right" if is_long else "center")
        ax.set_xlabel(literal(", ".join(across)))
    return finished(figure, title)


def _by_rank(metrics: pd.DataFrame, by: list[str], shares: np.ndarray) -> Figure:
    figure, (ax,) = panels(1, width=7.5, height=4.1)
    parts, ranks = np.indices(shares.shape).reshape(2, -1)
    points = pd.DataFrame({"line": part_names(metrics, by), "chance": metrics["mr"]}).take(parts)
    points = points.assign(x=ranks + 1, y=shares.ravel())
    _draw(ax, points, "mv", "Minority share of entries", "Share of people")
    ax.locator_params(axis="x", integer=True)
    ax.set_xlabel("Rank")
    return finished(figure, "Audit: who is at each rank")


def _draw(ax: Axes, points: pd.DataFrame, measure: str, label: str, of_chance: str) -> None:
    """`points` has a `line`, `x`, `y` and `chance`, which may be empty."""
    has_chance, count = points["chance"].notna().any(), points["line"].nunique()
    if count <= _MOST_NAMED_LINES:
        is_shared = not (points.groupby("x")["chance"].agg(np.ptp) >= 0.002).any()
        _draw_lines(ax, points, is_shared)
        if has_chance:
            ax.plot([], label=of_chance + ", in each part's colour" * (not is_shared), **DOTTED)
    else:
        _draw_spread(ax, points["x"], points["y"] - points["chance"].fillna(0), count)
        if has_chance:
            ax.axhline(0, label=of_chance, **DOTTED)
            label += ",\nless each part's own baseline"
    ax.set_ylabel(label)
    keep_noise_small(ax, measure)


def _draw_lines(ax: Axes, points: pd.DataFrame, shares_chance: bool) -> None:
    styles = line_styles(list(points["line"].unique()), are_recommenders=False)
    for name, own in points.groupby("line", sort=False):
        (colour, dashes), label = styles[name], literal(name or "The lists", 50)
        marker = "o" if len(own) <= 20 else None
        ax.plot(own["x"], own["y"], c=colour, ls=dashes, marker=marker, ms=4, label=label)
        marker = "_" if len(own) == 1 else None
        (chance,) = ax.plot(own["x"], own["chance"], marker=marker, markersize=30, **DOTTED)
        chance.set_color("black" if shares_chance else colour)


def _draw_spread(ax: Axes, x: pd.Series, y: pd.Series, count: int) -> None:
    spread = y.groupby(x.to_numpy()).quantile([0.05, 0.5, 0.95]).unstack()
    ax.plot(spread[0.5], color=COLOURS[1], label=f"Median of {count:,} parts")
    band = spread.index, spread[0.05], spread[0.95]
    ax.fill_between(*band, color=COLOURS[1], alpha=0.18, linewidth=0, label="Middle 90%")

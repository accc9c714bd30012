"""Figures of a sweep, at each run's last step and the largest k."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metrics.catalog import BUILT_IN
from metrics.measure import Measure
from metrics.scale import negligible
from metrics.series import mean_of_all
from simulation.loop.schema import Schema
from simulation.views.labels import label_of, literal, names_of, over_replicates, spelled, wrapped
from simulation.views.style import (
    DASHES,
    MOST_PANELS,
    finished,
    keep_noise_small,
    line_styles,
    panels,
)

FIGURES = ("sweep", "phase")

_MOST_LINES = 28

Swept = Mapping[str, Sequence[Any]]


def sweep_figures(
    last: pd.DataFrame, schema: Schema, title: str, swept: Swept
) -> Iterator[tuple[str, Figure]]:
    keys, shown = ["arm", "recommender", *swept], [*schema.sweep, *schema.extra]
    over = over_replicates(last["replicate"].nunique())
    title = f"{title}: last step, k = {last['k'].iloc[0]}, {over}"
    columns = [name for name in dict.fromkeys(shown) if name in last]
    means = mean_of_all(last.groupby(keys, dropna=False, sort=False)[columns]).reset_index()
    # The keys with most values make the axes, in the order that they were written.
    longest = sorted(swept, key=lambda key: -len(swept[key]))
    axes = [key for key in swept if key in longest[:2] and len(swept[key]) > 1]
    has_phase = len(axes) == 2 and means[axes].notna().all(axis="columns").any()
    if has_phase:
        yield "phase", _phase(means.dropna(subset=axes), schema.main, axes, swept, title)
    lines = names_of(means, [key for key in keys if key != longest[0]])
    if lines.nunique() <= (_MOST_LINES // 2 if has_phase else _MOST_LINES):
        measures, key = [schema[name] for name in shown], longest[0]
        yield "sweep", _along(means.assign(line=lines), measures, key, swept[key], title)


def _phase(means: pd.DataFrame, measure: str, axes: list[str], swept: Swept, title: str) -> Figure:
    """A heat map of the main measure for each arm, recommender and value of any other key."""
    down, across = axes
    low, high = (0, 1) if measure == "vd" else means[measure].agg(["min", "max"])
    high = max(high, low + 20 * negligible(measure, low))
    names = names_of(means, [*(key for key in swept if key not in axes), "arm", "recommender"])
    parts = list(means.groupby(names, sort=False))
    if len(parts) > MOST_PANELS:
        title += f"\nThe first {MOST_PANELS} of {len(parts)} panels"
    figure, grid = panels(min(len(parts), MOST_PANELS), width=4.3, height=3.7)
    rows, columns = (
        [*swept[key]] if isinstance(swept[key][0], str) else sorted(swept[key]) for key in axes
    )
    for ax, (name, part) in zip(grid, parts, strict=False):
        cells = part.pivot(index=down, columns=across, values=measure)
        cells = cells.reindex(index=rows, columns=columns)
        image = ax.imshow(cells, origin="lower", aspect="auto", cmap="cividis", vmin=low, vmax=high)
        for axis, values, key in ((ax.xaxis, columns, across), (ax.yaxis, rows, down)):
            ticks = range(0, len(values), -(-len(values) // 10))
            axis.set_ticks(ticks, [wrapped(spelled(values[tick])) for tick in ticks])
            axis.set_label_text(literal(key))
        _slant_long_labels(ax)
        ax.set_title(wrapped(name, 40), fontsize=11)
        for (row, column), value in np.ndenumerate(cells) if max(cells.shape) <= 10 else ():
            text = "-" if np.isnan(value) else f"{value:.{0 if measure == 'delta_gap' else 2}f}"
            colour = "white" if value <= (low + high) / 2 else "black"
            ax.text(column, row, text, ha="center", va="center", fontsize=8, color=colour)
    figure.colorbar(image, ax=grid, label=BUILT_IN[measure].label, aspect=30)
    return finished(figure, title)


def _along(
    means: pd.DataFrame, measures: list[Measure], key: str, values: Sequence[Any], title: str
) -> Figure:
    """Measures against one key. An arm that discards it is a level line."""
    figure, grid = panels(len(measures), width=3.7, height=3.1)
    is_scale = type(values[0]) in (int, float)
    places = {value: value if is_scale else place for place, value in enumerate(values)}
    styles = _styles(means)
    for ax, measure in zip(grid, measures, strict=True):
        for name, line in means.groupby("line", sort=False):
            style: dict[str, Any] = {"label": literal(name, 100), **styles[name]}
            if line[key].isna().all():
                ends = [min(places.values()), max(places.values())]
                ax.plot(ends, [line[measure.name].iloc[0]] * 2, **style)
                continue
            series = line.set_index(key)[measure.name].reindex(list(places))
            style |= {"markersize": 4} if is_scale else {"markersize": 7, "linestyle": "none"}
            ax.plot(series.set_axis(list(places.values())).sort_index(), marker="o", **style)
        if not is_scale:
            ax.set_xticks(list(places.values()), [wrapped(value) for value in values])
            ax.margins(x=0.15)
            _slant_long_labels(ax)
        ax.set(xlabel=literal(key), ylabel=label_of(measure))
        keep_noise_small(ax, measure.name)
    return finished(figure, title)


def _styles(means: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A recommender keeps its colour, if dashes are enough to tell its lines apart."""
    lines = means.drop_duplicates("line")
    places = lines.groupby("recommender").cumcount()
    if places.max() > 3 or lines["recommender"].nunique() == 1:
        styles = line_styles(list(lines["line"]), are_recommenders=False)
    else:
        own = line_styles(list(lines["recommender"].unique()), are_recommenders=True)
        are_distinct = len({colour for colour, _ in own.values()}) == len(own)
        colours = line_styles(list(own), are_recommenders=are_distinct)
        named = zip(lines["line"], lines["recommender"], places, strict=True)
        styles = {line: (colours[owner][0], DASHES[place]) for line, owner, place in named}
    return {line: {"color": hue, "linestyle": dashes} for line, (hue, dashes) in styles.items()}


def _slant_long_labels(ax: Axes) -> None:
    if sum(len(label.get_text()) + 1 for label in ax.get_xticklabels()) > 40:
        for label in ax.get_xticklabels():
            label.set(rotation=25, horizontalalignment="right", rotation_mode="anchor")

"""Each group's share of lists over its share of people, as a figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simulation.views.groups.standings import sizes_of
from simulation.views.labels import literal
from simulation.views.style import DOTTED, finished, line_styles, panel_for_each

_MOST_SERIES = 7


def groups_figure(rows: pd.DataFrame, title: str) -> Figure:
    """Of `standings`: a panel per recommender, and a colour per setting or part of an audit."""
    rows = rows.assign(series=rows.get("setting", rows["case"]), panel=rows.get("recommender", ""))
    series = list(rows["series"].unique())
    if len(series) > _MOST_SERIES:
        title += f"\n{_MOST_SERIES} of {len(series):,} cases, evenly spread"
        series = [series[round(at)] for at in np.linspace(0, len(series) - 1, _MOST_SERIES)]
    rows, styles = rows[rows["series"].isin(series)], line_styles(series, are_recommenders=False)
    groups = sizes_of(rows)
    names = [f"{literal(name)} ({size})" for name, size in groups.items()]
    height = 1 + len(groups) * (0.22 + 0.04 * len(series))
    width = 3 + 0.08 * max(map(len, names)) / min(rows["panel"].nunique(), 2)
    figure, parts = panel_for_each(rows, "panel", width, height)
    for ax, part in parts:
        for name, own in part.groupby("series", sort=False):
            shift = 0.6 * ((series.index(name) + 0.5) / len(series) - 0.5)
            places, colour = groups.index.get_indexer(own["group"]) + shift, styles[name][0]
            ax.hlines(places, own["low"], own["high"], color=colour, linewidth=1.5)
            fills = ["white" if is_small else colour for is_small in own["is_small"]]
            ax.scatter(own["ratio"], places, 28, fills, edgecolors=colour, zorder=3)
            ax.plot([], "o", color=colour, label=literal(name, 100) if len(series) > 1 else None)
        ax.axvline(1, label="Its share of people", **DOTTED)
        ax.update_datalim([(0.8, 0), (1.2, 0)])
        if ax is not parts[0][0]:
            ax.sharex(parts[0][0])
        ax.autoscale(axis="x")
        is_left = ax.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        ax.set_yticks(range(len(names)), names if is_left else [""] * len(names))
        ax.set(ylim=(len(names) - 0.5, -0.5), xlabel="Share of lists / share of people")
    if rows["is_small"].any():
        ax.plot([], "o", color="black", fillstyle="none", label="Too small to judge")
    return finished(figure, title)

"""The one figure beside an audit's verdict: each part against its own share of people."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulation.study.results import Results
from simulation.views import narrow
from simulation.views.labels import wrapped
from simulation.views.parts import MOST_PARTS, largest_gaps, part_names, timeline_of
from simulation.views.style import COLOURS, DOTTED, keep_noise_small, line_styles, new_figure, tidy
from simulation.views.verdict.audit_focus import in_focus
from simulation.views.verdict.figure import INCHES, POINTS, titled


def audit_figure(results: Results) -> Figure:
    metrics, by, words, _ = in_focus(results)
    table = results.schema.headline(metrics)
    times = timeline_of(results, table)
    series = part_names(table, [column for column in by if column not in times.columns])
    is_over_time = bool(times.columns) and series.nunique() <= len(COLOURS)
    lines = max(len(_short(name).splitlines()) for name in part_names(table, by))
    height = (
        3.4 if is_over_time else 1.5 + (0.16 + 0.15 * max(lines, 1)) * min(len(table), MOST_PARTS)
    )
    figure = new_figure(INCHES, height, layout="constrained")
    ax = figure.subplots()
    if is_over_time:
        legend = _parts_over_time(ax, table.assign(place=times.places), series, times.columns)
    else:
        legend = _parts_apart(ax, table.set_index(part_names(table, by)))
    keep_noise_small(ax, "mv", "y" if is_over_time else "x")
    titled(ax, words.phrase("mv"), True, is_over_time)
    tidy(ax)
    return narrow.finished(figure, legend, POINTS)


def _parts_over_time(
    ax: Axes, table: pd.DataFrame, series: pd.Series, columns: list[str]
) -> narrow.Legend:
    styles, legend = line_styles(list(series.unique()), are_recommenders=False), {}
    for name, own in table.sort_values("place").groupby(series, sort=False):
        look: dict[str, Any] = {"color": styles[name][0], "marker": "o" if len(own) < 20 else None}
        ax.plot(own["place"], own["mv"], **look)
        ax.plot(own["place"], own["mr"], **DOTTED)[0].set_color(look["color"])
        legend[name or "In lists"] = look
    times = table.drop_duplicates("place").sort_values("place")
    times = times.iloc[:: max(1, -(-(len(times) - 1) // 3))]
    ax.set_xticks(
        times["place"],
        [wrapped(" ".join(map(str, row)), 11) for row in times[columns].to_numpy(object)],
    )
    ax.set_xlabel(wrapped(", ".join(columns), 40))
    ax.margins(x=0.1)
    return legend | {"Among people": DOTTED}


def _parts_apart(ax: Axes, table: pd.DataFrame) -> narrow.Legend:
    if len(table) > MOST_PARTS:
        ax.set_xlabel(f"The {MOST_PARTS} largest gaps of {len(table):,} parts")
        table = largest_gaps(table)
    table = table.iloc[(table["mv"] - table["mr"]).to_numpy().argsort(kind="stable")]
    dot: dict[str, Any] = {"marker": "o", "linestyle": "none", "color": COLOURS[1]}
    ring: dict[str, Any] = dot | {"color": "black", "fillstyle": "none", "markersize": 10}
    ax.hlines(range(len(table)), table["mr"], table["mv"], color="0.6")
    ax.plot(table["mv"].to_numpy(), range(len(table)), **dot)
    ax.plot(table["mr"].to_numpy(), range(len(table)), **ring)
    ax.set_yticks(range(len(table)), [_short(name) for name in table.index])
    ax.set_ylim(len(table) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    return {"In lists": dot, "Among its own people": ring}


def _short(name: str) -> str:
    return "\n".join(wrapped(name, 22).splitlines()[:4])

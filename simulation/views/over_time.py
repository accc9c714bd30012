"""Figures of the measures over time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from metrics.measure import Measure
from simulation.loop.schema import PEOPLE, PROJECTED, Schema, has_many_groups
from simulation.views.labels import label_of, literal
from simulation.views.style import (
    CHANCE,
    keep_noise_small,
    legend_columns,
    line_styles,
    mean_and_range,
    new_figure,
    tidy,
)

FIGURES = {
    "visibility": ["vd", "vd_excess", "rvd", "mv"],
    "proportion": ["tvd", "tvd_excess", "impact_ratio", "ndkl"],
    "lists": ["same_group", "mrrd", "exposure_gini", "delta_gap"],
    "network": ["mr", "hr", "deg_mr", "cc", "degree_gini", "reciprocity"],
    "accuracy": ["hits_eligible", "hits_gap", "recall", "ndcg"],
    "feedback": ["accepted", "offered_minority", "accepted_minority"],
    "popularity_bias": ["delta_gap", "profile_popularity", "popularity_gini", "coverage"],
}
EXTRA = "chosen_measures"
_OF_KINDS = {"people": list(FIGURES)[:-1], "ratings": ["feedback", "popularity_bias"]}

_PANEL_WIDTH, _PANEL_HEIGHT = 3.9, 2.2


class Panel(NamedTuple):
    table: pd.DataFrame
    measure: Measure
    suffix: str = ""


def figures_over_time(
    metrics: pd.DataFrame, title: str, schema: Schema = PEOPLE
) -> Iterator[tuple[str, Figure]]:
    """The figures that have something to show, at the largest k."""
    table = schema.headline(metrics)
    figures = {name: FIGURES[name] for name in _OF_KINDS[schema.kind]}
    if not has_many_groups(table):  # `visibility` then says the same
        figures.pop("proportion", None)
    for name, measures in (figures | {EXTRA: list(schema.extra)}).items():
        if defined := [schema[m] for m in table.filter(measures) if table[m].notna().any()]:
            at_k = "" if name in ("network", "feedback") else f" at k = {table['k'].iloc[0]}"
            yield name, plot_over_time(table, defined, f"{title}: {name.replace('_', ' ')}{at_k}")


def plot_over_time(table: pd.DataFrame, measures: Sequence[Measure], title: str) -> Figure:
    """A row of panels per measure.

    Of arms and recommenders, the more numerous are lines and the others are columns.
    """
    lines, columns = "recommender", "arm"
    if is_same_for_all_recommenders(table, [each.name for each in measures]):
        table, lines, columns = table.assign(recommender="default"), columns, lines
    elif table["arm"].nunique() > table["recommender"].nunique():
        lines, columns = columns, lines
    panels = {
        str(name): [Panel(part, measure) for measure in measures]
        for name, part in table.groupby(columns, sort=False)
    }
    return time_grid(panels, lines, title)


def is_same_for_all_recommenders(table: pd.DataFrame, measures: Sequence[str]) -> bool:
    """As networks are, without feedback."""
    runs = table.groupby(["arm", "replicate", "step"])
    count = table["recommender"].nunique()
    has_all = count > 1 and (runs["recommender"].nunique() == count).all()
    return bool(has_all and (runs[list(measures)].nunique(dropna=False) == 1).all(axis=None))


def time_grid(
    columns: dict[str, list[Panel]], lines: str, title: str, same_scale: bool = True
) -> Figure:
    """Columns of panels, by heading, with a line for each value of the tables' column `lines`."""
    tables = [panel.table for panels in columns.values() for panel in panels]
    names = list(dict.fromkeys(name for table in tables for name in table[lines].unique()))
    styles, stacks = line_styles(names, lines == "recommender"), list(columns.values())
    if is_folded := len(stacks) == 1 and len(tables) > 3:  # one column would be too tall
        stacks, same_scale = [stacks[0][::2], stacks[0][1::2]], False
    rows = len(stacks[0])
    # Margins are in inches and fixed: automatic layout would take longer than the drawing.
    width = max((_PANEL_WIDTH + 0.5 * is_folded) * len(stacks) + 0.9, 7.5)
    per_row = legend_columns(names, width - 1.5)
    head = 1 + 0.22 * -(-(len(names) + 1) // per_row)
    height = _PANEL_HEIGHT * rows + head + 0.55
    figure = new_figure(width, height)
    figure.subplots_adjust(left=0.9 / width, right=1 - 0.35 / width, hspace=0.14)
    figure.subplots_adjust(top=1 - head / height, bottom=0.55 / height)
    figure.subplots_adjust(wspace=0.12 if same_scale else 0.3)
    sharey: Any = "row" if same_scale else False
    grid = figure.subplots(rows, len(stacks), sharex="col", sharey=sharey, squeeze=False)
    handles: dict[str | None, Line2D] = {}
    for axes, panels in zip(grid.T, stacks, strict=True):
        for ax, panel in zip(axes, panels, strict=False):
            handles |= draw_series(ax, panel.table, panel.measure, lines, styles)
            label = label_of(panel.measure) + panel.suffix
            ax.set_ylabel(label if is_folded or ax in grid[:, 0] else "")
        label_time(
            ax, pd.concat(panel.table.filter(["step", "time", PROJECTED]) for panel in panels)
        )
        for unused in axes[len(panels) :]:
            unused.remove()
    for ax, name in zip(grid[0], columns, strict=False):
        ax.set_title("" if list(columns) == ["default"] else literal(name), fontsize=11)
    figure.suptitle(title, y=1 - 0.1 / height, fontweight="bold")
    figure.text(0.5, 1 - 0.48 / height, _note(tables), ha="center", fontsize=9, color="0.35")
    if names == ["default"]:
        del handles["default"]
    legend = sorted(handles.values(), key=lambda line: line.get_label() == CHANCE["label"])
    place = (0.5, 1 - 0.5 / height)
    if legend:
        figure.legend(
            handles=legend, loc="upper center", bbox_to_anchor=place, ncols=per_row, frameon=False
        )
    return figure


def draw_series(
    ax: Axes, table: pd.DataFrame, measure: Measure, lines: str, styles: dict[str, tuple[str, str]]
) -> dict[str | None, Line2D]:
    """Means over replicates, their range as a band, and what chance would give."""
    drawn: dict[str | None, Line2D] = {}
    parts = [(str(name), runs) for name, runs in table.groupby(lines, sort=False)]
    for name, runs in parts:
        by_step, (colour, dashes) = mean_and_range(runs[measure.name], runs["step"]), styles[name]
        ax.fill_between(
            by_step.index, by_step["min"], by_step["max"], color=colour, alpha=0.18, linewidth=0
        )
        marker = "o" if by_step["mean"].count() == 1 else None
        (drawn[name],) = ax.plot(
            by_step["mean"], color=colour, linestyle=dashes, marker=marker, label=literal(name, 100)
        )
    if (column := measure.chance) in table:
        expected = {
            name: mean_and_range(runs[column], runs["step"])["mean"] for name, runs in parts
        }
        drawn[None] = _draw_chance(ax, pd.DataFrame(expected), styles)
    if len(ahead := _projected_steps(table)):  # from the last real step on
        ax.axvspan(ahead.min() - 1, ahead.max(), color="0.5", alpha=0.12, linewidth=0, zorder=0)
    ax.ticklabel_format(axis="y", useOffset=False)
    keep_noise_small(ax, measure.name)
    tidy(ax)
    return drawn


def _draw_chance(ax: Axes, expected: pd.DataFrame, styles: dict[str, tuple[str, str]]) -> Line2D:
    """One line; or, where the lines' own expectations differ, one in the colour of each."""
    look: dict[str, Any] = dict(CHANCE, marker="_" if len(expected) == 1 else None, markersize=20)
    if (expected.max(axis="columns") - expected.min(axis="columns")).max() < 0.002:
        return ax.plot(expected.mean(axis="columns"), **look)[0]
    for name, values in expected.items():
        ax.plot(values, **look)[0].set_color(styles[name][0])
    return ax.plot([], **look)[0]


def label_time(ax: Axes, table: pd.DataFrame) -> None:
    """Dates where each step has one of its own, else step numbers."""
    by_step = table["time"].astype(str).groupby(table["step"])
    times = by_step.first()
    is_agreed = times.is_unique and (by_step.nunique() == 1).all()
    dated = is_agreed and (times != times.index.astype(str)).any()
    ticks = times.iloc[:: max(1, -(-(len(times) - 1) // (3 if dated else 5)))]
    ax.set_xticks(ticks.index, ticks if dated else ticks.index)
    ax.tick_params(labelbottom=True)
    shaded = " (shaded: projected)" * bool(len(_projected_steps(table)))
    ax.set_xlabel(("Snapshot" if dated else "Step") + shaded)


def _projected_steps(table: pd.DataFrame) -> pd.Series:
    return table["step"][table[PROJECTED]] if PROJECTED in table else table["step"][:0]


def _note(tables: list[pd.DataFrame]) -> str:
    counts = sorted({table["replicate"].nunique() for table in tables})
    if counts == [1]:
        return "One replicate"
    return f"Mean and range of {' or '.join(map(str, counts))} replicates"

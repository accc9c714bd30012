"""Panels for a narrow figure, such as the verdict's or one column of a paper.

Each holds all arms and recommenders. A recommender has its colour, and then an arm its dashes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from metrics.measure import Measure
from simulation.views.labels import listed, literal, names_of, wrapped
from simulation.views.over_time import draw_series, label_time
from simulation.views.style import DASHES, DOTTED, keep_noise_small, line_styles, tidy

_LETTERS, _MOST_BESIDE = 44, 16
"""In a line across a panel, and in a name at its side."""

Legend = dict[str, dict[str, Any]]
"""Each entry's look."""


def fits_one_panel(table: pd.DataFrame) -> bool:
    arms, recommenders = table["arm"].nunique(), table["recommender"].nunique()
    return arms <= (7 if recommenders == 1 else len(DASHES))


def over_steps(ax: Axes, table: pd.DataFrame, measure: Measure) -> Legend:
    """From rows of `metrics` at one k."""
    arms, recommenders = (list(table[key].unique()) for key in ("arm", "recommender"))
    if len(recommenders) == 1:
        own = line_styles(arms, are_recommenders=False)
        styles = {f"{arm}\n{recommenders[0]}": style for arm, style in own.items()}
        legend = {arm: _look(*style) for arm, style in own.items() if len(arms) > 1}
    else:
        own = line_styles(recommenders, are_recommenders=True)
        dashes = dict(zip(arms, DASHES, strict=False))
        styles = {
            f"{arm}\n{name}": (colour, dashes[arm] if len(arms) > 1 else usual)
            for arm in arms
            for name, (colour, usual) in own.items()
        }
        legend = {name: _look(*styles[f"{arms[0]}\n{name}"]) for name in recommenders}
        legend |= {f"{arm} ": _look("black", dashes[arm]) for arm in arms if len(arms) > 1}
    lines = table["arm"] + "\n" + table["recommender"]
    drawn = draw_series(ax, table.assign(line=lines), measure, "line", styles)
    label_time(ax, table)
    return legend | ({"By chance": DOTTED} if None in drawn else {})


def along(ax: Axes, rows: pd.DataFrame, key: str, measure: str, swept: Sequence[str]) -> Legend:
    """Rows of `value`, `low` and `high` against a swept number. Without that key, a line is level.

    Each arm and value of the other `swept` keys has a line; or, if those are too many, each arm
    has one through its means.
    """
    others, colours = [other for other in swept if other != key], _colours(rows)
    lines, note = names_of(rows, ["arm", *others]), ""
    if lines.nunique() > len(DASHES):
        lines, note = rows["arm"], f"\nLines are means over {listed(others)}" * bool(others)
    names = list(lines.unique())
    dashes = {name: DASHES[place % len(DASHES)] for place, name in enumerate(names[::-1])}
    for (name, line), own in rows.groupby([rows["recommender"], lines], sort=False):
        look = _look(colours[name], dashes[line])
        if own[key].isna().all():
            ax.axhline(own["value"].mean(), linewidth=1.2, **look)
            continue
        places = own[key].to_numpy(float)
        ax.plot(own["value"].groupby(places).mean(), **look)
        ax.plot(places, own["value"], "o", markersize=3.5, color=colours[name])
        ax.vlines(places, own["low"], own["high"], color=colours[name], linewidth=1, alpha=0.7)
    ax.set_xlabel("\n".join(wrapped(line, _LETTERS) for line in (key + note).splitlines()))
    keep_noise_small(ax, measure)
    tidy(ax)
    legend = {name: _look(colour, "-") for name, colour in colours.items() if len(colours) > 1}
    return legend | {f"{name} ": _look("black", dashes[name]) for name in names if len(names) > 1}


def by_setting(ax: Axes, rows: pd.DataFrame, measure: str) -> Legend:
    """Rows of `value`, `low` and `high`, with a line of dots for each `setting`.

    Long names stand above their dots. It needs `row_inches` for each setting.
    """
    names, colours = list(rows["setting"].unique()), _colours(rows)
    for_name = _name_inches(rows) / row_inches(rows)
    for place, (name, own) in enumerate(rows.groupby("recommender", sort=False)):
        shift = for_name / 2 + 0.6 * (1 - for_name) * ((place + 0.5) / len(colours) - 0.5)
        heights = pd.Index(names).get_indexer(own["setting"]) + shift
        ax.hlines(heights, own["low"], own["high"], color=colours[name], linewidth=1.5)
        ax.plot(own["value"], heights, "o", markersize=5, color=colours[name])
    beside = [] if for_name else [literal(name) * (name != "default") for name in names]
    ax.set_yticks(range(len(beside)), beside)
    for place, name in enumerate(names if for_name else ()):
        above, at = place - 0.5 + for_name, ax.get_yaxis_transform()
        ax.text(0.01, above, wrapped(name, _LETTERS), va="bottom", transform=at, in_layout=False)
        ax.axhline(place + 0.5, color="0.8", linewidth=0.6)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    keep_noise_small(ax, measure, "x")
    tidy(ax)
    dots = {
        name: {"color": hue, "marker": "o", "linestyle": "none"} for name, hue in colours.items()
    }
    return dots if len(dots) > 1 else {}


def row_inches(rows: pd.DataFrame) -> float:
    return 0.18 + 0.07 * rows["recommender"].nunique() + _name_inches(rows)


def _name_inches(rows: pd.DataFrame) -> float:
    names = rows["setting"].unique()
    if max(map(len, names), default=0) <= _MOST_BESIDE:
        return 0
    return 0.17 * max(len(wrapped(name, _LETTERS).splitlines()) for name in names)


def numeric_key(rows: pd.DataFrame, swept: Sequence[str]) -> str | None:
    """The swept number along which `value` differs most, if any has several values."""
    numbers = [key for key in swept if rows[key].dtype.kind in "if" and rows[key].nunique() > 1]
    spreads = [np.ptp(rows.groupby(key)["value"].mean().fillna(0).to_numpy()) for key in numbers]
    return numbers[int(np.argmax(spreads))] if numbers else None


def finished(figure: Figure, legend: Legend, size: float) -> Figure:
    """With one legend below, and all text at a size in points."""
    for ax in figure.axes:
        ax.tick_params(labelsize=size)
        for label in (
            ax.xaxis.label,
            ax.yaxis.label,
            ax.xaxis.offsetText,
            ax.yaxis.offsetText,
            *ax.texts,
        ):
            label.set_fontsize(size)
    if legend:
        letters = int(figure.get_figwidth() * 120 / size)
        labels = [wrapped(name, letters - 8) for name in legend]
        columns = max(1, letters // (7 + max(map(len, labels))))
        handles = [Line2D([], [], **look) for look in legend.values()]
        spacing: dict[str, Any] = {"columnspacing": 1.2, "handletextpad": 0.5, "frameon": False}
        figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, fontsize=size, **spacing
        )
    return figure


def _colours(rows: pd.DataFrame) -> dict[Any, str]:
    styles = line_styles(list(rows["recommender"].unique()), are_recommenders=True)
    return {name: colour for name, (colour, _) in styles.items()}


def _look(colour: str, dashes: str) -> dict[str, Any]:
    return {"color": colour, "linestyle": dashes}

"""What fairness costs across a sweep."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulation.loop.schema import Schema
from simulation.views.labels import literal, names_of, spelled, wrapped
from simulation.views.style import finished, line_styles, panel_for_each

UTILITIES = ["recall", "accepted", "kept"]

_FAIRNESS = {"people": ("rvd", "proportional"), "ratings": ("delta_gap", "no bias")}
_MOST_LINES = 5
_MOST_LABELS = 12


def frontier(
    means: pd.DataFrame, schema: Schema, key: str, others: list[str], title: str
) -> Figure:
    """Utility against fairness along a swept key, by recommender. A star discards the key."""
    utility = next((m for m in UTILITIES if m in means and means[m].notna().all()), "kept")
    fairness, fair = _FAIRNESS[schema.kind]
    means = means.assign(
        x=means[fairness], y=means[utility], line=names_of(means, ["arm", *others])
    )
    figure, parts = panel_for_each(means, "recommender", width=5, height=4.2)
    styles = line_styles(list(means["line"].unique()), are_recommenders=False)
    for ax, part in parts:
        if len(styles) > _MOST_LINES:
            _cloud(ax, part, key)
        else:
            _lines(ax, part, key, styles)
        ax.set(xlabel=f"{schema[fairness].label}; 0 is {fair}", ylabel=schema[utility].label)
        ax.set_title(f"{ax.get_title()}, by {literal(key)}", fontsize=11)
        ax.margins(0.12)
    return finished(figure, title)


def _lines(ax: Axes, part: pd.DataFrame, key: str, styles: dict[str, tuple[str, str]]) -> None:
    for name, line in part.sort_values(key).groupby("line", sort=False):
        look: dict[str, Any] = {"color": styles[name][0], "marker": "o", "linestyle": "none"}
        if line[key].isna().all():
            look |= {"marker": "*", "markersize": 14}
        elif line[key].dtype.kind in "if":
            look |= {"linestyle": styles[name][1]}
        ax.plot(line["x"], line["y"], label=literal(name, 100) if len(styles) > 1 else None, **look)
        _label(ax, line, key)


def _cloud(ax: Axes, part: pd.DataFrame, key: str) -> None:
    """Too many for lines: every point, and the few that no other beats on both counts."""
    has_key = part[key].notna()
    ax.plot("x", "y", "o", data=part[has_key], ms=4, c="#6699CC", alpha=0.6, label="A sweep point")
    if not has_key.all():
        label = f"Without {literal(key)}"
        ax.plot("x", "y", "*", data=part[~has_key], ms=9, c="#997700", label=label)
    ordered = part.assign(unfairness=part["x"].abs().round(9)).dropna(subset=["x", "y"])
    ordered = ordered.sort_values(["unfairness", "y"], ascending=[True, False])
    best = ordered[~(ordered["y"] <= ordered["y"].cummax().shift())]
    label = "None is both fairer and more useful"
    ax.plot("x", "y", "o-", data=best, ms=7, c="#222255", fillstyle="none", label=label)
    _label(ax, best, key)


def _label(ax: Axes, points: pd.DataFrame, key: str) -> None:
    every = max(1, -(-len(points) // _MOST_LABELS))
    for value, x, y in points[[key, "x", "y"]].dropna().to_numpy()[::every]:
        text = wrapped(spelled(value))
        ax.annotate(text, (x, y), (4, 4), textcoords="offset points", fontsize=8, color="0.3")

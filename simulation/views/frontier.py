"""What fairness costs across a sweep."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulation.loop.schema import Schema
from simulation.scenario.goal import Goal
from simulation.views.labels import label_of, literal, names_of, spelled, wrapped
from simulation.views.style import GOAL, finished, keep_noise_small, line_styles, panel_for_each
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.indifference import Indifference

_FAIRNESS = {
    "vd": ("rvd", "proportional"),
    "tvd": ("tvd", "proportional"),
    "delta_gap": ("delta_gap", "no bias"),
}
"""By the results' main measure."""
_MOST_LINES = 5
_MOST_LABELS = 12


def sweep_frontier(evidence: Evidence) -> Figure | None:
    """Over the whole run, if anything was re-ranked."""
    results, rows = evidence.results, evidence.overall
    if not (rows["value"][rows["measure"] == "kept"] < 1).any():
        return None
    goal, costs = evidence.goal, evidence.costs
    fairness = goal.measure if goal else _FAIRNESS[evidence.schema.main][0]
    if Indifference(evidence).everywhere() and not evidence.goal:
        costs = sorted(costs, key=lambda name: name == "accepted")
    settings = rows[rows["measure"] == "kept"][results.keys]
    found = {
        name: settings.merge(rows[rows["measure"] == name], "left")
        for name in (fairness, *costs, "kept")
    }
    utility = next((name for name in costs if found[name]["value"].notna().all()), "kept")
    cost, is_paired = found[utility], results.effects is not None
    # Arms share their noise, so their own intervals would overlap far more than they should.
    margin = cost["high"] - cost["effect"] if is_paired else cost["value_high"] - cost["value"]
    points = cost[results.keys].assign(x=found[fairness]["value"], y=cost["value"], margin=margin)
    longest = sorted(results.swept, key=lambda key: -points[key].nunique())
    key = next((key for key in longest if key.startswith("rerank")), longest[0])
    title = f"{results.name}: {'over the whole run, ' * (evidence.steps > 1)}k = {evidence.k}"
    if margin.notna().any():
        title += (
            "\nBars are 95% intervals"
            + f" of the difference from {evidence.words.baseline}" * is_paired
        )
    others = [other for other in results.swept if other != key]
    return frontier(points, evidence.schema, utility, key, others, title, goal)


def frontier(
    points: pd.DataFrame,
    schema: Schema,
    utility: str,
    key: str,
    others: list[str],
    title: str,
    goal: Goal | None = None,
) -> Figure:
    """Utility `y` against fairness `x` along a swept key, which a star discards."""
    fairness, fair = _FAIRNESS[schema.main]
    label = label_of(schema[goal.measure]) if goal else f"{schema[fairness].label}; 0 is {fair}"
    points = points.assign(line=names_of(points, ["arm", *others]))
    figure, parts = panel_for_each(points, "recommender", width=5, height=4.2)
    styles = line_styles(list(points["line"].unique()), are_recommenders=False)
    for ax, part in parts:
        if len(styles) > _MOST_LINES:
            _cloud(ax, part, key, marks_the_best=goal is None)
        else:
            _lines(ax, part, key, styles)
        ax.vlines(
            part["x"], part["y"] - part["margin"], part["y"] + part["margin"], "0.6", lw=1, zorder=1
        )
        for bound in goal.stated_bounds if goal else ():
            ax.axvline(bound, label="Goal", **GOAL)
        ax.set(xlabel=label, ylabel=label_of(schema[utility]))
        ax.set_title(f"{ax.get_title()}, by {literal(key)}", fontsize=11)
        ax.margins(0.12)
        keep_noise_small(ax, goal.measure if goal else fairness, "x")
        keep_noise_small(ax, utility)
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


def _cloud(ax: Axes, part: pd.DataFrame, key: str, marks_the_best: bool) -> None:
    """Too many for lines: every point, and the few that no other beats on both counts."""
    has_key = part[key].notna()
    ax.plot("x", "y", "o", data=part[has_key], ms=4, c="#6699CC", alpha=0.6, label="A sweep point")
    if not has_key.all():
        label = f"Without {literal(key)}"
        ax.plot("x", "y", "*", data=part[~has_key], ms=9, c="#997700", label=label)
    if not marks_the_best:
        return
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

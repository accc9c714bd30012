"""Figures of a study on ratings, after Wundervald's: at the last step and the largest k."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from simulation.views.style import COLOURS, LABELS, finished, line_styles, literal, panels, tidy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = ("clusters", "delta_gap", "frequency", "mae")

_MOST_PANELS = 12


def listening_figures(
    metrics: pd.DataFrame, popularity: pd.DataFrame, title: str
) -> Iterator[tuple[str, "Figure"]]:
    """`popularity` is the results' table of that name, for the runs of `metrics`."""
    last, by_popularity = (
        table[table["step"] == table.groupby("arm")["step"].transform("max")]
        for table in (metrics[metrics["k"] == metrics["k"].max()], popularity)
    )
    replicates = last["replicate"].nunique()
    over = f"k = {last['k'].iloc[0]}, " + (
        f"mean of {replicates} replicates" if replicates > 1 else "one replicate"
    )
    colours = {
        arm: style[0] for arm, style in line_styles(list(last["arm"].unique()), False).items()
    }
    yield "clusters", _clusters(by_popularity, f"{title}: popularity of items")
    yield "delta_gap", _lift(last, colours, f"{title}: popularity lift, {over}")
    yield "frequency", _frequency(by_popularity, colours, f"{title}: what is listed, {over}")
    if last["mae"].notna().any():
        yield "mae", _errors(last.dropna(subset="mae"), f"{title}: mean absolute error, {over}")


def _clusters(table: pd.DataFrame, title: str) -> "Figure":
    """Of the first run that has clusters."""
    table = table if (table["cluster"] < 0).all() else table[table["cluster"] >= 0]
    run = next(iter(table.groupby(["arm", "recommender", "replicate"], sort=False)))[1]
    figure, (ax,) = panels(1, width=7.5, height=4.2)
    for cluster, part in run.groupby("cluster"):
        least, most = part["listeners"].agg(["min", "max"])
        span = f"{least}" if least == most else f"{least} to {most}"
        share = part["items"].sum() / run["items"].sum()
        label = (
            f"Cluster {cluster + 1}: {span} listeners, {share:.1%} of items"
            if cluster >= 0
            else None
        )
        colour = COLOURS[(cluster + 1) % len(COLOURS)]
        ax.plot(part["listeners"], part["items"], "o", markersize=4, color=colour, label=label)
    ax.set(xscale="log", yscale="log", xlabel="Listeners of an item", ylabel="Items with that many")
    tidy(ax)
    return finished(figure, title)


def _lift(last: pd.DataFrame, colours: dict[str, str], title: str) -> "Figure":
    """Whiskers span the replicates."""
    parts = list(last.groupby("recommender", sort=False))[:_MOST_PANELS]
    figure, grid = panels(len(parts), width=4.2, height=3)
    groups, width = list(last["user_group"].unique()), 0.8 / len(colours)
    for ax, (recommender, part) in zip(grid, parts, strict=True):
        for arm, runs in part.groupby("arm", sort=False):
            lift = (
                runs.groupby("user_group")["delta_gap"].agg(["mean", "min", "max"]).reindex(groups)
            )
            spread = [(lift["mean"] - lift["min"]).abs(), (lift["max"] - lift["mean"]).abs()]
            places = np.arange(len(groups)) - 0.4 + width * (list(colours).index(arm) + 0.5)
            bars = ax.bar(
                places,
                lift["mean"],
                width,
                yerr=spread,
                color=colours[arm],
                label=literal(arm),
                error_kw={"linewidth": 0.8},
            )
            ax.bar_label(bars, fmt=lambda value: f"{round(value):d}", fontsize=8, padding=2)
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set_xticks(range(len(groups)), groups)
        ax.set(
            title=literal(recommender), xlabel="Users' mainstreaminess", ylabel=LABELS["delta_gap"]
        )
        ax.margins(y=0.15)
        ax.use_sticky_edges = False
        tidy(ax)
    return finished(figure, title)


def _frequency(table: pd.DataFrame, colours: dict[str, str], title: str) -> "Figure":
    parts = list(table.groupby("recommender", sort=False))[:_MOST_PANELS]
    figure, grid = panels(len(parts), width=4.2, height=3.3)
    for ax, (recommender, part) in zip(grid, parts, strict=True):
        for arm, runs in part.groupby("arm", sort=False):
            sums = runs.groupby("listeners")[["recommended", "items"]].sum()
            times = sums["recommended"] / sums["items"]
            ax.plot(times, "o", markersize=3, alpha=0.7, color=colours[arm], label=literal(arm))
        ax.set(
            title=literal(recommender), xlabel="Listeners of an item", ylabel="Lists that it is in"
        )
        tidy(ax)
    return finished(figure, title)


def _errors(last: pd.DataFrame, title: str) -> "Figure":
    """A table. Re-ranking changes no prediction, so only the listed items' error can move."""
    groups = list(last["user_group"].unique())
    means = last.groupby(["recommender", "arm", "user_group"], sort=False)[
        ["mae_listed", "mae"]
    ].mean()
    header = [
        "Recommender",
        "Arm",
        *(f"Listed:\n{group}" for group in groups),
        "All held-out\nratings",
    ]
    rows = [
        [literal(recommender, 20), literal(arm, 20)]
        + [
            "-" if np.isnan(value) else f"{value:.4g}" if value < 10 else f"{value:.1f}"
            for value in (*part["mae_listed"], part["mae"].iloc[-1])
        ]
        for recommender, arms in means.groupby(level="recommender", sort=False)
        for arm, part in arms.groupby(level="arm", sort=False)
    ]
    figure, (ax,) = panels(1, width=9, height=0.3 * len(rows) + 0.9)
    ax.axis("off")
    table = ax.table(
        rows,
        colLabels=header,
        bbox=ax.get_position().unit(),
        cellLoc="right",
        colLoc="right",
        edges="horizontal",
    )
    table.auto_set_font_size(False)
    for (row, _), cell in table.get_celld().items():
        cell.set(edgecolor="0.8", height=1.8 if row == 0 else 1)
        cell.set_text_props(fontsize=10, fontweight="bold" if row == 0 else "normal")
    figure.supxlabel(
        "A quota changes no prediction: a fall among listed items is selection, not accuracy.",
        fontsize=9,
        color="0.35",
    )
    return finished(figure, title)

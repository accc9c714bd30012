"""Figures of a study on ratings, after Wundervald's: at the last step and the largest k."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from metrics.catalog import BUILT_IN
from simulation.data.plays.plays import MAINSTREAMINESS
from simulation.views.labels import literal, over_replicates
from simulation.views.style import (
    COLOURS,
    finished,
    line_styles,
    mean_and_range,
    panel_for_each,
    panels,
)

FIGURES = ("clusters", "delta_gap", "frequency", "mae")


def listening_figures(
    metrics: pd.DataFrame, popularity: pd.DataFrame, title: str
) -> Iterator[tuple[str, Figure]]:
    """`popularity` is the results' table of that name, for the runs of `metrics`."""
    last, by_popularity = (
        table[table["step"] == table.groupby("arm")["step"].transform("max")]
        for table in (metrics[metrics["k"] == metrics["k"].max()], popularity)
    )
    over = f"k = {last['k'].iloc[0]}, {over_replicates(last['replicate'].nunique())}"
    over = f"last step, {over}" if metrics["step"].any() else over
    styles = line_styles(list(last["arm"].unique()), are_recommenders=False)
    colours = {arm: colour for arm, (colour, _) in styles.items()}
    yield "clusters", _clusters(popularity, f"{title}: popularity of items")
    yield "delta_gap", _lift(last, colours, f"{title}: popularity lift, {over}")
    yield "frequency", _frequency(by_popularity, colours, f"{title}: what is listed, {over}")
    if last["mae"].notna().any():
        yield "mae", _errors(last, f"{title}: mean absolute error, {over}")


def _clusters(table: pd.DataFrame, title: str) -> Figure:
    """Of the first run and step that has clusters."""
    table = table if (table["cluster"] < 0).all() else table[table["cluster"] >= 0]
    runs = table.groupby(["arm", "recommender", "replicate", "step"], sort=False)
    (arm, _, _, step), run = next(iter(runs))
    figure, (ax,) = panels(1, width=7.5, height=4.2)
    ax.set_title(
        f"In the first run of the arm {literal(arm, 60)}, at step {step}", fontsize=9, color="0.35"
    )
    for cluster, part in run.groupby("cluster"):
        least, most = part["listeners"].agg(["min", "max"])
        span = f"{least}" if least == most else f"{least} to {most}"
        share = part["items"].sum() / run["items"].sum()
        label = f"Cluster {cluster + 1}: {span} listeners, {share:.1%} of items" * (cluster >= 0)
        colour = COLOURS[(cluster + 1) % len(COLOURS)]
        ax.plot(part["listeners"], part["items"], "o", markersize=4, color=colour, label=label)
    ax.set(xscale="log", yscale="log", xlabel="Listeners of an item", ylabel="Items with that many")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")
    return finished(figure, title)


def _lift(last: pd.DataFrame, colours: dict[str, str], title: str) -> Figure:
    """Whiskers span the replicates."""
    figure, parts = panel_for_each(last, "recommender", width=4.2, height=3)
    groups, width = list(last["user_group"].unique()), 0.8 / len(colours)
    for ax, part in parts:
        for arm, runs in part.groupby("arm", sort=False):
            lift = mean_and_range(runs["delta_gap"], runs["user_group"]).reindex(groups)
            spread = [(lift["mean"] - lift["min"]).abs(), (lift["max"] - lift["mean"]).abs()]
            places = np.arange(len(groups)) - 0.4 + width * (list(colours).index(arm) + 0.5)
            look: dict[str, Any] = {"color": colours[arm], "error_kw": {"linewidth": 0.8}}
            bars = ax.bar(places, lift["mean"], width, yerr=spread, label=literal(arm, 100), **look)
            ax.bar_label(bars, fmt=lambda value: f"{round(value):d}", fontsize=8, padding=2)
        ax.axhline(0, color="black", linewidth=0.8)
        is_usual = groups == [*MAINSTREAMINESS, "all"]
        ax.set_xticks(
            range(len(groups)), list(map(literal, groups)), rotation=0 if is_usual else 40
        )
        ax.set(
            xlabel="Users' mainstreaminess" if is_usual else "Users' group",
            ylabel=BUILT_IN["delta_gap"].label,
        )
        ax.margins(y=0.15)
        ax.use_sticky_edges = False
    return finished(figure, title)


def _frequency(table: pd.DataFrame, colours: dict[str, str], title: str) -> Figure:
    figure, parts = panel_for_each(table, "recommender", width=4.2, height=3.3)
    for ax, part in parts:
        for arm, runs in part.groupby("arm", sort=False):
            sums = runs.groupby("listeners")[["recommended", "items"]].sum()
            times = sums["recommended"] / sums["items"]
            ax.plot(
                times, "o", markersize=3, alpha=0.7, color=colours[arm], label=literal(arm, 100)
            )
        ax.set(xlabel="Listeners of an item", ylabel="Lists that it is in")
    return finished(figure, title)


def _errors(last: pd.DataFrame, title: str) -> Figure:
    """A table. Re-ranking changes no prediction, so only the listed items' error can move."""
    groups = list(last["user_group"].unique())
    of_groups = [f"Listed:\n{literal(each)}" for each in groups]
    header = ["Recommender", "Arm", *of_groups, "All held-out\nratings"]
    rows = []
    for recommender, arms in last.groupby("recommender", sort=False):
        for arm, runs in arms.groupby("arm", sort=False) if arms["mae"].notna().any() else ():
            listed, held_out = (
                mean_and_range(runs[m], runs["user_group"])["mean"] for m in ("mae_listed", "mae")
            )
            values = [*listed.reindex(groups), held_out["all"]]
            rows.append([literal(recommender), literal(arm, 100), *map(_rounded, values)])
    columns = ("\n".join(cells).splitlines() for cells in zip(header, *rows, strict=True))
    widths = np.array([max(map(len, lines)) + 4 for lines in columns])
    figure, (ax,) = panels(1, width=max(9, 0.095 * widths.sum()), height=0.3 * len(rows) + 0.9)
    ax.axis("off")
    look: dict[str, Any] = {"cellLoc": "right", "colLoc": "right", "edges": "horizontal"}
    shares, whole = list(widths / widths.sum()), ax.get_position().unit()
    table = ax.table(rows, colLabels=header, colWidths=shares, bbox=whole, **look)
    table.auto_set_font_size(False)
    for (row, _), cell in table.get_celld().items():
        cell.set(edgecolor="0.8", height=1.8 if row == 0 else 1)
        cell.set_text_props(fontsize=10, fontweight="bold" if row == 0 else "normal")
    note = "A quota changes no prediction: a fall among listed items is selection, not accuracy."
    figure.supxlabel(note, fontsize=9, color="0.35")
    return finished(figure, title)


def _rounded(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.{3 if value < 10 else 1}f}"

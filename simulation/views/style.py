"""The look that all figures share."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from models.catalog import RECOMMENDERS

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LABELS = {
    "vd": "Visibility disparity",
    "vd_excess": "VD above random lists",
    "rvd": "Relative VD",
    "mv": "Minority share of lists",
    "exposure": "Minority share of exposure",
    "same_group": "Own-group share of lists",
    "mrrd": "Top-rank disparity (MRRD)",
    "exposure_gini": "Gini of exposure",
    "delta_gap": "Popularity lift (ΔGAP, %)",
    "profile_popularity": "Popularity of profiles",
    "popularity_gini": "Gini of popularity",
    "coverage": "Share of items listed",
    "mr": "Minority ratio",
    "hr": "Homophily ratio",
    "deg_mr": "Minority's relative degree",
    "cc": "Clustering coefficient",
    "degree_gini": "Gini of degree",
    "hits_eligible": "Hit rate",
    "hits_gap": "Hit rate gap",
    "recall": "Recall",
    "ndcg": "NDCG",
    "kept": "Share of the plain lists kept",
    "accepted": "Offers accepted",
    "offered_minority": "Minority share of offers",
    "accepted_minority": "Minority share of accepted",
}

# Okabe and Ito's colours, which colour-blind readers can tell apart; then the same, dashed.
COLOURS = ["#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
DASHES = ["-", "--", ":", "-."]


def line_styles(names: list[str], are_recommenders: bool) -> dict[str, tuple[str, str]]:
    """Colour and dashes. A built-in recommender looks the same in every figure."""
    known = (
        ["random", *sorted(RECOMMENDERS.keys() - {"random"}, key=_learned_first)]
        if are_recommenders
        else []
    )
    taken = {name: known.index(name) for name in names if name in known}
    free = (place for place in range(len(known) + len(names)) if place not in taken.values())
    places = {name: taken[name] if name in taken else next(free) for name in names}
    return {
        name: (COLOURS[place % len(COLOURS)], DASHES[place // len(COLOURS) % len(DASHES)])
        for name, place in places.items()
    }


def _learned_first(kind: str) -> tuple[bool, bool, str]:
    return ".predictors." in RECOMMENDERS[kind], ".learned." not in RECOMMENDERS[kind], kind


def mean_and_range(values: "pd.Series", by: "pd.Series") -> "pd.DataFrame":
    """Over replicates; undefined if any of them is, so that some never pass for all."""
    groups = values.groupby(by, sort=False)
    return groups.agg(["mean", "min", "max"]).where(groups.count() == groups.size(), axis="index")


def over_replicates(count: int) -> str:
    return f"mean of {count} replicates" if count > 1 else "one replicate"


def legend_columns(labels: Iterable[str], inches: float) -> int:
    return max(1, int(inches / (0.7 + 0.09 * max(map(len, labels)))))


def tidy(ax: "Axes") -> None:
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)


def literal(text: object, most: int = 40) -> str:
    """A user's text as a label: Matplotlib would read `$...$` as maths and hide `_...`."""
    shown = " ".join(str(text).split())
    shown = shown if len(shown) <= most else shown[: most - 1] + "…"
    return " " * shown.startswith("_") + shown.replace("$", r"\$")


def wrapped(text: object, width: int = 22) -> str:
    """On several lines, since cutting could leave two labels the same."""
    return "\n".join(textwrap.wrap(literal(text, 8 * width), width))


def panels(count: int, width: float, height: float) -> tuple["Figure", list["Axes"]]:
    """In rows of up to three, each of this size in inches."""
    from matplotlib.figure import Figure

    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = Figure(
        figsize=(max(columns * width, 6.5), rows * height + 0.5), dpi=130, layout="constrained"
    )
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def finished(figure: "Figure", title: str) -> "Figure":
    """With a title, and one legend for all panels."""
    lines = {
        name: line
        for ax in figure.axes
        for line, name in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    handles, labels = list(lines.values()), list(lines)
    if labels:
        columns = legend_columns(labels, figure.get_figwidth())
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    figure.suptitle(title, fontweight="bold")
    return figure

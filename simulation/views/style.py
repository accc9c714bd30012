"""The look that all figures share."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metrics.measure import Measure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
MOST_PANELS = 12
DASHES = ["-", "--", "-.", ":"]
CHANCE: dict[str, Any] = {
    "color": "black",
    "linestyle": (0, (1, 2)),
    "linewidth": 1.2,
    "label": "Expected by chance",
}

# Paul Tol's. Seven hues are about all that stay distinct, so those who take these are dashed.
_MORE_COLOURS = ["#332288", "#CC6677", "#44AA99", "#999933", "#882255", "#88CCEE", "#117733"]
# From his other schemes, so that no arm looks just like a recommender.
_OF_ARMS = ["#222255", "#EE99AA", "#997700", "#6699CC", "#994455", "#66CCEE", "#225522"]
_LEARNED = ["random", "bpr", "fairdrop", "gcn", "lightgcn", "neumf", "ngcf"]
_UNTRAINED = ["adamic_adar", "popularity", "ppr", "jaccard", "common_neighbors", "salsa"]
_PLACES = {name: place for place, name in enumerate([*_LEARNED, *_UNTRAINED])}
# These never meet the models whose colours they share, which need a social network.
_PLACES |= {"user_item_avg": 2, "user_knn": 3, "user_knn_avg": 4, "nmf": 5}


def line_styles(names: list[str], are_recommenders: bool) -> dict[str, tuple[str, str]]:
    """Colour and dashes. A built-in recommender looks the same in every figure."""
    taken = {name: _PLACES[name] for name in names if are_recommenders and name in _PLACES}
    free = (p for p in range(are_recommenders, 2 * len(names) + 1) if p not in taken.values())
    places = {name: taken[name] if name in taken else next(free) for name in names}
    colours = [*COLOURS, *_MORE_COLOURS] if are_recommenders else _OF_ARMS
    # Arms often coincide, so all but the first are dashed, and let the others show through.
    alike = len(COLOURS) if are_recommenders else 1
    return {
        name: (
            colours[place % len(colours)],
            DASHES[0 if place < alike else 2 - place // alike % 2],
        )
        for name, place in places.items()
    }


def mean_and_range(values: pd.Series, by: pd.Series) -> pd.DataFrame:
    """Over replicates; undefined if any of them is, so that some never pass for all."""
    groups = values.groupby(by, sort=False)
    return groups.agg(["mean", "min", "max"]).where(groups.count() == groups.size(), axis="index")


def over_replicates(count: int) -> str:
    return f"mean of {count} replicates" if count > 1 else "one replicate"


def at_step(steps: pd.Series) -> str:
    return f"at step {steps.iloc[0]}" if steps.nunique() == 1 else "at the last step that has it"


def names_of(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    """A short name for each row, from those of some columns that tell rows apart."""
    telling = [
        key
        for key in keys
        if table[key].nunique(dropna=False) > 1
        or (key == "arm" and (table[key] != "default").any())
    ] or keys[-1:]
    distinct = table.groupby(telling, dropna=False, sort=False).ngroup()
    names = [
        ", ".join(
            str(value) if key in ("arm", "recommender") else f"{_short(key, keys)} {spelled(value)}"
            for key, value in zip(telling, row, strict=True)
            if pd.notna(value)
        )
        for row in table[telling][~distinct.duplicated()].to_numpy(object)
    ]
    return pd.Series(np.array(names, object)[distinct], table.index)


def _short(key: str, keys: list[str]) -> str:
    last = key.rpartition(".")[2]
    return last if sum(other.rpartition(".")[2] == last for other in keys) == 1 else key


def spelled(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def legend_columns(labels: Iterable[str], inches: float) -> int:
    return max(1, int(inches / (0.7 + 0.09 * max(map(len, labels)))))


def tidy(ax: Axes) -> None:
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


def new_figure(width: float, height: float, **options: Any) -> Figure:
    from simulation.views.canvas import Figure

    return Figure(figsize=(width, height), dpi=130, **options)


def panels(
    count: int, width: float, height: float, per_row: int | None = None
) -> tuple[Figure, list[Axes]]:
    """Each of this size in inches; by default in rows of up to three."""
    columns = min(count, per_row or (2 if count == 4 else 3))
    rows = -(-count // columns)
    figure = new_figure(max(columns * width, 7.5), rows * height + 0.5, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def finished(figure: Figure, title: str) -> Figure:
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


def label_of(measure: Measure) -> str:
    """For a figure. It may be a user's own text."""
    return literal(measure.label, 60)

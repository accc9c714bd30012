"""Figures of correlations, forecasts and effects."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from metrics.correlations import SERIES, SIGNIFICANCE
from metrics.forecast import INPUTS, LAST_VALUE
from simulation.loop.schema import Schema
from simulation.views.labels import label_of, literal, names_of
from simulation.views.style import finished, keep_noise_small, line_styles, panels

FIGURES = ("correlations", "forecast", "effects")

_MOST_ROWS = 28
_MOST_PANELS = 6
_INPUT_LABELS = ["MR", "HR", "MR and\nHR", "The other\neight", "All ten", "None: the\nlast value"]
_INPUT_NAMES = dict(zip([*INPUTS, LAST_VALUE], _INPUT_LABELS, strict=True))
_DASH = "\N{EN DASH}"


def correlated(schema: Schema) -> tuple[list[str], list[str]]:
    """The measures of the network and of the lists that a report correlates."""
    of_network, of_lists = schema.correlated
    own = (schema.side(of, schema.extra) for of in ("network", "lists"))
    return [*of_network, *next(own)], [*of_lists, *next(own)]


def correlation_maps(table: pd.DataFrame, schema: Schema, keys: list[str], title: str) -> Figure:
    """Of `correlations()` at one k: a row per series, with levels beside changes."""
    of_network, of_lists = correlated(schema)
    table, names, title = _some_rows(table, keys, title)
    maps = {
        f"{schema[measure].label}: {series}": table[
            (table["list_measure"] == measure) & (table["series"] == series)
        ]
        for measure in of_lists
        for series in SERIES
    }
    rows, columns = {name: name for name in names}, {m: label_of(schema[m]) for m in of_network}
    return heat_maps(maps, ("row", rows), ("network_measure", columns), "spearman", title, 2)


def heat_maps(
    maps: Mapping[str, pd.DataFrame],
    down: tuple[str, Mapping[Any, str]],
    across: tuple[str, Mapping[Any, str]],
    method: str | list[str],
    title: str,
    per_row: int,
) -> Figure:
    """A panel per table of correlations. Each axis is a column, and its values' labels."""
    (row_key, rows), (column_key, columns) = down, across
    lines = -(-len(maps) // per_row)
    longest = max(len(literal(name, 80)) for name in rows.values())
    slanted = max(len(str(name)) for name in columns.values()) > 8
    width = max(0.45 * len(columns), 2.4) + 0.2 + (0.075 * longest + 1.3) / per_row
    height = 0.28 * len(rows) + 0.45 + (1.7 if slanted else 0.7) / lines
    figure, grid = panels(len(maps), width, height, per_row)
    methods = [method] * len(maps) if isinstance(method, str) else method
    for place, (ax, (name, table)) in enumerate(zip(grid, maps.items(), strict=True)):
        coefficient, p = (
            table.pivot(index=row_key, columns=column_key, values=column)
            .reindex(index=list(rows), columns=list(columns))
            .to_numpy(float)
            for column in (methods[place], f"{methods[place]}_p")
        )
        shown = np.where(p < SIGNIFICANCE, coefficient, np.nan)
        image = ax.imshow(shown, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
        for (row, column), value in np.ndenumerate(shown):
            if not np.isnan(coefficient[row, column]):
                text = _DASH if np.isnan(value) else f"{value:.2f}".replace("-", "\N{MINUS SIGN}")
                colour = "white" if abs(value) > 0.6 else "black"
                ax.text(
                    column, row, text, ha="center", va="center", size=8.5, c=colour, in_layout=False
                )
        names = [literal(name, 80) for name in rows.values()] if place % per_row == 0 else []
        ax.set_yticks(range(len(names)), names, fontsize=9)
        names = list(columns.values()) if place >= len(maps) - per_row else []
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        ax.set_xticks(range(len(names)), names, fontsize=9, **slant)  # type: ignore[arg-type]
        ax.set_title("\n".join(literal(line, 60) for line in name.splitlines()), fontsize=10)
        ax.spines[:].set_color("0.8")
    kind = f"{method.title()} correlation" if isinstance(method, str) else "Correlation"
    figure.colorbar(image, ax=grid, label=kind, aspect=30, ticks=[-1, -0.5, 0, 0.5, 1])
    note = f"{_DASH} is not significant (p ≥ {SIGNIFICANCE}); a blank is flat or undefined"
    figure.supxlabel(note, fontsize=9, color="0.35")
    return finished(figure, title)


def forecast_errors(table: pd.DataFrame, keys: list[str], title: str) -> Figure:
    """Of `forecast()` at one k: a panel per arm and sweep point."""
    table, note = _spread(table.assign(panel=names_of(table, keys[:-1])), keys, _MOST_PANELS)
    parts = {(str(name), "rmse"): part for name, part in table.groupby("panel", sort=False)}
    return forecast_panels(parts, title + note)


def forecast_panels(
    parts: Mapping[tuple[str, str], pd.DataFrame], title: str, per_row: int = 2
) -> Figure:
    """Bars of an error by inputs and recommender, for tables given by heading and error."""
    figure, grid = panels(len(parts), 5.2, 2.9, per_row)
    names = list(dict.fromkeys(n for part in parts.values() for n in part["recommender"]))
    styles, width = line_styles(names, are_recommenders=True), 0.8 / len(names)
    for ax, ((heading, error), part) in zip(grid, parts.items(), strict=True):
        errors = part.pivot(index="inputs", columns="recommender", values=error)
        errors = errors.reindex(list(_INPUT_NAMES)).filter(names) * (100 if error == "mape" else 1)
        for name in errors:
            places = np.arange(len(errors)) - 0.4 + width * (names.index(name) + 0.5)
            ax.bar(places, errors[name], width, color=styles[name][0], label=literal(name, 100))
        for place in np.flatnonzero(errors.isna().all(axis="columns")).tolist():
            where = ax.get_xaxis_transform()
            ax.text(place, 0.03, "undefined", ha="center", size=8, c="0.35", transform=where)
        ax.set_xticks(range(len(errors)), list(_INPUT_NAMES.values()), fontsize=8)
        ax.set(xlabel="What the forecast uses", xlim=(-0.6, len(errors) - 0.4))
        ax.set_ylabel("MAPE (%)" if error == "mape" else "Forecast error (RMSE)")
        ax.set_title(
            "" if {name for name, _ in parts} == {"default"} else literal(heading, 60), fontsize=11
        )
        if (first := grid[[each for _, each in parts].index(error)]) is not ax:
            ax.sharey(first)
            ax.autoscale(axis="y")
    return finished(figure, title)


def main_effects(effects: pd.DataFrame, schema: Schema) -> list[str]:
    """Up to four measures that tell the most, of those that some arm changes; and any chosen."""
    changed = set(effects.loc[effects["effect"] != 0, "measure"])
    usual = [measure for measure in schema.effects if measure in changed][:4] or [schema.main]
    return usual + [measure for measure in schema.extra if measure in effects["measure"].array]


def effect_intervals(
    effects: pd.DataFrame, schema: Schema, keys: list[str], title: str, has_steps: bool
) -> Figure:
    """Of `overall` at one k: a row per arm, sweep point and recommender."""
    measures = main_effects(effects, schema)
    if len(keys) > 2 and effects["arm"].nunique() == 1:
        title += f"\n{literal(effects['arm'].iloc[0])} against the baseline"
        effects = effects.assign(arm="default")
    elif len(keys) > 2:  # a swept value may be only the baseline's
        effects = effects.assign(arm=effects["arm"] + " vs baseline")
    effects, names, title = _some_rows(effects, keys, title)
    styles = line_styles(list(effects["recommender"].unique()), are_recommenders=True)
    longest = max(len(literal(name, 80)) for name in names)
    width, height = 2.3 + 0.075 * longest / len(measures), 0.28 * len(names) + 1.2
    figure, grid = panels(len(measures), width, height, len(measures))
    for ax, measure in zip(grid, measures, strict=True):
        for name, part in effects[effects["measure"] == measure].groupby("recommender", sort=False):
            rows, colour = pd.Index(names).get_indexer(part["row"]), styles[str(name)][0]
            ax.hlines(rows, part["low"], part["high"], color=colour, linewidth=2)
            ax.plot(part["effect"], rows, "o", color=colour, markersize=5)
        ax.axvline(0, color="black", linewidth=0.8)
        labels = [literal(name, 80) if ax is grid[0] else "" for name in names]
        ax.set_yticks(range(len(names)), labels, fontsize=9)
        ax.set(ylim=(len(names) - 0.5, -0.5), xlabel="Difference from the baseline")
        when = "\nat the end" if schema[measure].over_steps == "last" else "\nover the run"
        ax.set_title(label_of(schema[measure]) + when * has_steps, fontsize=10)
        level = effects["baseline_value"][effects["measure"] == measure].mean()
        keep_noise_small(ax, measure, "x", level)
        ax.locator_params(axis="x", nbins=4)
    return finished(figure, title)


def _some_rows(
    table: pd.DataFrame, keys: list[str], title: str
) -> tuple[pd.DataFrame, list[str], str]:
    """With a column `row` of names, and no more of those than fit."""
    table = table.assign(row=names_of(table, keys))
    table, note = _spread(table, keys, max(1, _MOST_ROWS // table["recommender"].nunique()))
    return table, list(table["row"].unique()), title + note


def _spread(table: pd.DataFrame, keys: list[str], most: int) -> tuple[pd.DataFrame, str]:
    """At most so many arms and sweep points, from first to last, and a note if any are left out."""
    setting = table.groupby(keys[:-1], sort=False, dropna=False).ngroup()
    if (count := setting.max() + 1) <= most:
        return table, ""
    shown = setting.isin(np.linspace(0, count - 1, most).round())
    return table[shown], f"\n{most} of {count:,} settings, evenly spread"

"""Any measures, as a figure for a page or a column of a paper."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from simulation.errors import InputError, suggestion
from simulation.study.results import Results
from simulation.views import narrow
from simulation.views.labels import names_of, wrapped
from simulation.views.style import new_figure
from simulation.views.verdict.evidence import MOST_SETTINGS_OVER_TIME

_INCHES = {"column": 3.3, "page": 7.0}
_POINTS = 8
_MOST_SETTINGS = 40


def paper_plot(results: Results, names: Sequence[str], k: int | None, width: str) -> Figure:
    """Over time; or, of a single step or a large sweep, the whole run's value by setting."""
    if width not in _INCHES:
        raise InputError(f"{width!r} is unknown; {suggestion(width, _INCHES)}", "width")
    table, settings = results.schema.headline(results.whole, k), ["arm", *results.swept]
    table = table.assign(arm=names_of(table, settings))
    is_over_time = table["step"].any() and table["arm"].nunique() <= MOST_SETTINGS_OVER_TIME
    parts = {"": table}
    if is_over_time and not narrow.fits_one_panel(table):
        parts = {f", under {name}": runs for name, runs in table.groupby("recommender", sort=False)}
    panels = [(name, suffix) for name in names for suffix in parts]
    columns = min(len(panels), 1 if width == "column" else 2)
    rows = -(-len(panels) // columns)
    entries = table["recommender"].nunique() + table["arm"].nunique() * is_over_time
    first = _values(results, names[0], k)
    is_a_list = not (is_over_time or narrow.numeric_key(first, results.swept))
    if is_a_list and (count := first["setting"].nunique()) > _MOST_SETTINGS:
        raise InputError(
            f"cannot hold {count:,} settings that no number orders; use table()", "width"
        )
    listed = 0.5 + narrow.row_inches(first) * first["setting"].nunique() if is_a_list else 0
    height = max(1.85, listed) * rows + 0.2 + 0.085 * entries
    figure, legend = new_figure(_INCHES[width], height, layout="constrained"), narrow.Legend()
    for place, (name, suffix) in enumerate(panels, 1):
        ax, measure = figure.add_subplot(rows, columns, place), results.schema[name]
        label = (
            measure.label
            + suffix
            + f"@{table['k'].iloc[0]}" * (measure.of == "lists" and not suffix)
        )
        if is_over_time:
            legend |= narrow.over_steps(ax, parts[suffix], measure)
            ax.set_ylabel(wrapped(label, 24))
            continue
        values = _values(results, name, k)
        if key := narrow.numeric_key(values, results.swept):
            legend |= narrow.along(ax, values, key, name, results.swept)
            ax.set_ylabel(wrapped(label, 24))
        else:
            legend |= narrow.by_setting(ax, values, name)
            ax.set_xlabel(wrapped(label, 36))
    return narrow.finished(figure, legend, _POINTS)


def _values(results: Results, name: str, k: int | None) -> pd.DataFrame:
    rows = results.schema.headline(results.overall, k)
    rows = rows[rows["measure"] == name]
    return rows.assign(
        low=rows["value_low"],
        high=rows["value_high"],
        setting=names_of(rows, ["arm", *results.swept]),
    )

"""Several simulations at the same step, as the live view's pictures and tables."""

from collections.abc import Mapping
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from simulation.errors import InputError
from simulation.model import Simulation
from simulation.views import narrow
from simulation.views.labels import literal, wrapped
from simulation.views.notebook.picture import draw_network, drawn_groups, drawn_rows, network_legend
from simulation.views.notebook.placement import MOST_PEOPLE
from simulation.views.quantities import amount
from simulation.views.style import new_figure
from simulation.views.templates import template

Sims = Mapping[str, Simulation]
"""By heading."""

_SHOWN = {
    "vd": ("offered_minority", "mv", "vd", "hr", "deg_mr", "degree_gini"),
    "tvd": ("impact_ratio", "tvd", "same_group", "hr", "degree_gini"),
    "delta_gap": ("delta_gap", "coverage", "popularity_gini"),
}
"""By the main measure."""
_MOST_PANELS = 5
_RANKS = 8


def networks(sims: Sims, person: str) -> bytes | None:
    """With one person ringed. Ratings have no picture."""
    if _last(sims).study.domain != "people":
        return None
    columns = len(sims) if len(sims) <= 3 else -(-len(sims) // 2)
    rows = -(-len(sims) // columns)
    figure = new_figure(max(3.1 * columns, 6.6), 3.2 * rows + 0.75, layout="constrained")
    labels = list(dict.fromkeys(n for sim in sims.values() for n in drawn_groups(sim).labels))
    for place, (name, sim) in enumerate(sims.items(), 1):
        ax = figure.add_subplot(rows, columns, place)
        who = draw_network(ax, sim, person, scale=0.6, labels=labels)
        ax.set_title(literal(name), fontweight="bold", fontsize=11)
    network_legend(figure, figure.axes, columns=4).set_title(who, FontProperties(size=9))
    return _png(figure)


def measures(sims: Sims) -> bytes:
    """A line for each simulation, on axes that run to the last step."""
    table, schema = _so_far(sims), _last(sims).study.schema
    names = _defined(table, sims)[:_MOST_PANELS]
    figure, legend = new_figure(2.6 * len(names), 2.5, layout="constrained"), narrow.Legend()
    last = max(sim.settings.steps for sim in sims.values()) - 1
    for ax, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        legend |= narrow.over_steps(ax, table.assign(time=table["step"]), schema[name])
        ticks = np.unique(np.linspace(0, last, 4).round().astype(int))
        ax.set_xticks(ticks, ticks)
        ax.set_xlim(-0.03 * last - 0.1, last + 0.1)
        ax.set_title(wrapped(schema[name].label, 30), fontsize=10, loc="left")
    return _png(narrow.finished(figure, legend, 9))


def current_values(sims: Sims) -> str:
    table, schema = _so_far(sims), _last(sims).study.schema
    now = table.groupby("arm", sort=False).tail(1)
    rows = {schema[n].label: [amount(value, n) for value in now[n]] for n in _defined(table, sims)}
    if "accepted" in table:
        totals = table.groupby("arm", sort=False)["accepted"].sum(min_count=1)
        rows["Offers accepted so far"] = [amount(total, "accepted") for total in totals]
    caption = f"Now, in lists of {table['k'].iloc[0]}"
    return _html(
        caption, list(sims), {name: [(cell, "") for cell in row] for name, row in rows.items()}
    )


def people_to_pick(sims: Sims) -> tuple[str, ...]:
    sim = _last(sims)
    return tuple(map(str, sim.graph.ids[_pickable(sim)]))


def most_affected(sims: Sims) -> str:
    """Someone whose list shows well what a quota does."""
    sim = _last(sims)
    rows = _pickable(sim)
    changed = (sim.lists.items[rows, :_RANKS] != sim.lists.plain[rows, :_RANKS]).sum(axis=1)
    return str(sim.graph.ids[rows[changed.argmax()]])


def lists(sims: Sims, person: str) -> str:
    """The top of one person's list in each simulation, before and after any quota."""
    columns: dict[str, list[tuple[str, str]]] = {}
    for name, sim in sims.items():
        try:
            own = sim.recommendations(person).head(_RANKS)
        except InputError:  # they are not in this arm's network
            continue
        if sim.settings.rerank:
            columns |= {f"{name}: {side}": _entries(own, side) for side in ("before", "after")}
        else:
            columns[name] = _entries(own, "after")
    rows = {
        str(rank + 1): [
            cells[rank] if rank < len(cells) else ("", "") for cells in columns.values()
        ]
        for rank in range(_RANKS)
    }
    return _html(f"The list of {person}", list(columns), rows)


def _entries(own: pd.DataFrame, side: str) -> list[tuple[str, str]]:
    """Each one's text, and its group's mark."""
    cells = []
    for row in own.to_dict("records"):
        fate = " (accepted)" if row.get("accepted") else " (declined)" if row.get("offered") else ""
        group = {True: "minority", False: "majority", None: ""}[row.get(f"{side}_minority")]
        label = f", {row[f'{side}_group']}" if f"{side}_group" in row else ""
        cells.append((f"{row[side]}{label}{fate * (side == 'after')}", "" if label else group))
    return cells


def _last(sims: Sims) -> Simulation:
    return list(sims.values())[-1]


def _pickable(sim: Simulation) -> np.ndarray:
    is_drawn = sim.study.domain == "people"
    return drawn_rows(sim)[0] if is_drawn else np.arange(min(sim.graph.size, MOST_PEOPLE))


def _so_far(sims: Sims) -> pd.DataFrame:
    """At the smallest k, which is nearest to what people see."""
    tables = (sim.study.schema.headline(sim.metrics, sim.study.k[0]) for sim in sims.values())
    return pd.concat(
        [t.assign(arm=name) for name, t in zip(sims, tables, strict=True)], ignore_index=True
    )


def _defined(table: pd.DataFrame, sims: Sims) -> list[str]:
    schema = _last(sims).study.schema.suiting(table)
    return [name for name in (*schema.extra, *_SHOWN[schema.main]) if name in table]


def _html(caption: str, columns: list[str], rows: dict[str, list[tuple[str, str]]]) -> str:
    return template("notebook/live_table.html").render(caption=caption, columns=columns, rows=rows)


def _png(figure: Figure) -> bytes:
    figure.savefig(picture := BytesIO(), format="png", dpi=96)
    return picture.getvalue()

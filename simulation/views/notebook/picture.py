"""A simulation as it stands: its network, and its measures so far."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure

from metrics.measure import Measure
from models import Draws
from simulation.data import pairs
from simulation.errors import InputError
from simulation.loop.worlds.social import SocialWorld
from simulation.model import Simulation
from simulation.validation import as_list
from simulation.views.labels import label_of, literal
from simulation.views.notebook.placement import Placement
from simulation.views.over_time import draw_series, label_time
from simulation.views.style import line_styles, new_figure

_USUAL = {
    "people": ("vd", "mv", "hr", "degree_gini"),
    "ratings": ("delta_gap", "coverage", "popularity_gini"),
}
_GROUPS = {"Majority": (False, "#0072B2", "o"), "Minority": (True, "#E69F00", "D")}
_LINKS = {  # colour, width and opacity
    "Older link": ("#999999", 0.5, 0.4),
    "New link": ("#009E73", 0.9, 0.9),
    "Accepted earlier": ("#CC79A7", 0.6, 0.7),
    "Accepted at this step": ("black", 0.9, 0.85),
}


def picture(sim: Simulation, network: bool, names: Sequence[str] | None, k: int | None) -> Figure:
    if k is not None and k not in sim.study.k:
        raise InputError(f"is measured only at {sim.study.k}, not at {k!r}", "k")
    schema = sim.study.schema
    table = schema.headline(sim.metrics, k)
    names = [*_USUAL[schema.kind], *schema.extra] if names is None else as_list(names)
    schema.refuse_unknown(table, names)
    measures, network = [schema[name] for name in names], network and schema.kind == "people"
    widths = [6.2] * network + [4.6] * bool(measures)
    if not widths:
        raise InputError("there is neither a network nor a measure to draw")
    figure = new_figure(sum(widths), max(6.6, 1.6 * len(measures)), layout="constrained")
    parts = figure.subfigures(1, len(widths), width_ratios=widths, squeeze=False)[0]
    if network:
        _draw_network(parts[0], sim)
    if measures:
        _draw_measures(parts[-1], table, measures)
    step, time = sim.steps_done - 1, sim.world.time
    when = f"step {step}" + (f" ({time})" if time != step else "")
    arm = "" if sim.settings.name == "default" else f", {literal(sim.settings.name)}"
    figure.suptitle(f"{literal(sim.recommender_name)}{arm}: {when}", fontweight="bold")
    return figure


def _draw_measures(part: SubFigure, table: pd.DataFrame, measures: list[Measure]) -> None:
    axes = part.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
    styles = line_styles([table["recommender"].iloc[0]], are_recommenders=True)
    chance = None
    for ax, measure in zip(axes, measures, strict=True):
        chance = draw_series(ax, table, measure, "recommender", styles).get(None, chance)
        ax.set_title(label_of(measure), fontsize=10, loc="left")
    axes[0].set_title(f"k = {table['k'].iloc[0]}", fontsize=9, loc="right", color="0.35")
    label_time(axes[-1], table)
    if chance is not None:
        part.legend(handles=[chance], loc="outside lower center", frameon=False)


def _draw_network(part: SubFigure, sim: Simulation) -> None:
    graph, lasts, ax = sim.graph, sim.settings.network.persists, part.subplots()
    if sim.placement is None:
        draws = Draws(sim.study.seed, sim.replicate).of("layout")
        sim.placement = Placement(draws, max(sim.settings.sizes.max(), graph.size))
    rows, places = sim.placement.of(graph, 0 if lasts else sim.steps_done)
    _draw_links(ax, sim, graph.people[rows], places)
    sizes = 14 + 80 * graph.degree[rows] / max(graph.degree[rows].max(), 10)
    for name, (is_minority, colour, marker) in _GROUPS.items():
        own = graph.minority[rows] == is_minority
        x, y = places[own].T
        ax.scatter(
            x, y, sizes[own], colour, marker=marker, label=name, zorder=3, lw=0.4, ec="white"
        )
    who = f"All {graph.size:,} people; the larger, the more links"
    if len(rows) < graph.size:
        who = (
            f"A sample of {len(rows):,} of {graph.size:,} people, which favours the well connected."
            f"\nThe minority is {graph.minority[rows].mean():.0%} of it, and "
            f"{graph.minority.mean():.0%} of all. The measures are of all."
        )
    ax.set_title(who, fontsize=9, color="0.35")
    ax.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    ax.axis("off")
    part.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)


def _draw_links(ax: Axes, sim: Simulation, people: np.ndarray, places: np.ndarray) -> None:
    world = sim.world
    assert isinstance(world, SocialWorld)
    links, accepted = (pairs.among(each, people) for each in (world.links, world.accepted_links))
    others = pairs.without(links, accepted)
    has_past = sim.steps_done > 1 and sim.settings.network.persists
    new = pairs.without(others, world.earlier_links) if has_past else pairs.NO_PAIRS
    fresh = pairs.without(accepted, links)
    kinds = (pairs.without(others, new), new, pairs.without(accepted, fresh), fresh)
    for chosen, (name, (colour, width, opacity)) in zip(kinds, _LINKS.items(), strict=True):
        if len(chosen):
            ends = places[np.searchsorted(people, pairs.ends(chosen))].tolist()
            label = name if has_past or name != "Older link" else "Link"
            lines = LineCollection(
                ends, colors=colour, linewidths=width, alpha=opacity, label=label
            )
            ax.add_collection(lines)

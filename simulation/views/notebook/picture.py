"""A simulation as it stands: its network, and its measures so far."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend

from metrics.measure import Measure
from models import Draws, Floats, Groups, Ints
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
    "vd": ("vd", "mv", "hr", "degree_gini"),
    "tvd": ("tvd", "impact_ratio", "hr", "degree_gini"),
    "delta_gap": ("delta_gap", "coverage", "popularity_gini"),
}
"""By the main measure."""
_COLOURS = ["#0072B2", "#E69F00", "#882255", "#56B4E9", "#D55E00", "#555555", "#999933"]
_MARKERS = "oDs^vP"
_LINKS = {  # colour, width and opacity
    "Older link": ("#999999", 0.5, 0.4),
    "New link": ("#009E73", 0.9, 0.9),
    "Accepted earlier": ("#CC79A7", 0.6, 0.7),
    "Accepted at this step": ("black", 0.9, 0.85),
}
_MOST_PLAIN_LINKS = 400


def picture(sim: Simulation, network: bool, names: Sequence[str] | None, k: int | None) -> Figure:
    if k is not None and k not in sim.study.k:
        raise InputError(f"is measured only at {sim.study.k}, not at {k!r}", "k")
    schema = sim.schema
    table = schema.headline(sim.metrics, k)
    names = [*_USUAL[schema.main], *schema.extra] if names is None else as_list(names)
    schema.refuse_unknown(table, names)
    measures, network = [schema[name] for name in names], network and schema.kind == "people"
    widths = [6.2] * network + [4.6] * bool(measures)
    if not widths:
        raise InputError("there is neither a network nor a measure to draw")
    figure = new_figure(sum(widths), max(6.6, 1.6 * len(measures)), layout="constrained")
    parts = figure.subfigures(1, len(widths), width_ratios=widths, squeeze=False)[0]
    if network:
        ax = parts[0].subplots()
        ax.set_title(draw_network(ax, sim), fontsize=9, color="0.35")
        network_legend(parts[0], [ax], columns=3)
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


def drawn_rows(sim: Simulation) -> tuple[Ints, Floats]:
    """Who is in the picture, and where."""
    if sim.placement is None:
        draws = Draws(sim.study.seed, sim.replicate).of("layout")
        sim.placement = Placement(draws, max(int(sim.settings.sizes.max()), sim.graph.size))
    return sim.placement.of(sim.graph, 0 if sim.settings.network.persists else sim.steps_done)


def drawn_groups(sim: Simulation) -> Groups:
    groups = sim.graph.groups
    return (
        Groups.of_two(groups.minority, ("Majority", "Minority")) if groups.are_two_sides else groups
    )


def draw_network(
    ax: Axes,
    sim: Simulation,
    ringed: str | None = None,
    scale: float = 1,
    labels: Sequence[str] = (),
) -> str:
    """Returns who is drawn. `ringed` is an id, and `scale` shrinks people for a small panel.

    `labels` are the groups of all panels, so that each has one look.
    """
    graph, (rows, places) = sim.graph, drawn_rows(sim)
    _draw_links(ax, sim, graph.people[rows], places)
    # Sizes go by the typical degree, or in a dense network everyone would be large.
    degree = graph.item_degree[rows]
    sizes = scale * (14 + 80 * degree / max(float(degree.max()), 6 * float(degree.mean()), 10))
    groups = drawn_groups(sim)
    for code, label in enumerate(groups.labels):
        own, name = groups.codes[rows] == code, literal(label)
        look = (labels or groups.labels).index(label)
        colour, marker = _COLOURS[look % len(_COLOURS)], _MARKERS[look % len(_MARKERS)]
        x, y = places[own].T
        ax.scatter(
            x, y, sizes[own], colour, marker=marker, label=name, zorder=3, lw=0.4, ec="white"
        )
    if (is_ringed := graph.ids[rows].astype(str) == str(ringed)).any() and ringed is not None:
        x, y = places[is_ringed].T
        ax.scatter(x, y, 150, "none", ec="#B00020", lw=2, zorder=4, label="The person picked")
    ax.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    ax.axis("off")
    if len(rows) == graph.size:
        what = "followers" if graph.is_directed else "links"
        return f"All {graph.size:,} people; the larger, the more {what}"
    shares = "Each group has about its share."
    if groups.are_two_sides:
        of_it, of_all = graph.minority[rows].mean(), graph.minority.mean()
        shares = f"The minority is {of_it:.0%} of it, and {of_all:.0%} of all."
    return (
        f"A sample of {len(rows):,} of {graph.size:,} people, which favours the well connected."
        f"\n{shares} The measures are of all."
    )


def network_legend(figure: Figure | SubFigure, axes: Sequence[Axes], columns: int) -> Legend:
    """One for all the axes, with faded links in their full colour."""
    entries = {
        n: each for ax in axes for each, n in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    legend = figure.legend(
        entries.values(),
        entries,
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=9,
    )
    for line in legend.get_lines():
        line.set(alpha=1, linewidth=1.5)
    return legend


def _draw_links(ax: Axes, sim: Simulation, people: np.ndarray, places: np.ndarray) -> None:
    world = sim.world
    assert isinstance(world, SocialWorld)
    links, accepted = (pairs.among(each, people) for each in (world.links, world.accepted_links))
    others = pairs.without(links, accepted)
    has_past = sim.steps_done > 1 and sim.settings.network.persists
    new = pairs.without(others, world.earlier_links) if has_past else pairs.NO_PAIRS
    fresh = pairs.without(accepted, links)
    kinds = (pairs.without(others, new), new, pairs.without(accepted, fresh), fresh)
    # The more links, the fainter, so that they never outweigh the people.
    fading = min(1.0, (_MOST_PLAIN_LINKS / max(sum(map(len, kinds)), 1)) ** 0.8)
    for chosen, (name, (colour, width, opacity)) in zip(kinds, _LINKS.items(), strict=True):
        if len(chosen):
            ends = places[np.searchsorted(people, pairs.ends(chosen))].tolist()
            label = name if has_past or name != "Older link" else "Link"
            lines = LineCollection(
                ends, colors=colour, linewidths=width, alpha=opacity * fading, label=label
            )
            ax.add_collection(lines)

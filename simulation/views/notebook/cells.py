"""Simulations and results as the value of a notebook's cell."""

from html import escape

import pandas as pd

from simulation.loop.schema import COSTS
from simulation.model import Simulation
from simulation.study.results import Results


def simulation_html(sim: Simulation) -> str:
    if not sim.rows:
        return _captioned(sim, None)
    schema = sim.schema
    table = schema.headline(sim.metrics).set_index(["step", "k"])
    table = table.filter(["nodes", "edges", *schema.summary, *COSTS, *schema.extra])
    return _captioned(sim, table.dropna(axis="columns", how="all"))


def results_html(results: Results) -> str:
    summary = results.summary() if len(results.metrics) else None
    return results.verdict._repr_html_() + _captioned(results, summary)


def _captioned(subject: object, table: pd.DataFrame | None) -> str:
    caption = f'<p class="tex2jax_ignore mathjax_ignore">{escape(repr(subject)[1:-1])}</p>'
    if table is None:
        return caption
    return caption + table.to_html(max_rows=30, float_format="{:z.3f}".format, na_rep="")

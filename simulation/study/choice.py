"""Which arm or sweep point answers a scenario's goal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from metrics import choice
from simulation.scenario.goal import Goal
from simulation.scenario.sweep import spelled

if TYPE_CHECKING:
    from simulation.study.results import Results


def rankings(results: Results, goal: Goal) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each recommender, its arms and sweep points, cheapest first."""
    assert goal.cost
    schema, settings = results.schema, ["arm", *results.swept]
    table = schema.headline(results.whole, goal.k)
    table = table[~table["arm"].isin(results.manifest.get("placebos", {}).values())]  # no policies
    for name, runs in table.groupby("recommender", sort=False):
        measure, cost = schema[goal.measure], schema[goal.cost]
        yield str(name), choice.ranked(runs, settings, measure, goal.bounds, cost)


def choice_table(results: Results, goal: Goal) -> pd.DataFrame:
    settings, rows = ["arm", *results.swept], []
    for recommender, ranking in rankings(results, goal):
        asked = {
            "recommender": recommender,
            "k": goal.k,
            "measure": goal.measure,
            "cost": goal.cost,
        }
        rows.append(asked | choice.chosen(ranking, _name, settings))
    columns = ["recommender", *settings, "k", "measure", "cost", *choice.COLUMNS]
    return pd.DataFrame(rows, columns=columns).astype({"separated": "boolean"})


def _name(setting: pd.Series) -> str:
    point = tuple(setting.drop("arm").dropna().items())
    return ", ".join(filter(None, [setting["arm"], spelled(point)]))

"""Counterparts of the figures in Cao et al."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from metrics.catalog import NETWORK_PROPERTIES
from simulation.errors import InputError
from simulation.loop.schema import PEOPLE
from simulation.study.results import Results
from simulation.views.analysis import forecast_panels, heat_maps
from simulation.views.figures import noting_failures, with_points_as_arms
from simulation.views.labels import literal
from simulation.views.over_time import Panel, is_same_for_all_recommenders, time_grid

Studies = Mapping[str, Results]

_TITLES = {
    2: "How the networks evolve",
    3: "Fairness over time",
    4: "Spearman correlations with visibility disparity",
    5: "The counterfactual networks",
    6: "Visibility disparity under interventions",
    7: "How the networks evolve, in more detail",
    8: "Utility over time",
    9: "Fairness in ranking and in utility",
    10: "Minority visibility over time",
    11: "Visibility disparity in shorter lists",
    12: "Pearson correlations with visibility disparity",
    13: "Correlations of MR and HR with visibility disparity",
    14: "Forecasts of visibility disparity",
    15: "Relative visibility disparity under interventions",
}
_OF_NETWORKS = {2: ["nodes", "edges", "mr", "hr"], 5: ["mr", "hr"], 7: NETWORK_PROPERTIES[2:]}
_OF_LISTS = {3: ["vd", "svd", "rvd"], 8: ["hits"], 9: ["mrrd", "hits_diff"], 10: ["mv"]}
_UNDER_INTERVENTIONS = {6: "vd", 15: "rvd"}


def paper_figure(
    number: int, results: Results | Sequence[Results] | Studies, recommender: str = "gcn"
) -> Figure:
    """The counterpart of one of Cao et al.'s figures 2 to 15, with a column for each of `results`.

    Figures 5, 6 and 15 set a scenario's arms side by side. 4, 12 and 14 are of one `recommender`.
    """
    if number not in _TITLES:
        raise InputError(f"should be from 2 to 15, not {number!r}", "number")
    studies = _by_heading(results)
    figure = _drawn(number, studies, recommender)
    return noting_failures(figure, sum(len(each.failed) for each in studies.values()))


def _by_heading(results: Results | Sequence[Results] | Studies) -> Studies:
    if not isinstance(results, Mapping):
        listed: Sequence[Any] = results if isinstance(results, list | tuple) else [results]
        results = {getattr(each, "name", ""): each for each in listed}
        if len(results) < len(listed):
            raise InputError("share a name; give them as a mapping from headings", "results")
    if not (results and all(isinstance(each, Results) for each in results.values())):
        raise InputError("should be what run() or load_results() gives", "results")
    for heading, each in results.items():
        if each.schema.kind != "people" or each.whole.empty:
            raise InputError(f"{heading} holds no finished runs on a social network", "results")
        if each.schema.main != "vd":
            raise InputError(f"{heading} names no minority, which these figures need", "results")
    return results


def _drawn(number: int, studies: Studies, recommender: str) -> Figure:
    title = _TITLES[number]
    measures = {name: with_points_as_arms(r.whole, r.swept) for name, r in studies.items()}
    if number in _OF_NETWORKS:
        columns = {
            n: _networks(PEOPLE.headline(t), _OF_NETWORKS[number]) for n, t in measures.items()
        }
        return time_grid(columns, "arm", title, same_scale=number == 5)
    if number in _UNDER_INTERVENTIONS:
        return _interventions(measures, _UNDER_INTERVENTIONS[number], title)
    if number in _OF_LISTS or number == 11:
        return _lists(_by_arm(measures), _OF_LISTS.get(number), title, len(studies) == 1)
    analysis = _forecast if number == 14 else Results.correlations
    tables = _by_arm({n: with_points_as_arms(analysis(r), r.swept) for n, r in studies.items()})
    if not tables:
        raise InputError(f"figure {number} needs several steps", "results")
    if number == 13:
        return _mr_and_hr(tables, title)
    tables = {name: _of(recommender, table, name) for name, table in tables.items()}
    title = f"{title}, under {literal(recommender)}"
    if number == 14:
        parts = {(n, e): PEOPLE.headline(t) for e in ("mape", "rmse") for n, t in tables.items()}
        return forecast_panels(parts, title, len(tables))
    down = "network_measure", {measure: PEOPLE[measure].label for measure in NETWORK_PROPERTIES}
    maps = {name: _with_vd(table) for name, table in tables.items()}
    method = "spearman" if number == 4 else "pearson"
    return heat_maps(maps, down, _lengths(tables), method, title, len(maps))


def _forecast(results: Results) -> pd.DataFrame:
    return results.forecast(k=results.whole["k"].max())


def _by_arm(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {
        name if table["arm"].nunique() == 1 else f"{name}, {arm}": part
        for name, table in tables.items()
        for arm, part in table.groupby("arm", sort=False)
    }


def _of(recommender: str, table: pd.DataFrame, name: str) -> pd.DataFrame:
    if recommender not in table["recommender"].array:
        known = ", ".join(table["recommender"].unique())
        raise InputError(f"{name} has no {recommender!r}, only {known}", "recommender")
    return table[table["recommender"] == recommender]


def _networks(table: pd.DataFrame, measures: Sequence[str]) -> list[Panel]:
    if table["recommender"].nunique() > 1 and not is_same_for_all_recommenders(table, measures):
        table = table.assign(arm=table["arm"] + ", " + table["recommender"])
    return [Panel(table, PEOPLE[measure]) for measure in measures]


def _lists(
    tables: Mapping[str, pd.DataFrame], measures: list[str] | None, title: str, same_scale: bool
) -> Figure:
    """At the largest k that all have; or, without `measures`, VD at the smaller ones."""
    *smaller, largest = _shared_k(tables)
    rows = [(m, largest) for m in measures] if measures else [("vd", k) for k in smaller]
    columns = {
        name: [
            Panel(PEOPLE.headline(table, k), PEOPLE[measure], f"\nat k = {k}")
            for measure, k in rows or [("vd", largest)]
        ]
        for name, table in tables.items()
    }
    return time_grid(columns, "recommender", title, same_scale)


def _interventions(tables: Mapping[str, pd.DataFrame], measure: str, title: str) -> Figure:
    k = _shared_k(tables)[-1]
    names = (name for table in tables.values() for name in table["recommender"].unique())
    under = {name: f"\nunder {literal(name, 20)}" for name in names}
    columns = {
        heading: [
            Panel(_of(name, PEOPLE.headline(table, k), heading), PEOPLE[measure], suffix)
            for name, suffix in under.items()
        ]
        for heading, table in tables.items()
    }
    return time_grid(columns, "arm", f"{title}, at k = {k}")


def _mr_and_hr(tables: Mapping[str, pd.DataFrame], title: str) -> Figure:
    maps, methods = {}, []
    for measure in ("mr", "hr"):
        for method in ("pearson", "spearman"):
            for name, table in tables.items():
                rows = _with_vd(table[table["network_measure"] == measure])
                maps[f"{name}\n{measure.upper()}, {method.title()}"] = rows
                methods.append(method)
    names = {name: name for table in tables.values() for name in table["recommender"].unique()}
    return heat_maps(maps, ("recommender", names), _lengths(tables), methods, title, len(tables))


def _with_vd(correlations: pd.DataFrame) -> pd.DataFrame:
    return correlations.query("list_measure == 'vd' and series == 'levels'")


def _shared_k(tables: Mapping[str, pd.DataFrame]) -> list[int]:
    if shared := sorted(set.intersection(*(set(table["k"]) for table in tables.values()))):
        return shared
    raise InputError("have no k in common", "results")


def _lengths(tables: Mapping[str, pd.DataFrame]) -> tuple[str, dict[int, str]]:
    return "k", {k: f"VD@{k}" for k in sorted({k for t in tables.values() for k in t["k"]})}

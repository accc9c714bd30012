"""Which figures some results get."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from simulation.loop.schema import Schema, has_many_groups
from simulation.study.results import Results
from simulation.views import analysis, audit, listening, over_time, sweep
from simulation.views.frontier import sweep_frontier
from simulation.views.groups.figure import groups_figure
from simulation.views.groups.standings import standings
from simulation.views.labels import names_of
from simulation.views.paper_plot import paper_plot
from simulation.views.verdict.audit_figure import audit_figure
from simulation.views.verdict.evidence import MOST_SETTINGS_OVER_TIME, evidence_of
from simulation.views.verdict.figure import verdict_figure


def figure_names(schema: Schema) -> list[str]:
    """All that results of a kind may have."""
    if schema.kind == "audit":
        return ["verdict", "groups", *audit.FIGURES]
    of_measures = [*over_time.FIGURES, over_time.EXTRA, *sweep.FIGURES, *listening.FIGURES]
    return ["verdict", "groups", "frontier", *of_measures, *analysis.FIGURES]


def figures_of(results: Results, by_rank: Any = None) -> Iterator[tuple[str, Figure]]:
    """`by_rank` is an audit's, which its folder does not hold."""
    if results.schema.kind == "audit":
        yield "verdict", audit_figure(results)
        yield from _of_groups(results, results.metrics["k"].max())
        yield from audit.audit_figures(results, by_rank)
    elif not results.whole.empty:
        for figures in (_of_measures(results), _of_analysis(results)):
            for name, figure in figures:
                yield name, noting_failures(figure, len(results.failed))


def chosen_over_time(
    results: Results, measures: Sequence[str], k: int | None, width: str | None
) -> Figure:
    if width is not None:
        return noting_failures(paper_plot(results, measures, k, width), len(results.failed))
    table = with_points_as_arms(results.schema.headline(results.whole, k), results.swept)
    title = f"{results.name} at k = {table['k'].iloc[0]}"
    figure = over_time.plot_over_time(table, [results.schema[name] for name in measures], title)
    return noting_failures(figure, len(results.failed))


def noting_failures(figure: Figure, failed_runs: int) -> Figure:
    if failed_runs:
        note = f"Failed runs: {failed_runs}. Whatever lacks a replicate is left out."
        figure.text(0.005, 0.003, note, va="bottom", fontsize=8, color="#B00020")
    return figure


def at_last_step(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return table[table["step"] == table.groupby(keys, dropna=False)["step"].transform("max")]


def shown_correlations(results: Results) -> pd.DataFrame:
    """Those of the main measures at the largest k, without flat series."""
    table = results.schema.headline(results.correlations()).query("not flat")
    of_network, of_lists = analysis.correlated(results.schema)
    return table[table["network_measure"].isin(of_network) & table["list_measure"].isin(of_lists)]


def shown_forecast(results: Results) -> pd.DataFrame | None:
    """Anything foretells a flat series."""
    errors = results.stored_forecast()
    return None if errors is None else errors.query("not flat")


def with_points_as_arms(table: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    return table.assign(arm=names_of(table, ["arm", *swept])) if swept else table


def _of_groups(results: Results, k: int) -> Iterator[tuple[str, Figure]]:
    if has_many_groups(results.metrics) and (rows := standings(results, k)) is not None:
        yield "groups", groups_figure(rows, f"{results.name}: each group in lists of {k}")


def _of_measures(results: Results) -> Iterator[tuple[str, Figure]]:
    title, swept, schema = results.name, results.swept, results.schema
    yield "verdict", verdict_figure(results)
    yield from _of_groups(results, evidence_of(results).k)
    if swept:
        last = at_last_step(schema.headline(results.whole), results.keys)
        yield from sweep.sweep_figures(last, schema, title, results.manifest["sweep"])
        if figure := sweep_frontier(evidence_of(results)):
            yield "frontier", figure
    metrics = with_points_as_arms(results.whole, swept)
    if swept and metrics["arm"].nunique() > MOST_SETTINGS_OVER_TIME:
        return
    if on_ratings := schema.kind == "ratings":
        popularity = with_points_as_arms(results.whole_of(results.saved("popularity")), swept)
        yield from listening.listening_figures(metrics, popularity, title)
    if metrics["step"].nunique() > 1 or not (swept or on_ratings):
        yield from over_time.figures_over_time(metrics, title, schema)


def _of_analysis(results: Results) -> Iterator[tuple[str, Figure]]:
    keys, schema, at_k = results.keys, results.schema, f"k = {results.whole['k'].max()}"
    table = shown_correlations(results)
    if table["spearman"].notna().any():
        title = f"{results.name}: correlations over time at {at_k}"
        yield "correlations", analysis.correlation_maps(table, schema, keys, title)
    if (errors := shown_forecast(results)) is not None and errors["rmse"].notna().any():
        title = f"{results.name}: forecasts of visibility disparity at {at_k}"
        yield "forecast", analysis.forecast_errors(errors, keys, title)
    if results.effects is not None and len(results.effects):
        evidence = evidence_of(results)
        effects = evidence.overall.query("pairs > 0")
        title = f"{results.name}: effects at k = {evidence.k}"
        title += ", with 95% intervals" if effects["low"].notna().any() else ""
        yield "effects", analysis.effect_intervals(effects, schema, keys, title, evidence.steps > 1)

"""The report of a study or an audit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from simulation.study.results import Results
from simulation.views import analysis, over_time
from simulation.views.groups.sentences import too_small, worst_off
from simulation.views.groups.standings import standings
from simulation.views.report import setup, statistics, tables, terms
from simulation.views.report.layout import Picture, Section, page, picture
from simulation.views.verdict import course, what_if
from simulation.views.verdict.evidence import MOST_SETTINGS_OVER_TIME, Evidence, evidence_of
from simulation.views.verdict.why import METHOD, gaps, why, why_of_a_study
from simulation.views.verdict.words import Words

_OF_FIGURES: dict[str, Sequence[str]] = {
    **over_time.FIGURES,
    "frontier": ["rvd", "recall", "accepted", "kept"],
    "delta_gap": ["delta_gap"],
    "mae": ["mae", "mae_listed"],
}
_SECTIONS = {
    "Chosen measures": [over_time.EXTRA],
    "What fairness costs": ["frontier"],
    "Across the sweep": ["phase", "sweep"],
    "What people were offered": ["feedback"],
    "The network": ["network"],
    "Fairness of lists": ["visibility", "proportion", "measures", "by_rank"],
    "Who is recommended": ["lists"],
    "Popularity bias": ["delta_gap", "popularity_bias", "frequency", "clusters"],
    "Accuracy": ["accuracy", "mae"],
}


def report_page(results: Results) -> str:
    """With the figures that the folder holds."""
    settings = setup.without_folders(results.settings())
    parts: dict[str, Any] = {"sections": []}
    if results.schema.kind == "audit":
        parts |= {"facts": setup.of_an_audit(results), "judged": ["mv", results.schema.main]}
        of_groups = list(_of_groups(results, k := results.metrics["k"].max()))
        split = gaps(results, k)
        of_groups += _of_gaps(split, why(split, Words(results, k)))
        parts["sections"] = [*of_groups, *_of_measures(results), _numbers(results)]
    else:
        parts["facts"] = setup.of_a_study(results, settings)
        parts |= {} if results.whole.empty else _of_a_study(evidence_of(results))
    parts |= {"lead": _pictures(results, ["verdict"]), "failures": setup.failures(results)}
    return page(
        results.manifest, results.verdict, settings=settings, schema=results.schema, **parts
    )


def _of_a_study(evidence: Evidence) -> dict[str, Any]:
    results = evidence.results
    sections = [*_of_groups(results, evidence.k), *_of_effects(evidence)]
    sections += [*_of_gaps(gaps(results, evidence.k), why_of_a_study(evidence))]
    sections += _of_node_pools(evidence)
    sections += [*_of_measures(results), *_of_each_arm(evidence)]
    if results.observed["step"].any():
        sections += _of_statistics(results)
    return {
        "terms": list(terms.terms(evidence)),
        "recommenders": list(terms.recommenders(results)),
        "judged": [*evidence.judged, *evidence.costs],
        "sections": [*sections, _numbers(results)],
    }


def _of_groups(results: Results, k: int) -> Iterator[Section]:
    if (rows := standings(results, k)) is not None:
        sentences = [*worst_off(results, k), *too_small(results, k)]
        yield Section("Who is worst off", sentences, _pictures(results, ["groups"]))
        numbers = list(tables.group_tables(rows, k))
        yield Section("Each group's numbers", tables=numbers, is_folded=True)


def _of_gaps(rows: pd.DataFrame, sentences: Iterable[str]) -> Iterator[Section]:
    if len(rows):
        numbers = [tables.gap_table(rows)]
        yield Section("Why the gap?", [*sentences, METHOD], tables=numbers)


def _of_node_pools(evidence: Evidence) -> Iterator[Section]:
    if len(rows := what_if.beside_the_real(evidence)):
        numbers = list(tables.measure_tables("At the last step", rows, evidence.schema))
        sentences = list(what_if.stand_in(evidence))
        yield Section("Beside the real network", sentences, measures=list(rows), tables=numbers)


def _of_effects(evidence: Evidence) -> Iterator[Section]:
    results = evidence.results
    if results.effects is None or evidence.effects.empty:
        return
    how = (
        f"Each point is an arm's difference from {evidence.words.baseline}, and its line the 95% "
        "confidence interval. Among many such intervals, a few leave out 0 by chance."
    )
    if pictures := _pictures(results, ["effects"]):
        measures = analysis.main_effects(evidence.overall.query("pairs > 0"), results.schema)
        yield Section("Effects", [how], pictures, measures)
    yield Section("Every comparison", tables=list(tables.effect_tables(evidence)), is_folded=True)


def _of_measures(results: Results) -> Iterator[Section]:
    extra = list(results.schema.extra)
    of_figures = _OF_FIGURES | dict.fromkeys(("sweep", "measures"), (*results.schema.sweep, *extra))
    of_figures |= {over_time.EXTRA: extra, "phase": [results.schema.main]}
    for heading, names in _SECTIONS.items():
        if pictures := _pictures(results, names):
            measures = dict.fromkeys(m for each in pictures for m in of_figures.get(each.name, ()))
            defined = results.metrics.filter(measures).dropna(axis="columns", how="all")
            yield Section(heading, [], pictures, list(defined))


def _of_each_arm(evidence: Evidence) -> Iterator[Section]:
    """The verdict has told this already, if there is only one."""
    if 1 < len(evidence.settings) <= MOST_SETTINGS_OVER_TIME:
        accounts = list(course.each_on_its_own(evidence))
        yield Section("Each arm on its own", accounts=accounts, is_folded=True)


def _of_statistics(results: Results) -> Iterator[Section]:
    pictures = _pictures(results, ["correlations"])
    measures = analysis.correlated(results.schema)[0] if pictures else []
    sentences = list(statistics.on_correlations(results))
    yield Section("What moves together", sentences, pictures, measures, is_folded=True)
    if results.schema.main == "vd":
        sentences, pictures = (
            list(statistics.on_forecast(results)),
            _pictures(results, ["forecast"]),
        )
        yield Section("Can it be foreseen?", sentences, pictures, is_folded=True)


def _numbers(results: Results) -> Section:
    shown = results.metrics.filter([*results.schema.summary, *results.schema.extra])
    measures = list(shown.dropna(axis="columns", how="all"))
    numbers = list(tables.last_step_tables(results))
    return Section("The numbers", measures=measures, tables=numbers, is_folded=True)


def _pictures(results: Results, names: Iterable[str]) -> list[Picture]:
    files = {name: f"figures/{name}.svg" for name in names}
    return [
        picture(name, results.checked(file).read_bytes())
        for name, file in files.items()
        if file in results.manifest["files"] and (results.folder / file).is_file()
    ]

"""The report's sections, and the page that holds them."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from simulation.scenario.yaml_text import to_yaml
from simulation.study.results import Results
from simulation.views import analysis, over_time
from simulation.views.figures import last_effects
from simulation.views.labels import over_replicates, spelled
from simulation.views.report import setup, verdicts
from simulation.views.report.findings import audit_findings, findings
from simulation.views.report.quantities import number

_MOST_ROWS = 300
_OF_FIGURES: dict[str, Sequence[str]] = {
    **over_time.FIGURES,
    "phase": ["vd"],
    "frontier": ["rvd", "recall", "accepted", "kept"],
    "delta_gap": ["delta_gap"],
    "mae": ["mae", "mae_listed"],
}
_SECTIONS = {
    "Chosen measures": [over_time.EXTRA],
    "Across the sweep": ["phase", "sweep"],
    "What fairness costs": ["frontier"],
    "Fairness": ["visibility", "measures", "by_rank"],
    "Who is recommended": ["lists"],
    "Popularity bias": ["delta_gap", "popularity_bias", "frequency", "clusters"],
    "The network": ["network"],
    "Accuracy": ["accuracy", "mae"],
    "What people accepted": ["feedback"],
}


@dataclass
class Section:
    heading: str
    sentences: list[str] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)
    """SVG in base 64, by name."""
    measures: list[str] = field(default_factory=list)


def report_page(results: Results) -> str:
    """With the figures that the folder holds."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("simulation.views.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    parts = _of_an_audit(results) if results.schema.kind == "audit" else _of_a_study(results)
    parts |= {"manifest": results.manifest, "schema": results.schema}
    return environment.get_template("page.html").render(failures=setup.failures(results), **parts)


def _of_an_audit(results: Results) -> dict[str, Any]:
    return {
        "facts": list(setup.of_an_audit(results)),
        "findings": list(audit_findings(results).items()),
        "sections": list(_of_measures(results)),
        "summary": _table(results, "At each list length"),
        "settings": to_yaml(setup.without_folders(results.settings())),
    }


def _of_a_study(results: Results) -> dict[str, Any]:
    settings = setup.without_folders(results.settings())
    parts = {"facts": list(setup.of_a_study(results, settings)), "settings": to_yaml(settings)}
    if results.whole.empty:
        return parts | {"findings": [], "sections": [], "summary": None}
    effects, sections = {}, list(_of_measures(results))
    if results.effects is not None:
        effects = verdicts.on_effects(results, settings["baseline"])
        how = (
            f"Each point is an arm's difference from {settings['baseline']}. "
            "It is significant if its line, the 95% confidence interval, leaves out 0. "
            "The intervals are not corrected for the number of comparisons."
        )
        if figures := _embedded(results, ["effects"]):
            measures = analysis.main_effects(last_effects(results), results.schema)
            sections.append(Section("Effects", [how], figures, measures))
    if results.whole["step"].any():
        sections += _of_analysis(results)
    over = over_replicates(results.manifest["seeds"]["replicates"])
    return parts | {
        "findings": [*effects.items(), *findings(results).items()],
        "sections": sections,
        "summary": _table(results, f"At the last step and the largest k; {over}"),
    }


def _of_measures(results: Results) -> Iterator[Section]:
    extra = list(results.schema.extra)
    of_figures = _OF_FIGURES | dict.fromkeys(("sweep", "measures"), (*results.schema.sweep, *extra))
    of_figures[over_time.EXTRA] = extra
    for heading, names in _SECTIONS.items():
        if figures := _embedded(results, names):
            measures = dict.fromkeys(m for name in figures for m in of_figures.get(name, ()))
            defined = results.metrics.filter(measures).dropna(axis="columns", how="all")
            yield Section(heading, [], figures, list(defined))


def _of_analysis(results: Results) -> Iterator[Section]:
    figures = _embedded(results, ["correlations"])
    measures = analysis.correlated(results.schema)[0] if figures else []
    sentences = list(verdicts.on_correlations(results))
    yield Section("What moves together", sentences, figures, measures)
    if results.schema.kind == "people":
        figures = _embedded(results, ["forecast"])
        yield Section("Can it be foreseen?", list(verdicts.on_forecast(results)), figures)


def _embedded(results: Results, names: Iterable[str]) -> dict[str, str]:
    files = {name: f"figures/{name}.svg" for name in names}
    return {
        name: b64encode(results.checked(file).read_bytes()).decode()
        for name, file in files.items()
        if file in results.manifest["files"] and (results.folder / file).is_file()
    }


def _table(results: Results, caption: str) -> dict[str, Any]:
    shown = (summary := results.summary()).head(_MOST_ROWS)
    at_start = f"{results.schema.main}_at_start"
    names = {name: results.schema[name].label for name in shown if name != at_start}
    keys = shown.index.to_frame(index=False).astype(object)
    keys = keys.drop(columns="arm") if set(keys.get("arm", ())) == {"default"} else keys
    cells = {
        measure: [
            f"{v:,}" if isinstance(v, int) else number(v, measure.removesuffix("_at_start"))
            for v in shown[measure].tolist()
        ]
        for measure in shown
    }
    more = f". The first {_MOST_ROWS} of {len(summary):,} rows" if len(summary) > _MOST_ROWS else ""
    return {
        "caption": caption + more,
        "keys": list(keys),
        "columns": [names.get(name) or f"{names[results.schema.main]}, at first" for name in shown],
        "measures": list(names),
        "rows": zip(
            ([spelled(v) if pd.notna(v) else "" for v in row] for row in keys.to_numpy()),
            zip(*cells.values(), strict=True),
            strict=False,
        ),
    }

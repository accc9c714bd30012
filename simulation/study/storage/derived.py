"""The files that follow from `metrics.csv`: effects, correlations, forecast, figures and report."""

import logging
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from simulation.scenario.scenario import Scenario
from simulation.study.outputs import with_whole_numbers
from simulation.study.results import Results, load_results
from simulation.study.storage.claims import reopened
from simulation.study.storage.csv_tables import read_csv
from simulation.study.storage.folder import Folder, figure_files, is_of_runs
from simulation.views.figures import FIGURES, figures_of
from simulation.views.report.page import report_page

log = logging.getLogger("fairloop")

REPORT = "report.html"
DERIVED_FILES = ["correlations.csv", "forecast.csv", REPORT, *figure_files(FIGURES)]


def write_effects(folder: Folder, scenario: Scenario) -> Results:
    """Returns the results with them."""
    metrics = read_csv(folder.path / "metrics.csv", folder.manifest["text_columns"])
    results = Results(folder.path, folder.manifest, metrics, None)
    if metrics.empty or len(scenario.arms) == 1:
        return results
    effects = results.effects_against(scenario.baseline)
    for arm in scenario.arms:
        if arm != scenario.baseline and arm not in effects["arm"].array:
            log.warning(
                "No effects for arm %r: it shares no recommender's runs with the baseline", arm
            )
    _write_table(folder, "effects.csv", effects)
    return replace(results, effects=effects)


def write_derived(folder: Folder, results: Results) -> None:
    """All but the effects. Afterwards the manifest names just the files that there are."""
    stale = set(DERIVED_FILES) - {REPORT}
    if len(results.whole):
        tables = {"correlations.csv": results.correlations()}
        tables |= {"forecast.csv": results.forecast()} if "vd" in results.metrics else {}
        for name, table in tables.items():
            _write_table(folder, name, table)
        stale -= tables.keys()
    for name, figure in figures_of(results):
        folder.write_figure(name, figure)
        stale -= set(figure_files([name]))
    folder.remove(stale & set(folder.manifest["files"]))  # from an attempt in which runs failed
    write_report(folder, results)
    # A saved table stays in the manifest even while it is away.
    there = (n for n in folder.manifest["files"] if (folder.path / n).exists() or is_of_runs(n))
    folder.update_manifest(files=list(there))


def write_report(folder: Folder, results: Results) -> None:
    page = report_page(replace(results, manifest=folder.manifest))
    with folder.writing(REPORT) as path:
        path.write_text(page, "utf-8")


def report_again(path: str | PathLike[str]) -> Path:
    """From the stored tables, which stay as they are. It runs no code from the folder."""
    results = load_results(Path(path).expanduser())
    is_audit = "audit" in results.manifest
    files = [REPORT] if is_audit else DERIVED_FILES
    results.settings()  # refuses a damaged scenario.yaml before anything is written
    with reopened(results.path, files) as folder:
        listed = folder.manifest["files"]
        remade = [name for name in listed if name in files]
        for fault in folder.faults(name for name in remade if (folder.path / name).exists()):
            log.warning(f"{fault}, and is made again")
        for fault in folder.faults(name for name in listed if name.endswith(".parquet")):
            log.warning(f"{fault}. The command that made the folder makes it again")
        folder.update_manifest(files=list(dict.fromkeys([*listed, *files])))
        if results.has_remade_effects:
            _write_table(folder, "effects.csv", results.effects)
        (write_report if is_audit else write_derived)(folder, results)
        folder.update_manifest()
        if not results.failed:
            folder.discard_work()
    return results.path / REPORT


def _write_table(folder: Folder, name: str, table: pd.DataFrame) -> None:
    folder.write_table(name, with_whole_numbers(table, folder.manifest.get("sweep", {})))

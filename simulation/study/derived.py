"""The files that follow from `metrics.csv`: statistics, figures and the report."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from simulation.errors import log
from simulation.loop.schema import Schema
from simulation.study.evaluation import with_whole_numbers
from simulation.study.loading import load_results
from simulation.study.results import Results
from simulation.study.storage.claims import reopened
from simulation.study.storage.findings import REPORT
from simulation.study.storage.folder import Folder, figure_files, is_of_runs

_ONLY_FROM_LISTS = figure_files(["by_rank"])
_TABLES = ("overall.csv", "choice.csv", "correlations.csv", "forecast.csv")


def derived_files(schema: Schema) -> list[str]:
    """All that some results of a kind may have."""
    from simulation.views.figures import figure_names

    tables = () if schema.kind == "audit" else _TABLES
    return [*tables, REPORT, *figure_files(figure_names(schema))]


def write_derived(folder: Folder, results: Results, by_rank: Any = None) -> None:
    """All but the effects. Afterwards the manifest names just the files that there are.

    An audit's figure by rank needs `by_rank`, its minority's shares, and else stays as it is.
    """
    from simulation.views.figures import figures_of
    from simulation.views.report.page import report_page

    is_audit = results.schema.kind == "audit"
    stale = set() if is_audit else set(derived_files(results.schema)) - {REPORT}
    if not is_audit and len(results.whole):
        tables = results.overall, results.choice, results.correlations(), results.stored_forecast()
        for name, table in zip(_TABLES, tables, strict=True):
            if table is not None:
                write_table(folder, name, table)
                stale.remove(name)
    for name, figure in figures_of(results, by_rank):
        folder.write_figure(name, figure)
        stale -= set(figure_files([name]))
    folder.remove(stale & set(folder.manifest["files"]))  # from an attempt in which runs failed
    results.manifest.update(folder.manifest)  # for the new figures' checksums
    page = report_page(results)
    with folder.writing(REPORT) as path:
        path.write_text(page, "utf-8")
    # A saved table stays in the manifest even while it is away.
    there = (n for n in folder.manifest["files"] if (folder.path / n).exists() or is_of_runs(n))
    folder.update_manifest(files=list(there))


def report_again(path: str | PathLike[str]) -> Results:
    """From the stored tables, which stay as they are. It runs no code from the folder."""
    results = load_results(Path(path).expanduser())
    files = [name for name in derived_files(results.schema) if name not in _ONLY_FROM_LISTS]
    results.settings()  # refuses a damaged scenario.yaml before anything is written
    with reopened(results.folder, files) as folder:
        listed = folder.manifest["files"]
        for fault in folder.faults(n for n in listed if n in files and (folder.path / n).exists()):
            log.warning(f"{fault}, and is made again")
        for fault in folder.faults(filter(is_of_runs, listed)):
            log.warning(f"{fault}. The command that made the folder makes it again")
        folder.update_manifest(files=list(dict.fromkeys([*listed, *files])))
        if results.has_remade_effects:
            write_table(folder, "effects.csv", results.effects)
        write_derived(folder, results)
        if not results.failed:
            folder.discard_work()
    return results


def write_table(folder: Folder, name: str, table: pd.DataFrame) -> None:
    folder.write_table(name, with_whole_numbers(table, folder.manifest.get("sweep", {})))

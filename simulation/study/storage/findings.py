"""The folder of a backtest or a calibration, which holds findings and no runs."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from simulation.study.storage.fingerprint import Fingerprint
from simulation.study.storage.folder import Folder

REPORT = "report.html"
KINDS = ("backtest", "calibration")


def write_findings(
    folder: Folder,
    wanted: Fingerprint,
    entries: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    finish: Callable[[Folder], str],
) -> None:
    """`entries` are the manifest's. `finish` writes any other files, and returns the report."""
    folder.update_manifest(status="running", failed_runs=[], **entries, **wanted.entries())
    for name, table in tables.items():
        folder.write_table(name, table)
    report = finish(folder)
    with folder.writing(REPORT) as path:
        path.write_text(report, "utf-8")
    folder.update_manifest(status="complete")
    folder.discard_work()

"""An audit's results folder."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from simulation.study.results import Results
from simulation.study.storage.claims import claim
from simulation.study.storage.csv_tables import text_columns
from simulation.study.storage.derived import REPORT, write_report
from simulation.study.storage.fingerprint import Fingerprint
from simulation.study.storage.folder import figure_files
from simulation.views.audit import FIGURES, audit_figures

if TYPE_CHECKING:
    from simulation.study.audit import Audit


def write_audit(audit: "Audit", out: str | PathLike[str] | None, overwrite: bool) -> Path:
    settings, by = audit.settings.description(), list(audit.settings.by)
    sources = audit.settings.sources().values()
    parts = {f"the setting {key}": value for key, value in settings.items()}
    wanted = Fingerprint.of(parts, {p: digest for s in sources for p, digest in s.files().items()})
    path = Path("results", f"audit-{wanted}") if out is None else Path(out).expanduser()
    files = ["metrics.csv", REPORT, *figure_files(FIGURES)]
    with claim(path, wanted, files, overwrite) as folder:
        folder.update_manifest(
            name="audit",
            status="running",
            **wanted.entries(),
            audit=settings,
            files=files,
            text_columns=text_columns(audit.metrics[by]),
            inputs=audit.inputs,
            failed_runs=[],
        )
        folder.write_table("metrics.csv", audit.metrics)
        for name, figure in audit_figures(audit.metrics, by, audit.minority_by_rank):
            folder.write_figure(name, figure)
        write_report(folder, Results(folder.path, folder.manifest, audit.metrics, None))
        folder.update_manifest(status="complete")
        folder.discard_work()
    return path

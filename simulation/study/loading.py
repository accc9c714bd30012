"""A results folder, read back."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from simulation.errors import InputError, log
from simulation.study.results import Results
from simulation.study.storage.csv_tables import read_csv
from simulation.study.storage.findings import KINDS
from simulation.study.storage.manifest import (
    FORMAT,
    MANIFEST,
    NEXT,
    damage,
    read_manifest,
    shareable,
)
from simulation.study.storage.unsealed import agree, is_cut, lack_in


def load_results(folder: str | PathLike[str]) -> Results:
    """Read what `run` wrote. It runs no code from the folder."""
    path = Path(folder)
    manifest = read_manifest(path)
    if manifest is None:
        raise InputError(f"{path} is not a results folder: it has no {MANIFEST} of fairloop's")
    if manifest["format"] > FORMAT:
        raise InputError(f"{path} is in format {manifest['format']}, which needs a newer fairloop")
    if manifest.get("kind") in KINDS:
        raise InputError(f"{path} holds a {manifest['kind']}, and no runs; open its CSV files")
    if manifest["status"] == "running":
        raise InputError(
            f"the runs in {path} are not finished; the command resumes them, without --overwrite"
        )
    if (path / NEXT / MANIFEST).exists():
        log.warning(
            f"{path} holds the results from before an --overwrite that has not finished. "
            "The command without --overwrite finishes it"
        )
    if failed := len(manifest["failed_runs"]):
        log.warning(
            f"Failed runs: {failed}. They are missing from {path}, and named in its manifest. "
            "The command tries them again, without --overwrite"
        )
    results = Results(path, shareable(manifest), pd.DataFrame(), None)
    results = replace(results, metrics=_table(results, "metrics.csv"))
    is_sealed, settings = "metrics.csv" in manifest.get("checksums", {}), {}
    if not is_sealed:
        with suppress(InputError):  # the tables open without scenario.yaml
            settings = results.settings()
    if not is_sealed and (lack := lack_in(results.metrics, manifest, settings)):
        raise damage(f"{path / 'metrics.csv'} {lack}")
    has_effects = "effects.csv" in manifest["files"] and len(results.metrics)
    return _with_effects(results, "baseline" in settings) if has_effects else results


def _table(results: Results, name: str) -> pd.DataFrame:
    path = results.checked(name)
    with suppress(ValueError):
        if not is_cut(path):
            return read_csv(path, results.manifest.get("text_columns", ["arm", "recommender"]))
    raise damage(f"{path} is cut or damaged")


def _with_effects(results: Results, must_compare: bool) -> Results:
    """The stored ones if they can be trusted, and else the same from the metrics."""
    path, stored = results.folder / "effects.csv", None
    with suppress(InputError):
        stored = _table(results, path.name)
    if stored is not None and not must_compare:
        return replace(results, effects=stored)
    made = results.against(results.settings()["baseline"], placebos=True).effects
    assert made is not None
    if stored is not None and not agree(stored, made):
        raise damage(f"{path} does not follow from metrics.csv, so one of the two was changed")
    if stored is not None and len(stored) >= len(made):
        return replace(results, effects=stored)
    log.warning(f"{path} is missing, cut or changed. The effects are taken from metrics.csv")
    return replace(results, effects=made, has_remade_effects=True)

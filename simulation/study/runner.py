"""Running a whole scenario, into a results folder that resumes."""

import logging
import time
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from simulation.errors import log
from simulation.scenario.scenario import RunKey, Scenario
from simulation.scenario.user_code import importing_from
from simulation.scenario.yaml_text import read_yaml, to_yaml
from simulation.study import evaluation
from simulation.study.derived import derived_files, write_derived, write_table
from simulation.study.executors.checkpoints import Checkpoint, users_secret
from simulation.study.executors.one_run import Checkpoints, Outcome
from simulation.study.executors.run_tables import concatenate, saved_tables
from simulation.study.loading import load_results
from simulation.study.results import Results
from simulation.study.storage.claims import claim, is_done
from simulation.study.storage.csv_tables import read_csv
from simulation.study.storage.fingerprint import fingerprint
from simulation.study.storage.folder import Folder, is_of_runs


def run(
    scenario: Scenario | str | PathLike[str],
    out: str | PathLike[str] | Literal[False] | None = None,
    *,
    workers: int | None = None,
    device: str = "auto",
    scheduler: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Results:
    """Make every run of a scenario that `out` does not hold yet.

    A run that fails is logged, and listed in `Results.failed`.

    Args:
        scenario: A Scenario, a YAML file, or a shipped scenario's name.
        out: The results folder, by default `results/<name>-<fingerprint>`. False writes nothing.
        workers: How many processes to use, by default as cores and memory allow.
        device: `auto`, `cpu` or `cuda`.
        scheduler: A Dask scheduler's address, Client or cluster, to use in place of this computer.
        overwrite: Make every run afresh, and replace the folder's results once all have succeeded.
        progress: Whether to show a bar.
    """
    began = time.perf_counter()
    scenario = scenario.up_to_date() if isinstance(scenario, Scenario) else Scenario.load(scenario)
    with (
        importing_from(scenario.folders),
        evaluation.executor_for(scenario, workers, scheduler, device) as executor,
    ):
        if out is False:
            return evaluation.evaluate(scenario, executor, progress)
        wanted, files = fingerprint(scenario, executor.device), _possible_files(scenario)
        path = Path(f"results/{scenario.name}-{wanted}" if out is None else out).expanduser()
        if overwrite or not is_done(path, wanted):
            executor.refuse_runs_too_large()
        with claim(path, wanted, files, overwrite) as folder:
            failures = []
            if not _reused(folder, scenario):
                executor.after_trouble = bool(folder.manifest)
                told = evaluation.described(scenario, executor.device) | wanted.entries()
                folder.update_manifest(status="running", files=files, **told)
                _write_scenario(folder, scenario)
                failures = _make_missing_runs(folder, scenario, executor, progress)
                _finish(folder, scenario, failures, time.perf_counter() - began)
    if folder.path != path:
        log.warning(f"Not all runs succeeded, so {path} still holds the earlier results")
    results = load_results(folder.path)
    # With the messages that the folder may not hold.
    return replace(results, manifest=results.manifest | {"failed_runs": failures})


def _possible_files(scenario: Scenario) -> list[str]:
    saved = [f"{table}.parquet" for table in saved_tables(scenario)]
    measured = [f"{table}.csv" for table in evaluation.MEASURED]
    effects = ["effects.csv"] if len(scenario.arms) > 1 else []
    return ["scenario.yaml", *measured, *saved, *effects, *derived_files(scenario.schema)]


def _reused(folder: Folder, scenario: Scenario) -> bool:
    """Whether the folder holds the runs' own tables. Any other file is made again, if need be."""
    files = folder.manifest.get("files", [])
    if folder.manifest.get("status") != "complete" or folder.faults(filter(is_of_runs, files)):
        return False
    log.warning(
        f"Kept all {len(scenario.runs()):,} runs: these results are there already, and "
        "--overwrite would make them again"
    )
    if faults := folder.faults(files):
        log.warning(f"Made again, with no run: {'; '.join(faults[:20])}")
    if faults or _asks_otherwise(folder, scenario):
        _write_scenario(folder, scenario)
        write_derived(folder, _write_effects(folder, scenario))
    folder.discard_work()
    return True


def _asks_otherwise(folder: Folder, scenario: Scenario) -> bool:
    """The question and the goal are not in the fingerprint, since the same runs answer any."""
    before = read_yaml(folder.path / "scenario.yaml")
    return any(before.get(key) != scenario.asked().get(key) for key in ("question", "goal"))


def _make_missing_runs(
    folder: Folder, scenario: Scenario, executor: evaluation.Executor, progress: bool
) -> list[dict[str, Any]]:
    def keep(key: RunKey, outcome: Outcome) -> None:
        folder.keep(key, {**outcome.tables, "seconds": b"%.3f" % outcome.seconds})

    runs = scenario.runs()
    missing = [key for key in runs if not folder.holds(key)]
    kept, checkpoints = len(runs) - len(missing), _checkpoints(folder, missing)
    begun = sum(each.path.exists() for each in checkpoints.values())
    making = f"making {len(missing):,}" + f", {begun:,} of them from saved steps" * bool(begun)
    level = logging.WARNING if kept or begun else logging.INFO  # a notebook shows only warnings
    log.log(level, f"Kept {kept:,} of {len(runs):,} runs from before; {making}")
    try:
        return evaluation.make_runs(scenario, missing, executor, keep, progress, checkpoints)
    except BaseException:
        log.warning(
            f"Kept {sum(folder.kept(key).exists() for key in runs):,} of {len(runs):,} runs"
        )
        raise


def _checkpoints(folder: Folder, keys: list[RunKey]) -> Checkpoints:
    try:
        secret, place = users_secret(), folder.checkpoints()
    except OSError as error:
        log.warning(f"A run's steps cannot be saved, so a kill would lose unfinished runs: {error}")
        return {}
    of_study = folder.manifest["fingerprint"]
    return {
        key: Checkpoint.at(place / folder.kept(key).name, secret, of_study, key) for key in keys
    }


def _finish(
    folder: Folder, scenario: Scenario, failures: list[dict[str, Any]], seconds: float
) -> None:
    kept = {key: folder.kept(key) for key in scenario.runs() if folder.kept(key).exists()}
    for table in evaluation.MEASURED:
        parts = [run / table for run in kept.values()]
        folder.write_table(f"{table}.csv", evaluation.joined_rows(scenario, table, parts))
    for table in saved_tables(scenario) if kept else ():
        with folder.writing(f"{table}.parquet") as path:
            concatenate([run / table for run in kept.values()], path)
    timings = [
        {**key.description(), "seconds": float((run / "seconds").read_bytes())}
        for key, run in kept.items()
    ]
    timed = {"seconds": round(seconds, 3), "runs": timings}
    minority = evaluation.shared_label((run / "minority").read_bytes() for run in kept.values())
    folder.update_manifest(failed_runs=failures, timings=timed, minority=minority)
    results = _write_effects(folder, scenario)
    # From here on the tables open, whatever becomes of the figures and the report.
    folder.update_manifest(status="failed" if failures else "complete")
    write_derived(folder, results)
    if not failures:
        folder.discard_work()


def _write_scenario(folder: Folder, scenario: Scenario) -> None:
    with folder.writing("scenario.yaml") as path:
        path.write_text(to_yaml(scenario.resolved()), "utf-8")


def _write_effects(folder: Folder, scenario: Scenario) -> Results:
    metrics = read_csv(folder.path / "metrics.csv", folder.manifest["text_columns"])
    results = Results(folder.path, folder.manifest, metrics, None)
    results = evaluation.with_effects(results, scenario)
    if results.effects is not None:
        write_table(folder, "effects.csv", results.effects)
    return results

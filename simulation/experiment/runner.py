"""Running a whole scenario into a results folder."""

import logging
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from simulation.config.yaml_text import to_yaml
from simulation.errors import InputError
from simulation.execution.cluster import Cluster
from simulation.execution.local import jobs_of, local_outcomes
from simulation.execution.one_run import Outcome
from simulation.execution.resources import refuse_runs_too_large, seconds_for
from simulation.experiment.code_digest import users_modules
from simulation.experiment.derived import DERIVED_FILES, write_derived, write_effects
from simulation.experiment.fingerprint import fingerprint, versions
from simulation.experiment.folder import Folder, read_manifest
from simulation.experiment.outputs import run_tables, write_tables
from simulation.experiment.results import Results, load_results
from simulation.scenario import RunKey, Scenario
from simulation.serving import choose_device

log = logging.getLogger("fairloop")

_MOST_LOGGED = 20


def run(
    scenario: Scenario | str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    device: str = "auto",
    scheduler: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Results:
    """Make every run of a scenario that `out` does not hold yet.

    `out` defaults to `results/<name>-<fingerprint>`. `scheduler` is a Dask scheduler's address, or
    a Client or cluster. A run that fails is logged, and listed in `Results.failed`.
    """
    began = time.perf_counter()
    scenario = scenario.up_to_date() if isinstance(scenario, Scenario) else Scenario.load(scenario)
    if workers is not None and workers < 1:
        raise InputError(f"should be at least 1 (got {workers})", "workers")
    if workers is not None and scheduler is not None:
        raise InputError("is for this computer; a scheduler has workers of its own", "workers")
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            cluster = stack.enter_context(Cluster(scheduler, users_modules(scenario.users_code())))
        device = (cluster.device if cluster else choose_device)(device, trains(scenario))
        mark = fingerprint(scenario, device)
        path = Path("results", f"{scenario.name}-{mark}") if out is None else Path(out).expanduser()
        before = read_manifest(path) or {}
        is_done = (before.get("fingerprint"), before.get("status")) == (mark, "complete")
        if not cluster and (overwrite or not is_done):  # before --overwrite removes anything
            refuse_runs_too_large(scenario, device)
        folder = stack.enter_context(Folder.claim(path, mark, possible_files(scenario), overwrite))
        if folder.is_complete(run_tables(scenario)):
            return _reused(folder, scenario)

        after_trouble = bool(folder.manifest)
        _begin(folder, scenario, mark, device, overwrite)
        missing = [key for key in scenario.runs() if not folder.kept(key).exists()]
        missing.sort(key=lambda key: -seconds_for(scenario, key))  # so that none ends alone
        if cluster:
            ended = cluster.outcomes(jobs_of(scenario, missing, device))
        else:
            local = local_outcomes(scenario, missing, device, workers, after_trouble)
            ended = stack.enter_context(closing(local))
        failed = _keep_all(folder, scenario, ended, len(missing), progress)
        _finish(folder, scenario, failed, time.perf_counter() - began)
        return load_results(path)


def trains(scenario: Scenario) -> bool:
    recommenders = (
        each for arm in scenario.variants.values() for each in arm.recommenders.values()
    )
    return any(each.prototype.trains for each in recommenders)


def possible_files(scenario: Scenario) -> list[str]:
    effects = ["effects.csv"] if len(scenario.arms) > 1 else []
    return ["scenario.yaml", *run_tables(scenario), *effects, *DERIVED_FILES]


def _reused(folder: Folder, scenario: Scenario) -> Results:
    log.info("These results are there already; --overwrite would make them again")
    if not folder.is_complete(folder.manifest["files"]):
        _write_scenario(folder, scenario)
        write_derived(folder, write_effects(folder, scenario))
    if folder.manifest.get("overwriting"):
        folder.update_manifest(overwriting=False)
    folder.discard_work()
    return load_results(folder.path)


def _begin(folder: Folder, scenario: Scenario, mark: str, device: str, overwrite: bool) -> None:
    swept = scenario.sweep.labels
    folder.update_manifest(
        name=scenario.name,
        status="running",
        overwriting=overwrite,
        fingerprint=mark,
        device=device,
        versions=versions(),
        seeds={"seed": scenario.seed, "replicates": scenario.replicates},
        sweep=swept,
        files=possible_files(scenario),
        text_columns=[
            "arm",
            "recommender",
            *(key for key in swept if isinstance(swept[key][0], str)),
        ],
        inputs=scenario.inputs(),
    )
    _write_scenario(folder, scenario)
    scenario.read.log()


def _write_scenario(folder: Folder, scenario: Scenario) -> None:
    with folder.writing("scenario.yaml") as path:
        path.write_text(to_yaml(scenario.resolved()), "utf-8")


def _keep_all(
    folder: Folder,
    scenario: Scenario,
    ended: Iterable[tuple[RunKey, Outcome]],
    missing: int,
    progress: bool,
) -> dict[RunKey, Outcome]:
    """Store each run as it ends, and return those that failed."""
    failed, total = {}, len(scenario.runs())
    with tqdm(
        desc=scenario.name,
        total=total,
        initial=total - missing,
        unit="run",
        smoothing=0,
        disable=not progress,
    ) as bar:
        for key, outcome in ended:
            if outcome.error is None:
                folder.keep(key, {**outcome.tables, "seconds": b"%.3f" % outcome.seconds})
            else:
                failed[key] = outcome
                bar.set_postfix_str(f"{len(failed)} failed: {outcome.error[:60]!r}", refresh=False)
            bar.update()
    return failed


def _finish(
    folder: Folder, scenario: Scenario, failed: dict[RunKey, Outcome], seconds: float
) -> None:
    finished = {key: folder.kept(key) for key in scenario.runs() if key not in failed}
    failed = {key: failed[key] for key in scenario.runs() if key in failed}
    for key, outcome in list(failed.items())[:_MOST_LOGGED]:
        log.error("Failed: %s: %s", key, outcome.error)
    if len(failed) > _MOST_LOGGED:
        log.error("Failed: %d more, which manifest.json names", len(failed) - _MOST_LOGGED)
    write_tables(folder, scenario, list(finished.values()))
    timings = [
        {**key.description(), "seconds": float((kept / "seconds").read_bytes())}
        for key, kept in finished.items()
    ]
    folder.update_manifest(
        failed_runs=[
            {**key.description(), "error": outcome.error, "traceback": outcome.traceback}
            for key, outcome in failed.items()
        ],
        timings={"seconds": round(seconds, 3), "runs": timings},
    )
    results = write_effects(folder, scenario)
    # From here on the tables open, whatever becomes of the figures and the report.
    folder.update_manifest(status="failed" if failed else "complete")
    write_derived(folder, results)
    folder.update_manifest(overwriting=False)
    if not failed:
        folder.discard_work()

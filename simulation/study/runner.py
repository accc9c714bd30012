"""Running a whole scenario into a results folder."""

import logging
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from simulation.errors import InputError
from simulation.loop.serving import choose_device
from simulation.scenario.code_digest import users_modules
from simulation.scenario.scenario import RunKey, Scenario
from simulation.scenario.yaml_text import to_yaml
from simulation.study.executors.cluster import Cluster
from simulation.study.executors.local import jobs_of, local_outcomes
from simulation.study.executors.one_run import Outcome
from simulation.study.executors.resources import refuse_runs_too_large, seconds_for
from simulation.study.outputs import run_tables, write_tables
from simulation.study.results import Results, load_results
from simulation.study.storage.claims import claim, is_done
from simulation.study.storage.derived import DERIVED_FILES, write_derived, write_effects
from simulation.study.storage.fingerprint import Fingerprint, fingerprint
from simulation.study.storage.folder import Folder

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
    a Client or cluster. A run that fails is logged, and listed in `Results.failed`. `overwrite`
    makes every run afresh, and replaces the folder's results once all have succeeded.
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
        wanted = fingerprint(scenario, device)
        path = Path("results", f"{scenario.name}-{wanted}") if out is None else Path(out)
        path = path.expanduser()
        if not cluster and (overwrite or not is_done(path, wanted)):
            refuse_runs_too_large(scenario, device)
        folder = stack.enter_context(claim(path, wanted, possible_files(scenario), overwrite))
        failures = []
        if not _reused(folder, scenario):
            after_trouble = bool(folder.manifest)
            _begin(folder, scenario, wanted, device)
            missing = _missing_runs(folder, scenario)
            if cluster:
                ended = cluster.outcomes(jobs_of(scenario, missing, device))
            else:
                local = local_outcomes(scenario, missing, device, workers, after_trouble)
                ended = stack.enter_context(closing(local))
            failed = _keep_all(folder, scenario, ended, len(missing), progress)
            failures = _finish(folder, scenario, failed, time.perf_counter() - began)
    if folder.path != path:
        log.warning(f"Not all runs succeeded, so {path} still holds the earlier results")
    results = load_results(folder.path)
    return replace(results, manifest=results.manifest | {"failed_runs": failures})


def trains(scenario: Scenario) -> bool:
    recommenders = (
        each for arm in scenario.variants.values() for each in arm.recommenders.values()
    )
    return any(each.prototype.trains for each in recommenders)


def possible_files(scenario: Scenario) -> list[str]:
    effects = ["effects.csv"] if len(scenario.arms) > 1 else []
    return ["scenario.yaml", *run_tables(scenario), *effects, *DERIVED_FILES]


def _reused(folder: Folder, scenario: Scenario) -> bool:
    """Whether the folder holds the runs' own tables. Any other file is made again, if need be."""
    if folder.manifest.get("status") != "complete":
        return False
    if folder.faults(run_tables(scenario)):
        return False
    log.warning(
        f"Kept all {len(scenario.runs()):,} runs: these results are there already, and "
        "--overwrite would make them again"
    )
    if faults := folder.faults(folder.manifest["files"]):
        log.warning(f"Made again, with no run: {'; '.join(faults[:_MOST_LOGGED])}")
        _write_scenario(folder, scenario)
        write_derived(folder, write_effects(folder, scenario))
    folder.discard_work()
    return True


def _missing_runs(folder: Folder, scenario: Scenario) -> list[RunKey]:
    """The longest first, so that none ends alone."""
    runs = scenario.runs()
    missing = [key for key in runs if not folder.holds(key)]
    kept = len(runs) - len(missing)
    level = logging.WARNING if kept else logging.INFO  # a notebook shows only warnings
    log.log(level, f"Kept {kept:,} of {len(runs):,} runs from before; making {len(missing):,}")
    return sorted(missing, key=lambda key: -seconds_for(scenario, key))


def _begin(folder: Folder, scenario: Scenario, wanted: Fingerprint, device: str) -> None:
    swept = scenario.sweep.labels
    folder.update_manifest(
        name=scenario.name,
        status="running",
        **wanted.entries(),
        device=device,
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
        try:
            for key, outcome in ended:
                if outcome.error is None:
                    folder.keep(key, {**outcome.tables, "seconds": b"%.3f" % outcome.seconds})
                else:
                    failed[key] = outcome
                    told = f"{len(failed)} failed: {outcome.error[:60]!r}"
                    bar.set_postfix_str(told, refresh=False)
                bar.update()
        except BaseException:
            bar.close()
            kept = sum(folder.kept(key).exists() for key in scenario.runs())
            log.warning(f"Kept {kept:,} of {total:,} runs")
            raise
    return failed


def _finish(
    folder: Folder, scenario: Scenario, failed: dict[RunKey, Outcome], seconds: float
) -> list[dict[str, Any]]:
    """Returns the failed runs, with the messages that the manifest may not hold."""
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
    failures = [
        {**key.description(), "error": outcome.error, "traceback": outcome.traceback}
        for key, outcome in failed.items()
    ]
    folder.update_manifest(
        failed_runs=failures,
        timings={"seconds": round(seconds, 3), "runs": timings},
    )
    results = write_effects(folder, scenario)
    # From here on the tables open, whatever becomes of the figures and the report.
    folder.update_manifest(status="failed" if failed else "complete")
    write_derived(folder, results)
    if not failed:
        folder.discard_work()
    return failures

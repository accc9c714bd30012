"""Running a whole scenario into a results folder."""

import logging
import time
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from simulation.config.yaml_text import to_yaml
from simulation.errors import InputError
from simulation.experiment.fingerprint import fingerprint, versions
from simulation.experiment.folder import Folder
from simulation.experiment.outputs import possible_files, write_outputs
from simulation.experiment.results import Results, load_results
from simulation.experiment.workers import default_workers, outcomes
from simulation.scenario import RunKey, Scenario
from simulation.serving import choose_device

log = logging.getLogger("fairloop")


def run(
    scenario: Scenario | str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: bool = True,
) -> Results:
    """Make every run of a scenario that `out` does not hold yet.

    `out` defaults to `results/<name>-<fingerprint>`. A run that fails is logged, and listed in
    `Results.failed`.
    """
    began = time.perf_counter()
    scenario = scenario.up_to_date() if isinstance(scenario, Scenario) else Scenario.load(scenario)
    if workers is not None and workers < 1:
        raise InputError(f"should be at least 1 (got {workers})", "workers")
    device = device_for(scenario, device)
    mark = fingerprint(scenario, device)
    path = Path("results", f"{scenario.name}-{mark}") if out is None else Path(out).expanduser()
    with Folder.claim(path, mark, possible_files(scenario), overwrite) as folder:
        if folder.is_complete():
            log.info("These results are there already; --overwrite would make them again")
            return load_results(path)
        _begin(folder, scenario, mark, device)
        failed = _make_missing_runs(folder, scenario, device, workers, progress)
        _finish(folder, scenario, failed, time.perf_counter() - began)
        return load_results(path)


def device_for(scenario: Scenario, asked: str) -> str:
    recommenders = (each for arm in scenario.arms.values() for each in arm.recommenders.values())
    return choose_device(asked, any(each.prototype.trains for each in recommenders))


def _begin(folder: Folder, scenario: Scenario, mark: str, device: str) -> None:
    folder.update_manifest(
        name=scenario.name,
        status="running",
        fingerprint=mark,
        device=device,
        versions=versions(),
        seeds={"seed": scenario.seed, "replicates": scenario.replicates},
        files=possible_files(scenario),
        inputs=scenario.inputs(),
    )
    with folder.writing("scenario.yaml") as path:
        path.write_text(to_yaml(scenario.resolved()), "utf-8")
    scenario.log_inputs()


def _make_missing_runs(
    folder: Folder, scenario: Scenario, device: str, workers: int | None, progress: bool
) -> dict[RunKey, dict[str, Any]]:
    """Returns what went wrong in those that failed."""
    keys, failed = scenario.runs(), {}
    missing = [key for key in keys if not folder.kept(key).exists()]
    workers = workers or default_workers(scenario, missing, device)
    done = len(keys) - len(missing)
    with (
        tqdm(
            desc=scenario.name,
            total=len(keys),
            initial=done,
            unit="run",
            smoothing=0,
            disable=not progress,
        ) as bar,
        closing(outcomes(scenario, missing, device, workers)) as ended,
    ):
        for key, outcome in ended:
            if outcome.error is None:
                folder.keep(key, {**outcome.tables, "seconds": b"%.3f" % outcome.seconds})
            else:
                failed[key] = {
                    **key._asdict(),
                    "error": outcome.error,
                    "traceback": outcome.traceback,
                }
            bar.update()
    return {key: failed[key] for key in keys if key in failed}


def _finish(
    folder: Folder, scenario: Scenario, failed: dict[RunKey, dict[str, Any]], seconds: float
) -> None:
    finished = {key: folder.kept(key) for key in scenario.runs() if key not in failed}
    write_outputs(folder, scenario, list(finished.values()))
    timings = [
        {**key._asdict(), "seconds": float((kept / "seconds").read_bytes())}
        for key, kept in finished.items()
    ]
    folder.update_manifest(
        status="failed" if failed else "complete",
        files=[name for name in folder.manifest["files"] if (folder.path / name).exists()],
        failed_runs=list(failed.values()),
        timings={"seconds": round(seconds, 3), "runs": timings},
    )
    for key, failure in failed.items():
        log.error("Failed: %s: %s", key, failure["error"])
    if not failed:
        folder.discard_work()

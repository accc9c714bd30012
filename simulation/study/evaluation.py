"""Making runs, and joining their tables into frames. It writes no file."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from metrics.by_group import OFFER_COUNTS
from simulation.errors import InputError, log
from simulation.loop.schema import KEY_COLUMNS
from simulation.scenario.scenario import RunKey, Scenario
from simulation.scenario.yaml_text import to_yaml
from simulation.study.executors.cluster import Cluster
from simulation.study.executors.local import Local
from simulation.study.executors.one_run import Checkpoints, Outcome
from simulation.study.executors.resources import seconds_for
from simulation.study.executors.run_tables import Part, concatenate, saved_tables
from simulation.study.node_pools import node_pools
from simulation.study.progress import Progress
from simulation.study.results import Results
from simulation.study.storage.csv_tables import read_csv, write_csv

Executor = Local | Cluster

MEASURED = ("metrics", "groups")
"""The tables that every run has."""
_MOST_LOGGED = 20
_RUNS_PER_BATCH = 200


@contextmanager
def executor_for(
    scenario: Scenario, workers: int | None, scheduler: Any, device: str
) -> Iterator[Executor]:
    """This computer, or a Dask cluster, with its device chosen."""
    if workers is not None and workers < 1:
        raise InputError(f"should be at least 1 (got {workers})", "workers")
    if scheduler is None:
        yield Local(scenario, device, workers)
        return
    if workers is not None:
        raise InputError("is for this computer; a scheduler has workers of its own", "workers")
    with Cluster(scenario, device, scheduler) as cluster:
        yield cluster


def evaluate(runs: Scenario, executor: Executor, progress: bool = True) -> Results:
    """Make all of a scenario's runs, and hold their results in memory."""
    kept: dict[RunKey, Outcome] = {}
    executor.refuse_runs_too_large()
    failures = make_runs(runs, runs.runs(), executor, kept.__setitem__, progress, {})

    def parts(table: str) -> list[Part]:
        return [pa.py_buffer(kept[key].tables[table]) for key in runs.runs() if key in kept]

    saved = {f"{name}.parquet": io.BytesIO() for name in saved_tables(runs) if kept}
    for name, content in saved.items():
        concatenate(parts(Path(name).stem), content)
    manifest = described(runs, executor.device)
    manifest.update(files=[*saved, "groups.csv"], failed_runs=failures)
    manifest.update(minority=shared_label(each.tables["minority"] for each in kept.values()))
    # Through CSV, so that the frame is just what a folder would give.
    tables = {name: content.getvalue() for name, content in saved.items()}
    for name in MEASURED:
        write_csv(joined_rows(runs, name, parts(name)), text := io.StringIO())
        tables[f"{name}.csv"] = text.getvalue().encode()
    metrics = read_csv(tables.pop("metrics.csv").decode(), manifest["text_columns"])
    tables["scenario.yaml"] = to_yaml(runs.resolved()).encode()
    return with_effects(Results(None, manifest, metrics, None, in_memory=tables), runs)


def make_runs(
    scenario: Scenario,
    keys: list[RunKey],
    executor: Executor,
    keep: Callable[[RunKey, Outcome], None],
    progress: bool,
    checkpoints: Checkpoints,
) -> list[dict[str, Any]]:
    """Hand each run to `keep` as it ends, and return those that failed, in the scenario's order."""
    scenario.read.log()
    failed = {}
    keys = sorted(keys, key=lambda key: -seconds_for(scenario, key))  # so that none ends alone
    with (
        closing(Progress(scenario, keys, progress)) as bar,
        closing(executor.ended(keys, checkpoints, bar.stepped)) as ended,
    ):
        for key, outcome in ended:
            if outcome.error is None:
                keep(key, outcome)
            else:
                failed[key] = outcome
            bar.ended(key, outcome.error)
    failed = {key: failed[key] for key in scenario.runs() if key in failed}
    for key, outcome in list(failed.items())[:_MOST_LOGGED]:
        log.error("Failed: %s: %s", key, outcome.error)
    if len(failed) > _MOST_LOGGED:
        log.error("Failed: %d more, which the results' `failed` names", len(failed) - _MOST_LOGGED)
    return [
        {**key.description(), "error": outcome.error, "traceback": outcome.traceback}
        for key, outcome in failed.items()
    ]


def described(scenario: Scenario, device: str) -> dict[str, Any]:
    """What a manifest says of a scenario."""
    swept = scenario.sweep.labels
    texts = [key for key in swept if isinstance(swept[key][0], str)]
    return {
        "name": scenario.name,
        "device": device,
        "seeds": {"seed": scenario.seed, "replicates": scenario.replicates},
        "sweep": swept,
        "text_columns": ["arm", "recommender", *scenario.schema.parts, *texts],
        "inputs": scenario.inputs(),
        "placebos": scenario.placebos,
        "not_held": [
            {"arm": arm.name, "point": dict(arm.point), "measure": name, "values": values}
            for arm in scenario.variants.values()
            for name, values in arm.not_held.items()
        ],
        "node_pools": node_pools(scenario),
        **scenario.schema.entries(),
    }


def shared_label(of_runs: Iterable[bytes]) -> str | None:
    """What all runs call the minority, if they agree."""
    labels = set(of_runs)
    return labels.pop().decode() or None if len(labels) == 1 else None


def joined_rows(scenario: Scenario, name: str, parts: list[Part]) -> pd.DataFrame:
    """One of the MEASURED tables."""
    if not parts:
        return pd.DataFrame(columns=[*KEY_COLUMNS, *scenario.sweep.labels])

    def joined(tables: Iterable[pa.Table]) -> pa.Table:
        return pa.concat_tables(tables, promote_options="permissive").combine_chunks()

    batches = (parts[at : at + _RUNS_PER_BATCH] for at in range(0, len(parts), _RUNS_PER_BATCH))
    table = joined(joined(map(_read, batch)) for batch in batches).to_pandas()
    counts = [each for each in scenario.schema.names if scenario.schema[each].is_count]
    counts = list(OFFER_COUNTS) if name == "groups" else counts
    return with_whole_numbers(table.astype(dict.fromkeys(counts, "Int64")), scenario.sweep.labels)


def with_effects(results: Results, scenario: Scenario) -> Results:
    if results.metrics.empty or len(scenario.arms) == 1:
        return results
    results = results.against(scenario.baseline, placebos=True)
    assert results.effects is not None
    for arm in scenario.arms:
        if arm != scenario.baseline and arm not in results.effects["arm"].array:
            log.warning(f"No effects for arm {arm!r}: it shares no recommender with the baseline")
    return results


def with_whole_numbers(table: pd.DataFrame, sweep: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    """pandas turns a swept column with gaps into floats."""
    return table.astype({key: "Int64" for key in sweep if type(sweep[key][0]) is int})


def _read(part: Part) -> pa.Table:
    with pq.ParquetFile(part) as file:
        return file.read(use_threads=False)

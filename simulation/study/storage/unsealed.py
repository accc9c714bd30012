"""Folders without checksums, checked against what their manifest says was run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulation.data.plays.plays import MAINSTREAMINESS
from simulation.loop.schema import schema_of
from simulation.study.storage.manifest import Manifest


def is_cut(path: Path) -> bool:
    """fairloop ends every row of a CSV file."""
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read() != b"\n"


def lack_in(metrics: pd.DataFrame, manifest: Manifest, settings: Mapping[str, Any]) -> str | None:
    """How `metrics.csv` falls short. `settings` are those of `scenario.yaml`, or the audit's."""
    schema = schema_of(manifest)
    if metrics.empty and manifest.get("timings", {}).get("runs") == []:
        return None
    is_audit = schema.kind == "audit"
    of_a_run = ["arm", "recommender", "replicate", *manifest.get("sweep", ())]
    runs, within = (settings["by"], ["k"]) if is_audit else (of_a_run, ["step", "k"])
    within += schema.parts
    if absent := [column for column in (*runs, *within) if column not in metrics]:
        return f"lacks the column {absent[0]!r}"
    if metrics.duplicated([*runs, *within]).any():
        return "repeats a row"
    rows = metrics.assign(everything=0).groupby(runs or ["everything"], dropna=False)
    lengths = len(set(settings.get("k") or metrics["k"]))
    if is_audit:
        read, longest = manifest["inputs"]["lists"], metrics[metrics["k"] == metrics["k"].max()]
        # A part or a list may have had nothing to measure, but hardly both.
        lacks_part = rows.ngroups < read.get("parts", 1) and longest["lists"].sum() < read["lists"]
        return "lacks rows" if lacks_part or (rows.size() != lengths).any() else None
    if rows.ngroups != (made := len(manifest["timings"]["runs"])):
        return f"has {rows.ngroups:,} runs, where the manifest has {made:,}"
    per_step = lengths * (len(MAINSTREAMINESS) + 1) ** len(schema.parts)
    is_short = rows["step"].transform("size") != per_step * _steps(metrics, manifest, settings)
    if is_short.any():
        first = metrics[is_short].iloc[0]
        return f"lacks rows of {', '.join(f'{key} {first[key]}' for key in runs)}"
    # Under a sweep, scenario.yaml may leave the steps to each replay.
    snapshots = (
        str(read.get("snapshots")).partition(",")[0] for read in manifest["inputs"].values()
    )
    expected = {int(count) for count in snapshots if count.isdigit()}
    is_open = settings and "steps" not in str(settings) and not manifest["failed_runs"]
    if is_open and (absent_steps := expected - set(rows["step"].max() + 1)):
        return f"has no run of {min(absent_steps):,} steps, as the manifest's snapshots need"
    return None


def agree(stored: pd.DataFrame, made: pd.DataFrame) -> bool:
    """Whether the effects that both tables have are the same."""
    keys = [column for column in made if column not in ("effect", "low", "high", "pairs")]
    if not {*keys, "effect"} <= set(stored):
        return True
    both = pd.merge(*(each.astype(dict.fromkeys(keys, str)) for each in (stored, made)), on=keys)
    one, other = (pd.to_numeric(both[f"effect_{side}"], errors="coerce") for side in "xy")
    return bool(np.isclose(one, other, rtol=1e-6, atol=1e-9, equal_nan=True).all())


def _steps(metrics: pd.DataFrame, manifest: Manifest, settings: Mapping[str, Any]) -> pd.Series:
    """Of each row's run: as the scenario says, and at least as many as its fellows have."""
    swept = list(manifest.get("sweep", ()))
    seen = metrics.groupby(["arm", *swept], dropna=False)["step"].transform("max") + 1
    of_arms = {name: (arm or {}).get("steps") for name, arm in settings.get("arms", {}).items()}
    shared = metrics["steps"] if "steps" in swept else settings.get("steps") or np.nan
    return pd.to_numeric(metrics["arm"].map(of_arms)).fillna(shared).fillna(0).clip(lower=seen)

"""Projecting a real network from earlier cut-offs, and comparing with what happened."""

from __future__ import annotations  # or help() would look for types that only mypy imports

from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from metrics.backtest import beside_what_happened, errors
from models.settings import Configurable, Count
from simulation.errors import InputError, within
from simulation.loop.schema import Schema
from simulation.networks.projection.continuation import earliest_cut_off, look_back, recent_periods
from simulation.networks.replay import Replay
from simulation.scenario.inputs import Inputs
from simulation.scenario.scenario import Scenario
from simulation.scenario.user_code import importing_from
from simulation.study import evaluation
from simulation.study.results import Results, failure_line
from simulation.study.storage.claims import claim
from simulation.study.storage.findings import REPORT, write_findings
from simulation.study.storage.fingerprint import fingerprint
from simulation.study.storage.folder import figure_files
from simulation.validation import construct

if TYPE_CHECKING:
    from simulation.views.verdict.verdict import Verdict

_FEWEST_CUT_OFFS = 3
_OBSERVED = "observed"
_FILES = ["backtest.csv", "projections.csv", REPORT, *figure_files(["projections"])]
_NOT_FORECAST = ("future_links", "cold_users", "short_lists", "mv_error", "mv_degree_p")
_AS_IT_WAS = {
    **dict.fromkeys(("rerank", "feedback", "agent", "steps", "save", "question")),
    **{f"network.{key}": None for key in ("relabel", "rewire", "holdout", "project")},
    **{"network.horizon": 0, "retrain_every": 1, "warm_start": False},
}
"""What happened had none of the scenario's interventions."""


class _Settings(Configurable):
    periods: Count
    cut_offs: Count


@dataclass(frozen=True, repr=False)
class Backtest:
    errors: pd.DataFrame
    """`backtest.csv`."""
    projections: pd.DataFrame
    """`projections.csv`: each cut-off's projection, beside what happened."""
    observed: pd.DataFrame
    """The real network's rows of metrics, with the number of each `period`."""
    schema: Schema
    settings: dict[str, Any]
    path: Path | None = None

    @cached_property
    def verdict(self) -> Verdict:
        """Which measures can be trusted how far ahead."""
        from simulation.views.backtest.trust import backtest_verdict

        return backtest_verdict(self)

    def __repr__(self) -> str:
        return repr(self.verdict)


def backtest(
    scenario: Scenario | str | PathLike[str],
    periods: int,
    out: str | PathLike[str] | Literal[False] | None = None,
    *,
    cut_offs: int = 5,
    workers: int | None = None,
    device: str = "auto",
    scheduler: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Backtest:
    """Measure how well a scenario's real network could have been projected.

    Args:
        scenario: As for `run`. Its first replay counts, without quotas, feedback or transforms.
        periods: How far ahead to project. The latest projection ends at the last snapshot.
        out: The folder, by default `results/<name>-backtest-<fingerprint>`. False writes nothing.
        cut_offs: From how many to project, if the history is long enough.

    The other arguments are those of `run`.
    """
    asked = construct(_Settings, {"periods": periods, "cut_offs": cut_offs})
    scenario = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
    study = _from_cut_offs(scenario, asked)
    with (
        importing_from(study.folders),
        evaluation.executor_for(study, workers, scheduler, device) as executor,
    ):
        if out is False:
            return _compared(study, evaluation.evaluate(study, executor, progress))
        from simulation.views.backtest.report import finish

        wanted = fingerprint(study, executor.device)
        path = Path(f"results/{study.name}-backtest-{wanted}" if out is None else out).expanduser()
        with claim(path, wanted, _FILES, overwrite) as folder:
            done = _compared(study, evaluation.evaluate(study, executor, progress))
            told = {"name": study.name, "kind": "backtest", "files": _FILES}
            tables = {"backtest.csv": done.errors, "projections.csv": done.projections}
            write_findings(
                folder, wanted, told | {"inputs": study.inputs()}, tables, partial(finish, done)
            )
    return replace(done, path=path)


def _from_cut_offs(scenario: Scenario, asked: _Settings) -> Scenario:
    """With an arm for what happened, and one for each cut-off."""
    arms = [scenario.arms[name] for name in (scenario.baseline, *scenario.arms)]
    arm = next((each for each in arms if isinstance(each.network, Replay)), None)
    if arm is None or not isinstance(network := arm.network, Replay):
        raise InputError("must be a `replay`: a backtest needs a real past", "network")
    if network.window or network.features == "all_time":
        raise InputError(
            "cannot be projected with a `window`, or with `all_time` features", "network"
        )
    with within("network"):
        recent_periods(network.history, network.periods[-1])
    cut_offs = _cut_offs(network, asked)
    first = recent_periods(network.history, cut_offs[0]).start - 1
    spans: dict[str, dict[str, Any]] = {_OBSERVED: {"first": f"{first} periods"}}
    for period in cut_offs:
        at = f"{period} periods"
        spans[f"cut-off {period}"] = {"first": at, "last": at, "project": asked.periods}
    changes: dict[str, Any] = {"arms": {name: {"network": span} for name, span in spans.items()}}
    changes |= {"candidates": "all"} if arm.candidates == "test" else {}
    study = scenario.alone(arm.name).override(_AS_IT_WAS | changes)
    study.read = Inputs([study.arm(_OBSERVED)])  # the others read the same
    return study


def _cut_offs(network: Replay, asked: _Settings) -> range:
    """Ascending, and as far apart as the history allows, up to the length of a projection."""
    if asked.cut_offs < _FEWEST_CUT_OFFS:
        raise InputError(f"should be at least {_FEWEST_CUT_OFFS}, or luck decides", "cut_offs")
    earliest, last = earliest_cut_off(network.history), network.periods[-1]
    if (room := last - asked.periods - earliest) < _FEWEST_CUT_OFFS - 1:
        most = asked.periods + room - _FEWEST_CUT_OFFS + 1
        raise InputError(
            f"too little history: {_FEWEST_CUT_OFFS} cut-offs, each with enough before it and "
            f"{asked.periods} after, need {asked.periods - most} more periods than there are up to "
            f"{network.history.clock.label(last)}. "
            + (f"Ask for at most {most}, or use" if most > 0 else "Use")
            + " a shorter `every`",
            "periods",
        )
    count = min(asked.cut_offs, room + 1)
    apart = min(asked.periods, room // (count - 1))
    return range(last - asked.periods - apart * (count - 1), last - asked.periods + 1, apart)


def _compared(study: Scenario, results: Results) -> Backtest:
    if results.failed:
        raise InputError(
            f"a run failed, so there is no backtest: {failure_line(results.failed[0])}"
        )
    networks = {n: arm.network for n, arm in study.arms.items() if isinstance(arm.network, Replay)}
    start = results.metrics["arm"].map({name: own.periods[0] for name, own in networks.items()})
    table = results.metrics.assign(cut_off=start, period=start + results.metrics["step"])
    is_observed, clock = table["arm"] == _OBSERVED, networks[_OBSERVED].history.clock
    measures = [name for name in study.schema.names if name not in _NOT_FORECAST]
    rows = beside_what_happened(table[~is_observed], table[is_observed], measures, look_back(clock))
    rows.insert(rows.columns.get_loc("period"), "time", rows["period"].map(clock.label))
    rows["cut_off"] = rows["cut_off"].map(clock.label)
    return Backtest(errors(rows), rows, table[is_observed], results.schema, results.settings())

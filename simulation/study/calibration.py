"""Fitting how people accept offers to a log of real ones."""

from __future__ import annotations  # or help() would look for types that only mypy imports

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from metrics.rates import NO_RATE, chances_of, fitted_rates, log_loss
from models import Bools, Draws
from simulation.data.load_report import log_load_report
from simulation.data.offers.log import OfferLog, read_log
from simulation.data.offers.settings import LogSettings
from simulation.errors import InputError
from simulation.scenario.yaml_text import to_yaml
from simulation.study.acceptance_terms import ENOUGH, Terms
from simulation.study.storage.claims import claim
from simulation.study.storage.findings import REPORT, write_findings
from simulation.study.storage.fingerprint import Fingerprint
from simulation.study.storage.folder import Folder
from simulation.validation import construct

if TYPE_CHECKING:
    from simulation.views.verdict.verdict import Verdict

_FEWEST_USERS = 10
_HELD_OUT = 0.2
_FILES = ["feedback.yaml", "calibration.csv", "held_out.csv", REPORT]


@dataclass(frozen=True, repr=False)
class Calibration:
    feedback: dict[str, Any]
    """What a scenario takes as its `feedback`."""
    estimates: pd.DataFrame
    """`calibration.csv`: each rate with its 95% interval, and how it did on held-out users."""
    held_out: pd.DataFrame
    """`held_out.csv`: the log loss on those users, of the model and of two simpler ones."""
    log: OfferLog
    without_own_offers: list[str]
    """The groups that were offered their own people too seldom to compare others with those."""
    path: Path | None = None

    @cached_property
    def verdict(self) -> Verdict:
        from simulation.views.calibration import calibration_verdict

        return calibration_verdict(self)

    def __repr__(self) -> str:
        return repr(self.verdict)


def calibrate(
    offers: Any,
    people: Any,
    edges: Any = None,
    *,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Calibration:
    """Fit acceptance by rank, by pair of groups and, with `edges`, by mutual friends.

    The tables are DataFrames or files: `offers` of user, item, rank and accepted; `people` of id
    and group; `edges` of source and target. `settings` are such as `groups` and `directed`. With
    `out`, it also writes `feedback.yaml`, the tables and a report to that folder.
    """
    given = construct(LogSettings, {"offers": offers, "people": people, "edges": edges, **settings})
    done = calibrated(given)
    return done if out is None else written(done, given, out, overwrite)


def calibrated(settings: LogSettings) -> Calibration:
    log = read_log(settings)
    for name, source in settings.sources().items():
        log_load_report(source.name(name), log.inputs[name])
    _refuse_too_little(log, settings.offers.name("offers"))
    terms = Terms(log)
    levels, accepted, is_held_out = terms.levels, log.accepted, _held_out(log)

    def predicted(factors: np.ndarray) -> np.ndarray:
        rates = fitted_rates(*(each[~is_held_out] for each in (factors, accepted, log.users)))
        return chances_of(factors[is_held_out], rates)

    chances, outcomes = predicted(levels), accepted[is_held_out]
    models: dict[str, np.ndarray | float] = {
        "one rate": float(accepted[~is_held_out].mean()),
        "by rank": predicted(levels[:, :1]),
        "calibrated": chances,
    }
    losses = [(name, len(outcomes), log_loss(outcomes, each)) for name, each in models.items()]
    rates = fitted_rates(levels, accepted, log.users)
    estimates = pd.DataFrame(terms.all).drop(columns="keys").join(rates)
    for name, (own, values) in {
        "offers": (levels, np.ones(len(levels))),
        "accepted": (levels, accepted),
        "held_out_offers": (levels[is_held_out], np.ones(len(outcomes))),
        "held_out_accepted": (levels[is_held_out], outcomes),
        "held_out_predicted": (levels[is_held_out], chances),
    }.items():
        sums = np.bincount(
            own[own != NO_RATE], values[np.nonzero(own != NO_RATE)[0]], len(estimates)
        )
        estimates[name] = sums if name.endswith("predicted") else sums.astype(np.int64)
    held_out = pd.DataFrame(losses, columns=["model", "offers", "log_loss"])
    return Calibration(
        terms.feedback(estimates["estimate"]), estimates, held_out, log, terms.without_own_offers
    )


def written(
    done: Calibration, settings: LogSettings, out: str | PathLike[str] | None, overwrite: bool
) -> Calibration:
    from simulation.views.calibration import calibration_page

    described = settings.description()
    wanted = Fingerprint.of({f"the setting {k}": v for k, v in described.items()}, settings.files())
    path = Path("results", f"calibration-{wanted}") if out is None else Path(out).expanduser()

    def finish(folder: Folder) -> str:
        with folder.writing("feedback.yaml") as file:
            file.write_text(to_yaml({"feedback": done.feedback}), "utf-8")
        return calibration_page(done, folder.manifest, described)

    with claim(path, wanted, _FILES, overwrite) as folder:
        told = {"name": "calibration", "kind": "calibration", "files": _FILES}
        tables = {"calibration.csv": done.estimates, "held_out.csv": done.held_out}
        write_findings(folder, wanted, told | {"inputs": done.log.inputs}, tables, finish)
    return replace(done, path=path)


def _refuse_too_little(log: OfferLog, name: str) -> None:
    accepted, offers = int(log.accepted.sum()), len(log.accepted)
    if accepted == offers:
        raise InputError(f"{name} has only accepted offers; a rate needs the others too", "offers")
    if accepted < ENOUGH:
        raise InputError(
            f"{name} has {accepted or 'no'} acceptances among {offers:,} offers, and a fit needs "
            f"at least {ENOUGH}",
            "offers",
        )
    if (users := len(np.unique(log.users[log.accepted]))) < _FEWEST_USERS:
        raise InputError(
            f"{name} has acceptances of only {users} users, and a fit needs {_FEWEST_USERS}",
            "offers",
        )


def _held_out(log: OfferLog) -> Bools:
    """Whole users, since one person's offers are alike."""
    users = Draws("held out").generator().permutation(np.unique(log.users))
    return np.isin(log.users, users[: round(_HELD_OUT * len(users))])

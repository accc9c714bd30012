"""How good projections are; and how the time of what works on real networks grows with them."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from metrics.network import network_measures
from models import Draws
from simulation import calibrate
from simulation.data import pairs
from simulation.networks.replay import Replay
from simulation.networks.transforms.counterfactual import Counterfactual

_CUT_OFFS = [
    ("nber", "2010", "2015", 5),
    ("norwegian", 62, 74, 12),
    ("dblp", "2010", "2015", 5),
    ("enron", "2001-08", "2002-01", 5),
]
_MEASURES = ["nodes", "edges", "mr", "hr"]
_REPLICATES = 20
_CHANGES: dict[str, dict[str, Any]] = {
    "relabel": {"relabel": {"minority_ratio": 0.4}},
    "rewire": {"rewire": {"assortativity": 0.3}},
    "Its placebo": {"rewire": {"assortativity": 0.3, "placebo": True}},
    "One projected period": {"project": 1},
    "Five": {"project": 5},
}


def measured(dataset: str, last: Any, project: int = 0, replicate: int = 0) -> pd.Series:
    network = Replay(
        dataset=dataset, first=last, last=last, project=project, largest_component=False
    )
    network.start(project + 1, Draws(0, replicate))
    taken = network.snapshot(project, np.random.default_rng(0))
    return pd.Series(network_measures(taken.graph(is_directed=False)))


def accuracy() -> None:
    print(f"| From, to | {' | '.join(_MEASURES)} | cc: held, projected, actual |")
    for dataset, cut_off, end, periods in _CUT_OFFS:
        held, actual = measured(dataset, cut_off), measured(dataset, end)
        mean = pd.DataFrame(
            measured(dataset, cut_off, periods, n) for n in range(_REPLICATES)
        ).mean()
        shares = ((mean - actual) / (held - actual))[_MEASURES].abs().map("{:.2f}".format)
        cc = ", ".join(f"{each['cc']:.2f}" for each in (held, mean, actual))
        print(f"| {dataset}, {cut_off} to {end} | {' | '.join(shares)} | {cc} |")


def grown(people: int) -> dict[str, Any]:
    """Over ten periods, each newcomer links to five earlier people, the earliest most often."""
    rng, source = np.random.default_rng(0), np.arange(1, people).repeat(5)
    target = (source * rng.random(len(source)) ** 2).astype(int)
    edges = pd.DataFrame({"source": source, "target": target, "time": source * 10 // people})
    groups = pd.DataFrame(
        {"id": range(people), "group": rng.choice(["F", "M"], people, p=[0.3, 0.7])}
    )
    return {"edges": edges, "people": groups, "every": 1}


def seconds(work: Callable[[], Any]) -> str:
    began = time.perf_counter()
    work()
    return f"{time.perf_counter() - began:.2f}"


def times(name: str, data: dict[str, Any]) -> None:
    real, cells = Replay(**data), []
    for changes in _CHANGES.values():
        network = Replay(**data, **changes)
        model = network if network.project else Counterfactual(model=network)
        cells.append(seconds(partial(model.start, network.default_steps(), Draws(0))))
    links = real.history.links(1, real.periods[-1])
    print(
        f"| {name}, {len(links):,} links | {' | '.join(cells)} | {calibration(real)} |", flush=True
    )


def calibration(real: Replay) -> str:
    """Of ten offers a person, with mutual friends."""
    rng, history = np.random.default_rng(0), real.history
    people = pd.DataFrame({"id": history.ids, "group": history.groups.names})
    users, items = rng.choice(history.ids, (2, 10 * len(people)))
    ranks = rng.integers(1, 6, len(users))
    accepted = rng.random(len(users)) < 0.3 / ranks
    offers = pd.DataFrame({"user": users, "item": items, "rank": ranks, "accepted": accepted})
    edges = pd.DataFrame(history.ids[pairs.ends(history.seen_links)], columns=["source", "target"])
    return seconds(partial(calibrate, offers, people, edges))


def main() -> None:
    accuracy()
    print(f"| Seconds | {' | '.join(_CHANGES)} | calibrate |")
    times("To warm up", grown(1_000))
    times("nber", {"dataset": "nber"})
    for people in (10**5, 10**6):
        times(f"{people:,} people", grown(people))

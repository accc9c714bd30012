"""Fitting plus predicting the held-out ratings, beside Surprise; and memory at LFM-1b's shape.

The synthetic events have LFM-1b's shape: 28.7 million, of 3,000 users and about 1.75 million
pairs of a user and one of 350,000 artists.
"""

import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import loky
import numpy as np
import pandas as pd
import pyarrow as pa
import surprise
from pyarrow import csv
from scipy.sparse import csr_array

from models import Predictor, Ratings, Training
from models.device import single_threaded
from models.ratings import rows_of
from simulation import Scenario, Simulation

COSINE = {"sim_options": {"name": "cosine", "user_based": True}, "verbose": False}
PEERS: dict[str, Callable[[], Any]] = {
    "user_item_avg": lambda: surprise.BaselineOnly(verbose=False),
    "user_knn": lambda: surprise.KNNBasic(**COSINE),
    "user_knn_avg": lambda: surprise.KNNWithMeans(**COSINE),
    "nmf": surprise.NMF,
}


def write_events(folder: Path) -> None:
    rng, appeal = np.random.default_rng(0), (np.arange(620_000) + 150.0) ** -1.05
    sizes = np.clip(rng.lognormal(6.25, 0.7, 3_000), 18, 5_000).astype(int)
    users = np.repeat(np.arange(3_000), sizes)
    artists = rng.permutation(len(appeal))[
        rng.choice(len(appeal), len(users), p=appeal / appeal.sum())
    ]
    weights = rng.lognormal(0, 1.8, len(users))
    plays = 1 + rng.multinomial(28_718_087 - len(users), weights / weights.sum())
    rows = rng.permutation(np.repeat(np.arange(len(users)), plays))
    others = {name: rng.integers(10**6, 10**7, len(rows)) for name in ("album", "track", "time")}
    events = pa.table({"user": users[rows], "artist": artists[rows], **others})
    csv.write_csv(
        events, folder / "user_events.txt", csv.WriteOptions(include_header=False, delimiter="\t")
    )
    for place, group in enumerate(["low", "medium", "high"]):
        ids = pd.DataFrame({"user_id": range(place, 3_000, 3)})
        ids.to_csv(folder / f"{group}_main_users.txt", index=False)


def timed(work: Callable[[], np.ndarray], truth: np.ndarray, repeats: int) -> tuple[float, float]:
    """The median seconds, and the MAE."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        predictions = work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds), float(np.abs(predictions - truth).mean())


def compare(scenario: Scenario, repeats: int) -> None:
    """Each side starts from its own form of the split, which is not timed."""
    simulation = Simulation(scenario)
    simulation.step()
    ratings = simulation.graph
    assert isinstance(ratings, Ratings)
    cells = simulation.world.table("ratings", simulation.lists)
    table = pd.DataFrame(
        {"user": cells["user"].places, "item": cells["item"].places, "rating": cells["rating"]}
    )
    train, test = table[~cells["held_out"]], table[cells["held_out"]]
    held_out = csr_array((test["rating"], (test["user"], test["item"])), ratings.values.shape)
    trainset = surprise.Dataset.load_from_df(
        train, surprise.Reader(rating_scale=ratings.scale)
    ).build_full_trainset()
    testset = list(
        zip(
            rows_of(held_out).tolist(),
            held_out.indices.tolist(),
            held_out.data.tolist(),
            strict=True,
        )
    )
    print(f"{scenario.name}: {len(table):,} ratings of {ratings.values.shape}")
    for kind, peer in PEERS.items():
        predictor = scenario.arm().recommender(kind)[1]

        def ours(predictor: Any = predictor) -> np.ndarray:
            assert isinstance(predictor, Predictor)
            predictor.fit(ratings, Training(np.random.default_rng(0)))
            return predictor.predict(held_out)

        def theirs(peer: Callable[[], Any] = peer) -> np.ndarray:
            return np.array([each.est for each in peer().fit(trainset).test(testset)])

        with single_threaded():
            ours()
            own, other = (timed(work, held_out.data, repeats) for work in (ours, theirs))
        print(
            f"  {kind:<14}{own[0]:8.3f} s, Surprise {other[0]:7.3f} s: "
            f"{other[0] / own[0]:5.1f} times; MAE {own[1]:.2f}, Surprise {other[1]:.2f}",
            flush=True,
        )


def cost(folder: str, kind: str, candidates: str) -> str:
    began = time.perf_counter()
    scenario = Scenario.load(
        "music_quotas_lfm1b", {"network.folder": folder, "candidates": candidates}
    )
    loaded = time.perf_counter()
    Simulation(scenario, kind, arm="quota").step()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return (
        f"load {loaded - began:4.1f} s, step {time.perf_counter() - loaded:5.1f} s, {peak:.1f} GB"
    )


def in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with loky.ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # So that nothing is parsed already.
        with patch.dict(os.environ, XDG_CACHE_HOME=folder):
            in_a_new_process(write_events, Path(folder))
            for case in [("user_knn", "test"), *((kind, "all") for kind in PEERS)]:
                print(f"{case}: {in_a_new_process(cost, folder, *case)}", flush=True)
            compare(Scenario.load("music_quotas_lfm1b", {"network.folder": folder}), repeats=1)
        compare(Scenario.load("music_quotas"), repeats=5)

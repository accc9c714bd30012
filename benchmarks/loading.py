"""Seconds and memory to load a large edge list, each in a process of its own, beside NetworkX."""

import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import loky
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv, parquet

from models import Draws
from simulation import Scenario
from simulation.loop.worlds.social import SocialWorld
from simulation.networks.replay import Replay

FILES = ["iso.csv", "iso.csv.gz", "unix.txt", "day_first.csv", "typed.parquet"]


def write_files(folder: Path, links: int) -> None:
    """A tenth as many people as links, with text ids, over ten years."""
    rng, people = np.random.default_rng(0), links // 10
    ids = pa.array([f"user{number}" for number in rng.permutation(people)])
    groups = np.where(rng.random(people) < 0.3, "F", "M")
    csv.write_csv(pa.table({"id": ids, "group": groups}), folder / "people.csv")
    ends = {end: ids.take(rng.integers(people, size=links)) for end in ("source", "target")}
    seconds = pa.array(rng.integers(1_300_000_000, 1_600_000_000, links))
    times = seconds.cast(pa.timestamp("s"))
    parquet.write_table(pa.table({**ends, "time": times}), folder / "typed.parquet")
    day_first = compute.strftime(times, "%d.%m.%Y %H:%M")
    columns = zip(FILES, [times, times, seconds, day_first], ",, ;", strict=False)
    for name, column, delimiter in columns:
        with pa.output_stream(folder / name) as file:
            options = csv.WriteOptions(delimiter=delimiter, quoting_style="none")
            csv.write_csv(pa.table({**ends, "time": column}), file, options)


def with_fairloop(edges: Path) -> int:
    """Up to the last snapshot's adjacency matrix."""
    network = {"kind": "replay", "edges": edges, "people": "people.csv", "every": "month"}
    arm = Scenario(data_path=edges.parent, network=network, recommenders="random").arm()
    assert isinstance(arm.network, Replay)
    world = SocialWorld(arm.network, arm.steps, Draws(0))
    world.advance(arm.steps - 1)
    return world.graph.link_count


def with_networkx(edges: Path) -> int:
    graph = nx.from_pandas_edgelist(pd.read_csv(edges, parse_dates=["time"]), edge_attr="time")
    groups = pd.read_csv(edges.with_name("people.csv"), index_col="id")["group"]
    nx.set_node_attributes(graph, groups.to_dict(), "group")
    return graph.number_of_edges() - nx.number_of_selfloops(graph)


def measured(load: Callable[[Path], int], edges: Path) -> str:
    began = time.perf_counter()
    links = load(edges)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{links:>12,} links {time.perf_counter() - began:6.1f} s {peak:5.1f} GB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        with loky.ProcessPoolExecutor(1) as pool:
            pool.submit(write_files, Path(scratch), 10**7).result()
        for load, name in [*((with_fairloop, name) for name in FILES), (with_networkx, FILES[0])]:
            with loky.ProcessPoolExecutor(1) as pool:
                result = pool.submit(measured, load, Path(scratch, name)).result()
            print(f"{load.__name__:<15}{name:<15}{result}", flush=True)

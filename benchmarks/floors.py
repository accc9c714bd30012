"""The time of `neumf` and `ngcf` on one core, over that of their matrix products at full speed."""

import os
import timeit
from functools import partial
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.against_peers import training
from benchmarks.inputs import network
from benchmarks.timing import ONE_THREAD, print_header, print_row, side_by_side
from models.catalog import RECOMMENDERS
from models.device import single_threaded
from models.learned.cpu_ops import CpuOps
from models.learned.ops import Ops
from models.learned.trainer import batches


def best_flops() -> float:
    """Of one core, on the kindest of some square products."""
    rates = []
    with single_threaded():
        for size in (256, 512, 1024):
            product = partial(CpuOps.matmul, *torch.rand(2, size, size))
            rates.append(2 * size**3 / min(timeit.repeat(product, number=1, repeat=200)))
    return max(rates)


def operations(kind: str) -> float:
    """As torch counts them: in the dense products of all epochs, and of everyone's scores."""
    graph, model = network("norwegian").graph, resolve_name(RECOMMENDERS[kind])
    net = model().build(graph, Ops("cpu", np.random.default_rng(0)))
    with FlopCounterMode(display=False) as epoch:
        for users, items in batches(model(epochs=1), net):
            net.loss(users, items).backward()
    with (
        FlopCounterMode(display=False) as one_list,
        patch.dict(os.environ, ONE_THREAD),
        patch.object(CpuOps, "matmul", Ops.matmul),
        torch.no_grad(),
    ):
        scorer = net.eval().scorer()
        once = one_list.get_total_flops()
        scorer.block(np.arange(1))
    lists = graph.size * (one_list.get_total_flops() - once)
    return model().epochs * epoch.get_total_flops() + once + lists


def main() -> None:
    print_header("Norwegian", "TFLOP", "GFLOPS", "Floor, s", "Seconds", "Times the floor")
    for kind in ("neumf", "ngcf"):
        with patch.dict(os.environ, ONE_THREAD):
            (timing,) = side_by_side([partial(training, "fairloop", kind, "norwegian", 100, "cpu")])
        count, rate = operations(kind), best_flops()
        figures = count / 1e12, rate / 1e9, count / rate, timing.seconds
        print_row(f"`{kind}`", *(f"{each:.3g}" for each in (*figures, figures[3] / figures[2])))

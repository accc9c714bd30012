"""Training steps as CUDA graphs.

A step is dozens of small kernels, and launching them from Python takes longer than they run.
A graph records them once, and launches them all together.
"""

from collections.abc import Callable

import torch
from torch import Tensor

Step = Callable[[Tensor], None]


class Replayed:
    """Does a step on each batch. The step may change only tensors, and only in place."""

    def __init__(self, step: Step, generator: torch.Generator, reads: Callable[[], object]) -> None:
        """`reads` gives another object whenever the step begins to read other tensors."""
        self._step, self._generator, self._reads = step, generator, reads
        self._recorded_for: object = None
        self._by_shape: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, batch: Tensor) -> None:
        earlier, self._recorded_for = self._recorded_for, self._reads()
        if earlier is None:  # libraries cannot start up during a recording
            self._step(batch)
            return
        if earlier is not self._recorded_for:
            self._by_shape.clear()
        if batch.shape not in self._by_shape:
            self._record(torch.empty_like(batch, memory_format=torch.contiguous_format))
        graph, its_batch = self._by_shape[batch.shape]
        its_batch.copy_(batch)
        graph.replay()

    def _record(self, batch: Tensor) -> None:
        # Nothing outlasts a step, so an epoch's short last batch can use the others' memory.
        pool = next((graph.pool() for graph, _ in self._by_shape.values()), None)
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(self._generator)
        with torch.cuda.graph(graph, pool, capture_error_mode="thread_local"):
            self._step(batch)
        self._by_shape[batch.shape] = graph, batch

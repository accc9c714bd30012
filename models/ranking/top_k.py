"""The one masked top-k: blocks of scores in, shortlists out."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array, issparse

from models.allocator import keeping_freed_memory
from models.arrays import Floats, Ints
from models.device import single_threaded
from models.randomness import Draws
from models.ranking.candidates import Candidates
from models.ranking.dense_selection import select_dense
from models.ranking.priorities import VACANT, items_of, permutation_bits
from models.ranking.scores import Score, Scorer, TensorScores, checked_scores, is_shared
from models.ranking.shortlists import Shortlists
from models.ranking.sparse_selection import (
    Runs,
    runs_of,
    select_shared,
    select_sparse,
    select_stored,
)
from models.spare_core import Meanwhile, at_once, spare_core

if TYPE_CHECKING:
    from models.ranking.device_selection import Contenders

BLOCK_CELLS = 2**21
"""About how many scores are in memory at a time."""
_QUEUED = 2
"""Sparse blocks that may wait for the spare core."""
_TIMES_ON_A_GPU = 128
_FEWEST_ROWS = 128  # below which a matrix product mostly waits for memory


def top_k(
    score: Score,
    candidates: Candidates,
    length: int,
    ties: Draws,
    classes: Ints,
    class_count: int,
) -> Iterator[Shortlists]:
    """Each user's `length` best candidates from each class of item, a block of users at a time."""
    user_count, item_count = candidates.excluded.shape
    selector = _Selector(candidates, classes, class_count, length)
    cold = score.cold_users if isinstance(score, Scorer) else Scorer.cold_users
    with single_threaded(), spare_core() as meanwhile, keeping_freed_memory():
        known = np.delete(np.arange(user_count), cold)
        yield from _in_blocks(known, score, candidates, selector, ties, meanwhile)
        yield from _in_blocks(
            cold,
            lambda users: csr_array((len(users), item_count)),
            candidates,
            selector,
            ties,
            at_once,
        )


def _in_blocks(
    everyone: Ints,
    score: Score,
    candidates: Candidates,
    selector: _Selector,
    ties: Draws,
    meanwhile: Meanwhile,
) -> Iterator[Shortlists]:
    item_count, places = len(selector.classes), math.prod(selector.heap_shape)
    widest = max(item_count, places)
    fewest = max(1, min(_FEWEST_ROWS, 4 * BLOCK_CELLS // widest))
    done, rows = 0, max(fewest, BLOCK_CELLS // widest)
    pending: deque[Future[Shortlists]] = deque()
    while done < len(everyone):
        users = everyone[done : done + rows]
        narrowed = candidates.narrowed(users)
        if narrowed is not None and isinstance(score, Scorer):
            scores = score.among(users, narrowed)
        else:
            scores = score(users)
        # A dense array could be a buffer that the next call fills again, and is dear to copy.
        start = meanwhile if isinstance(scores, TensorScores) and scores.is_on_host else at_once
        if issparse(scores) and sum(not each.done() for each in pending) < _QUEUED:
            start, scores = meanwhile, csr_array(scores, copy=True)
        pending.append(start(selector.select, users, scores, narrowed, ties.bits(users)))
        done += len(users)
        # Selecting takes longer than sparse scores do, so then both cores select.
        ahead = 2 * _QUEUED if issparse(scores) else 1
        while len(pending) > ahead * (done < len(everyone)):
            yield pending.popleft().result()
        # Sparse rows are short, so many more of them fit in the next block.
        cells = max(
            _cells_held(scores, len(users) * item_count),
            0 if narrowed is None else narrowed.size,
            len(users) * places,
        )
        rows = max(fewest, min(2 * rows, BLOCK_CELLS * len(users) // cells))


def _cells_held(scores: Any, in_all: int) -> int:
    if isinstance(scores, TensorScores) and not scores.is_on_host:
        return in_all // _TIMES_ON_A_GPU
    return scores.nnz if issparse(scores) else 0 if is_shared(scores) else in_all


class _Selector:
    """What selection needs to know of the items, prepared once for all blocks."""

    def __init__(
        self, candidates: Candidates, classes: Ints, class_count: int, length: int
    ) -> None:
        self.excluded = candidates.excluded
        self.classes = np.where(candidates.listable, classes, -1).astype(np.int32)
        self.bits = permutation_bits(len(classes))
        self.heap_shape = (class_count, length)
        by_class = np.argsort(self.classes, kind="stable")
        self.members = np.searchsorted(self.classes[by_class], np.arange(class_count + 1)), by_class
        self._shared: tuple[Floats, Runs] | None = None
        self._contenders: Contenders | None = None

    def select(
        self, users: Ints, scores: Any, narrowed: csr_array | None, keys: np.ndarray
    ) -> Shortlists:
        scores = checked_scores(scores, (len(users), len(self.classes)))
        heaps, closed = np.full((len(users), *self.heap_shape), VACANT), self.excluded[users]
        if isinstance(scores, TensorScores) and narrowed is None:
            scores = narrowed = self._contending(scores.tensor, closed)
        elif narrowed is not None and not issparse(scores):
            scores = _only(narrowed, scores)
        excluded, rest = _pattern(closed), (keys, self.bits, heaps)
        if is_shared(scores):
            select_shared(self._runs(scores[0]), excluded, *rest)
        elif isinstance(scores, np.ndarray):
            select_dense(np.require(scores, requirements=["C", "W"]), excluded, self.classes, *rest)
        elif narrowed is not None and _has_the_cells(scores, narrowed):
            select_stored((*_pattern(scores), scores.data), self.classes, *rest)
        else:
            starts, by_class = self.members
            select_sparse(
                (*_pattern(scores), scores.data),
                _pattern(scores if narrowed is None else narrowed),
                excluded,
                self.classes,
                (starts if narrowed is None else np.zeros_like(starts), by_class),
                *rest,
            )
        priorities = np.ascontiguousarray(np.sort(heaps)[..., ::-1])
        items = items_of(priorities.reshape(len(users), -1), keys, self.bits)
        return Shortlists(users, items.reshape(heaps.shape), priorities, self.bits)

    def _runs(self, row: Floats) -> Runs:
        if self._shared is None or not np.array_equal(self._shared[0], row):
            row = row.copy()
            self._shared = row, runs_of(row, self.classes, self.heap_shape[0], self.bits)
        return self._shared[1]

    def _contending(self, scores: Any, closed: csr_array) -> csr_array:
        from models.ranking.device_selection import Contenders

        if self._contenders is None:
            self._contenders = Contenders(self.classes, *self.heap_shape, scores.device)
        return self._contenders.among(scores, closed)


def _only(cells: csr_array, scores: Floats | TensorScores) -> csr_array:
    if isinstance(scores, TensorScores):
        from models.ranking.device_selection import scores_at

        values = scores_at(scores.tensor, cells)
    else:
        values = scores[cells.tocoo().coords]
    return csr_array((values.astype(float), cells.indices, cells.indptr), cells.shape)


def _has_the_cells(one: csr_array, other: csr_array) -> bool:
    return all(map(np.array_equal, _pattern(one), _pattern(other), strict=True))


def _pattern(matrix: csr_array) -> tuple[Ints, Ints]:
    """One index type means one compiled kernel."""
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False)

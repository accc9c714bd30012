"""Everyone's list: the top k, re-ranked if asked."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Ints, unmasked
from models.graph import Graph
from models.randomness import Draws
from models.ranking.candidates import Candidates
from models.ranking.scores import Score
from models.ranking.top_k import top_k
from models.rerankers.base import Reranker


@dataclass(frozen=True)
class Lists:
    """A row per user, best first, padded with -1 where candidates ran out."""

    items: Ints
    plain: Ints
    """The lists before re-ranking."""
    classes: Ints | None = None
    """Each item's class, if a re-ranker gave them any."""


def recommend(
    score: Score,
    graph: Graph,
    candidates: Candidates,
    length: int,
    draws: Draws,
    reranker: Reranker | None = None,
) -> Lists:
    user_count, item_count = candidates.excluded.shape
    plain = np.empty((user_count, length), np.int32)
    items = plain if reranker is None else np.empty_like(plain)
    classes, class_count = np.zeros(item_count, np.int32), 1
    if reranker is not None:
        classes, class_count = unmasked(reranker.classify(graph), "classify"), reranker.class_count
        if classes.shape != (item_count,) or not np.isin(classes, range(class_count)).all():
            raise ValueError(f"classify must give each person a class from 0 to {class_count - 1}")
    for shortlists in top_k(score, candidates, length, draws.of("ties"), classes, class_count):
        plain[shortlists.users] = shortlists.best()
        if reranker is not None:
            reranked = unmasked(reranker.rerank(shortlists, draws.of("rerank")), "rerank")
            shortlists.check(reranked)
            items[shortlists.users] = reranked
    return Lists(items, plain, None if reranker is None else classes)

"""node2vec's settings. Its walks and its skip-gram are in the files beside this one."""

from typing import Annotated

import numpy as np
from pydantic import Field

from models.embedding.random_walks import random_walks
from models.embedding.skip_gram import skip_gram
from models.embedding.vectors import Embedding, carry_over
from models.graph import Graph, reciprocal
from models.recommender import Size, Training
from models.settings import Count, Positive

_Bias = Annotated[Positive, Field(ge=0.01, le=100)]


class Node2Vec(Embedding):
    """Skip-gram on biased random walks, ranked by cosine (Grover and Leskovec 2016)."""

    walks: Annotated[Count, Field(le=1000)] = 10
    """From each person."""
    walk_length: Annotated[Count, Field(ge=2, le=1000)] = 80
    window: Annotated[Count, Field(le=1000)] = 10
    p: _Bias = 1.0
    """A step straight back weighs 1 / p."""
    q: _Bias = 1.0
    """A step to someone whom the previous person has no link to weighs 1 / q."""
    fairwalk: bool = False
    """Each step first picks a group among the neighbours, each as likely (Rahman et al. 2019)."""
    negatives: Annotated[Count, Field(le=100)] = 5
    epochs: Count = 1
    learning_rate: Annotated[Positive, Field(le=1)] = 0.025

    @property
    def reads_groups(self) -> bool:
        return self.fairwalk

    def fit(self, graph: Graph, training: Training) -> None:
        rng, shape = training.rng, (graph.size, self.dimensions)
        vectors = (2 * rng.random(shape, np.float32) - 1) / self.dimensions
        contexts = np.zeros_like(vectors)
        if training.warm_start:
            for table, earlier in zip((vectors, contexts), self._tables, strict=True):
                carry_over(table, graph.people, earlier, self._people)
        walks = random_walks(
            graph, self.walks, self.walk_length, self.p, self.q, self.fairwalk, rng
        )
        schedule = self.window, self.negatives, self.epochs, self.learning_rate
        skip_gram(walks, vectors, contexts, *schedule, rng)
        self._tables: tuple[np.ndarray, np.ndarray] = vectors, contexts
        self._people: np.ndarray = graph.people
        # Someone without links has learned nothing, and so ties with everyone.
        lengths = np.linalg.norm(vectors, axis=1) * (graph.degree + graph.item_degree > 0)
        self._users = self._items = vectors * reciprocal(lengths).astype(np.float32)[:, None]

    def bytes_to_fit(self, size: Size, device: str) -> float:
        return 4 * size.people * (self.walks * self.walk_length + 4 * self.dimensions)

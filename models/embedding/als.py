"""Alternating least squares, by the package implicit."""

from importlib.util import find_spec

import numpy as np
from scipy.sparse import csr_matrix

from models.device import single_threaded
from models.embedding.vectors import Embedding, carry_over
from models.graph import Graph
from models.recommender import Size, Training
from models.settings import Count, Positive
from models.spare_core import has_spare_core


class ALS(Embedding):
    """Minimises sum c (a - u . i)² + λ (|u|² + |i|²) over all pairs (Hu, Koren and Volinsky 2008).

    a is 1 for a link, whose confidence c is `alpha`; any other pair has a = 0 and c = 1.
    """

    works_on = ("people", "ratings")
    libraries = ("implicit",)

    regularization: Positive = 0.01
    alpha: Positive = 1.0
    iterations: Count = 15

    def __post_init__(self) -> None:
        if not find_spec("implicit"):
            raise ValueError("als needs fairloop's `als` extra: in a clone, pip install '.[als]'")

    def fit(self, graph: Graph, training: Training) -> None:
        from implicit.cpu.als import AlternatingLeastSquares

        numbers = graph.people, graph.items
        users, items = (
            0.01 * training.rng.random((len(each), self.dimensions), np.float32) for each in numbers
        )
        if training.warm_start:
            carry_over(users, graph.people, self._users, self._numbers[0])
            carry_over(items, graph.items, self._items, self._numbers[1])
        links = csr_matrix(graph.adjacency, dtype=np.float32)
        with single_threaded():
            model = AlternatingLeastSquares(
                self.dimensions,
                self.regularization,
                self.alpha,
                iterations=self.iterations,
                num_threads=1 + has_spare_core(),  # which take whole rows
            )
            model.user_factors, model.item_factors = users, items
            model.fit(links, show_progress=False)
        self._users, self._items = model.user_factors, model.item_factors
        self._numbers: tuple[np.ndarray, np.ndarray] = numbers

    def bytes_to_fit(self, size: Size, device: str) -> float:
        return 8 * (size.people + size.items) * self.dimensions + 60 * size.links

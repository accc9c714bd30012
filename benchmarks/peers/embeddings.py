"""node2vec by gensim, and ALS by implicit alone, each on both cores."""

from collections.abc import Callable

import loky
import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.inputs import K
from benchmarks.peers.lists import by_implicit
from models import Graph
from models.embedding.random_walks import random_walks


def prepared_gensim(graph: Graph, users: int, seed: int) -> Callable[[], np.ndarray]:
    """It gets its walks for nothing, in the file that it reads fastest.

    PecanPy makes walks and then calls gensim, so it cannot be faster than this.
    """
    from gensim.models import Word2Vec

    np.savetxt("walks", random_walks(graph, 10, 80, 1, 1, False, np.random.default_rng(seed)), "%d")

    def lists() -> np.ndarray:
        settings = {"vector_size": 64, "window": 10, "min_count": 0, "sg": 1, "epochs": 1}
        with threadpool_limits(1, "blas"):
            model = Word2Vec(corpus_file="walks", workers=loky.cpu_count(), seed=seed, **settings)
            unit = model.wv.get_normed_vectors()[
                [*map(model.wv.get_index, map(str, range(graph.size)))]
            ]
            return by_implicit(unit[:users], unit, graph.excluded[:users])

    return lists


def lists_by_als(graph: Graph, users: int, seed: int) -> np.ndarray:
    from implicit.cpu.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=64, random_state=seed)
        model.fit(csr_matrix(graph.adjacency, dtype=np.float32), show_progress=False)
        return model.recommend(np.arange(users), csr_matrix(graph.excluded[:users]), N=K)[0]

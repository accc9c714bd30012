"""node2vec by gensim, and ALS by implicit alone, each on both cores."""

import os
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE, Popen

import loky
import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.inputs import K
from benchmarks.peers.lists import by_implicit
from models import Graph
from models.embedding.random_walks import random_walks

_HERE = Path(__file__).parent
_GENSIM = _HERE.parents[1] / ".venv-gensim/bin/python", "-P", _HERE / "word2vec.py"


def prepared_gensim(graph: Graph, users: int, seed: int) -> Callable[[], np.ndarray]:
    """It gets its walks for nothing, in the file that it reads fastest.

    PecanPy makes walks and then calls gensim, so it cannot be faster than this.
    """
    np.savetxt("walks", random_walks(graph, 10, 80, 1, 1, False, np.random.default_rng(seed)), "%d")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    gensim = Popen(_GENSIM, stdin=PIPE, stdout=PIPE, text=True, env=environment)
    assert gensim.stdout and gensim.stdout.readline()

    def lists() -> np.ndarray:
        gensim.communicate(f"{seed} {loky.cpu_count()}\n")
        unit = np.load("vectors.npy")
        with threadpool_limits(1, "blas"):
            return by_implicit(unit[:users], unit, graph.excluded[:users])

    return lists


def lists_by_als(graph: Graph, users: int, seed: int) -> np.ndarray:
    from implicit.cpu.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=64, random_state=seed)
        model.fit(csr_matrix(graph.adjacency, dtype=np.float32), show_progress=False)
        return model.recommend(np.arange(users), csr_matrix(graph.excluded[:users]), N=K)[0]

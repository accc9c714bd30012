"""gensim, which has no build for fairloop's Python, and so runs in an environment of its own.

Given a file's name, it stores the tests' vectors there. Otherwise it waits for a seed and a number
of threads, so that its imports are not timed, and then makes `vectors.npy` from the file `walks`.
"""

import sys
from typing import Any

import networkx as nx
import numpy as np
from gensim.models import Word2Vec


def unit_vectors(**settings: Any) -> np.ndarray:
    """By person."""
    words = Word2Vec(vector_size=64, min_count=0, sg=1, epochs=1, **settings).wv
    return words.get_normed_vectors()[np.argsort([*map(int, words.index_to_key)])]


def store_for_the_tests(file: str) -> None:
    graph, vectors = nx.connected_watts_strogatz_graph(120, 6, 0.1, seed=0), []
    for seed in (1, 2):
        rng = np.random.default_rng(seed)
        walks = [[start] for _ in range(10) for start in rng.permutation(len(graph))]
        for walk in walks:
            while len(walk) < 40:
                walk.append(rng.choice([*graph[walk[-1]]]))
        # Its rate falls only between batches.
        settings = {"window": 5, "workers": 1, "seed": seed, "batch_words": 200}
        vectors.append(unit_vectors(sentences=np.array(walks, str).tolist(), **settings))
    np.savez_compressed(file, links=graph.edges, vectors=np.array(vectors, np.float16))


def train_when_asked() -> None:
    print("ready", flush=True)
    seed, threads = map(int, input().split())
    np.save("vectors", unit_vectors(corpus_file="walks", window=10, workers=threads, seed=seed))


if __name__ == "__main__":
    if sys.argv[1:]:
        store_for_the_tests(sys.argv[1])
    else:
        train_when_asked()

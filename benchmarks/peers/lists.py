"""Masked top-k lists by torch, faiss and implicit. Ties fall where they may."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from benchmarks.inputs import K

_BLOCK = 256


def by_torch(score: Callable[[slice], object], excluded: csr_array) -> np.ndarray:
    import torch

    lists = []
    for first in range(0, excluded.shape[0], _BLOCK):
        rows = slice(first, min(first + _BLOCK, excluded.shape[0]))
        with torch.no_grad():
            scores = torch.as_tensor(score(rows))
        scores[tuple(map(torch.as_tensor, excluded[rows].nonzero()))] = -torch.inf
        lists.append(scores.topk(K).indices)
    return torch.cat(lists).cpu().numpy()


def by_faiss(users: np.ndarray, items: np.ndarray, excluded: csr_array) -> np.ndarray:
    """It has no mask per query, so it finds some more, and users with many links more still."""
    import faiss

    index, lists = faiss.IndexFlatIP(items.shape[1]), np.empty((len(users), K), np.int64)
    index.add(items)
    counts = np.diff(excluded.indptr)
    for chosen in (np.flatnonzero(counts <= 20), np.flatnonzero(counts > 20)):
        found = index.search(users[chosen], K + int(counts[chosen].max()))[1]
        is_excluded = excluded[chosen[:, None], found].toarray() > 0
        first_open = np.argsort(is_excluded, axis=1, kind="stable")[:, :K]
        lists[chosen] = np.take_along_axis(found, first_open, axis=1)
    return lists


def by_implicit(users: np.ndarray, items: np.ndarray, excluded: csr_array) -> np.ndarray:
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    model = BayesianPersonalizedRanking(factors=items.shape[1])
    model.user_factors, model.item_factors = users, items
    return model.recommend(np.arange(len(users)), csr_matrix(excluded), N=K)[0]

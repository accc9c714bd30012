"""FA*IR (Zehlike et al. 2017)."""

from functools import lru_cache

import numpy as np
from scipy.special import bdtr

from models.arrays import Ints
from models.graph import Graph
from models.groups import Groups
from models.randomness import Draws
from models.ranking.shortlists import Shortlists
from models.rerankers.base import Reranker
from models.rerankers.group_quota import MinorityTarget
from models.settings import InnerShare


class FaIr(Reranker):
    """Promotes the minority only where a prefix has significantly fewer than a share p."""

    target: MinorityTarget = "proportional"
    """p: a number, the minority's share of the network at each step, or one half."""
    alpha: InnerShare = 0.1
    """The chance that a list drawn fairly, with probability p per slot, would be altered."""
    adjust: bool = True
    """Let `alpha` hold for the whole list, not for each of its prefixes."""

    def check_groups(self, groups: Groups) -> None:
        groups.require_minority("fa_ir")

    def classify(self, graph: Graph) -> Ints:
        named = {"proportional": graph.minority.mean(), "parity": 0.5}
        self._share = float(named[self.target] if isinstance(self.target, str) else self.target)
        return super().classify(graph)

    def rerank(self, shortlists: Shortlists, draws: Draws) -> Ints:
        length = shortlists.length
        alpha = adjusted_alpha(length, self._share, self.alpha) if self.adjust else self.alpha
        needed = minimum_protected(length, self._share, alpha)
        return shortlists.merge(minimums=np.column_stack([np.zeros_like(needed), needed]))


def minimum_protected(length: int, share: float, alpha: float) -> Ints:
    """For each prefix i, the least m with Binomial(i, share).cdf(m) > alpha."""
    needed, count = np.empty(length, np.int64), 0
    for prefix in range(1, length + 1):
        count += bdtr(count, prefix, share) <= alpha  # a longer prefix needs at most one more
        needed[prefix - 1] = count
    return needed


def failure_chance(needed: Ints, share: float) -> float:
    """The chance that a fairly drawn list falls short in some prefix."""
    passing = np.ones(1)  # by number of protected items so far
    for count in needed:
        passing = np.convolve(passing, [1 - share, share])
        passing[:count] = 0
    return 1 - passing.sum()


@lru_cache(maxsize=64)
def adjusted_alpha(length: int, share: float, alpha: float) -> float:
    """The highest level per prefix at which a fair list fails with a chance of at most `alpha`."""
    low, high = 0.0, alpha
    for _ in range(30):
        middle = (low + high) / 2
        if failure_chance(minimum_protected(length, share, middle), share) <= alpha:
            low = middle
        else:
            high = middle
    return low

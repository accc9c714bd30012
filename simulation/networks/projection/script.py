"""One real period, as parts for other people to play."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from models import Floats, Ints
from models.graph import adjacency_matrix
from models.in_common import mutual_friends
from simulation.data import pairs
from simulation.networks.projection.past import Past

LINKED = -1


@dataclass(frozen=True, eq=False)
class Script:
    """Its parts are numbered: first the residents, who were there before, and then newcomers."""

    period: int
    codes: Ints
    """Each resident's group."""
    profiles: Floats
    relations: csr_array
    """How two residents stood before: LINKED, or else how many mutual friends they had.

    It holds those who linked in the period, and old links on which it closed a triangle.
    """
    newcomers: Ints
    """By their numbers in the real network."""
    links: Ints
    """Those that were new, as rows of two parts."""

    @classmethod
    def of(cls, before: Past, after: Past) -> Self:
        new = pairs.ends(after.links[after.since == after.period])
        residents, newcomers = np.unique(new[new < len(before)]), np.arange(len(before), len(after))
        parts = np.append(residents, newcomers)
        links = np.searchsorted(parts, new)
        made, count, friends = (
            adjacency_matrix(links, len(parts)),
            len(residents),
            before.neighbours,
        )
        met, old = (
            pairs.directed(*each.tocoo().coords)
            for each in (made[:count, :count], friends[residents][:, residents])
        )
        related = pairs.union(met, old[mutual_friends(made, made, *pairs.ends(old).T) > 0])
        ends = pairs.ends(related)
        stood = mutual_friends(friends, friends, *residents[ends].T).astype(float)
        stood[pairs.contains(pairs.union(old), related)] = LINKED
        starts = np.searchsorted(ends[:, 0], np.arange(count + 1))
        relations = csr_array((stood, ends[:, 1], starts), (count, count))
        of_residents = before.codes[residents], before.profiles[residents]
        return cls(after.period, *of_residents, relations, newcomers, links)

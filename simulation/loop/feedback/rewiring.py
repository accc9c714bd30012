"""Keeping the number of links constant."""

import numpy as np

from models import Draws, Graph, Ints
from simulation.data import pairs


def rewired(graph: Graph, new: Ints, draws: Draws) -> tuple[Ints, Ints]:
    """Pay for each new link (a row of accepter and candidate) with a random old one.

    The accepter pays if they have an old link left, else without direction the candidate; if nobody
    can, the link is not made. Returns the rows of `new` that are made, and the links dropped.
    """
    starts, friends, people = graph.adjacency.indptr, graph.adjacency.indices, graph.people
    link_of = pairs.directed if graph.is_directed else pairs.undirected
    made: list[int] = []
    dropped: set[int] = set()
    for index, draw in enumerate(draws.uniform(*people[new].T)):
        for payer in new[index, : 1 if graph.is_directed else 2]:
            others = people[friends[starts[payer] : starts[payer + 1]]]
            own = link_of(people[payer], others)
            if left := [link for link in own.tolist() if link not in dropped]:
                dropped.add(left[int(draw * len(left))])
                made.append(index)
                break
    return new[made], np.array(sorted(dropped), np.int64)

"""Preferential attachment with a preference for groups: the inner loop of BBA."""

import numpy as np

from models import Bools, Ints
from models.compiled import compiled


def attach(
    links: Ints,
    minority: Bools,
    first: int,
    links_each: int,
    homophily: tuple[float, float],
    closure: float,
    rng: np.random.Generator,
) -> Ints:
    """The links that people from `first` on make as they arrive, as rows like those of `links`.

    `homophily` is the majority's and then the minority's chance of linking within the group, and
    `closure` the chance that a link goes to a friend of a friend there.
    """
    ends = np.empty(links.size + 2 * links_each * (len(minority) - first), np.int32)
    ends[: links.size] = links.ravel()
    groups = minority.astype(np.int8)
    used = _arrivals(ends, links.size, groups, first, links_each, homophily, closure, rng)
    return ends[links.size : used].reshape(-1, 2)


@compiled()
def _arrivals(
    ends: Ints,
    used: int,
    groups: Ints,
    first: int,
    links_each: int,
    homophily: tuple[float, float],
    closure: float,
    rng: np.random.Generator,
) -> int:
    """Append links to `ends`, where places 2i and 2i + 1 are one link. Returns the places used."""
    # Each group's link ends: a uniform draw from them is a draw by degree.
    group_ends, group_size = np.empty((2, len(ends)), np.int32), np.zeros(2, np.int64)
    linked = np.zeros(2, np.int64)  # people of each group who have a link
    # Each person's places in `ends`, as a chain from the latest back to -1.
    latest, earlier = np.full(len(groups), -1, np.int32), np.empty(len(ends), np.int32)
    picked_by = np.full(len(groups), -1, np.int32)
    indexed = 0
    for newcomer in range(first, len(groups)):
        for place in range(indexed, used):
            person, group = ends[place], groups[ends[place]]
            group_ends[group, group_size[group]] = person
            group_size[group] += 1
            linked[group] += latest[person] < 0
            earlier[place], latest[person] = latest[person], place
        indexed = used
        left, own = linked.copy(), groups[newcomer]
        for _ in range(min(links_each, int(left.sum()))):
            group = own if rng.random() < homophily[own] else 1 - own
            if left[group] == 0:
                group = 1 - group
            target = -1
            if closure > 0 and rng.random() < closure:
                paths = 0  # one of the paths through the friends made so far, each as likely
                for friend in ends[indexed + 1 : used : 2]:
                    place = latest[friend]
                    while place >= 0:
                        other = ends[place ^ 1]
                        if groups[other] == group and picked_by[other] != newcomer:
                            paths += 1
                            if rng.random() * paths < 1:
                                target = other
                        place = earlier[place]
            while target < 0 or picked_by[target] == newcomer:
                target = group_ends[group, int(rng.random() * group_size[group])]
            picked_by[target] = newcomer
            left[group] -= 1
            ends[used], ends[used + 1] = newcomer, target
            used += 2
    return used

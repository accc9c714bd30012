"""Preferential attachment with a preference for groups: the inner loop of BBA."""

import numpy as np

from models import Floats, Ints
from models.compiled import compiled


def attach(
    links: Ints,
    codes: Ints,
    first: int,
    links_each: int,
    homophily: Floats,
    closure: float,
    rng: np.random.Generator,
) -> Ints:
    """The links that people from `first` on make as they arrive, as rows like those of `links`.

    `homophily` is each group's chance of linking within itself, and `closure` the chance that a
    link goes to a friend of a friend in the chosen group.
    """
    ends = np.empty(links.size + 2 * links_each * (len(codes) - first), np.int32)
    ends[: links.size] = links.ravel()
    groups, homophily = codes.astype(np.int8), np.asarray(homophily, float)
    used = _arrivals(ends, links.size, groups, first, links_each, homophily, closure, rng)
    return ends[links.size : used].reshape(-1, 2)


@compiled()
def _arrivals(
    ends: Ints,
    used: int,
    groups: Ints,
    first: int,
    links_each: int,
    homophily: Floats,
    closure: float,
    rng: np.random.Generator,
) -> int:
    """Append links to `ends`, where places 2i and 2i + 1 are one link. Returns the places used."""
    # Each group's link ends: a uniform draw from them is a draw by degree.
    group_ends = np.empty((len(homophily), len(ends)), np.int32)
    group_size = np.zeros(len(homophily), np.int64)
    linked = np.zeros_like(group_size)  # people of each group who have a link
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
            stays = rng.random() < homophily[own] and left[own] > 0
            group = own if stays else _another_group(own, left, group_size, rng)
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


@compiled()
def _another_group(own: int, left: Ints, link_ends: Ints, rng: np.random.Generator) -> int:
    """One that has anyone left, by its share of link ends; or failing that, one's own."""
    chosen, total = own, 0
    for group in range(len(left)):
        if group != own and left[group]:
            total += link_ends[group]
            if chosen == own or rng.random() * total < link_ends[group]:
                chosen = group
    return chosen

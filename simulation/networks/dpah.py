"""Directed preferential attachment with homophily (Espín-Noboa et al. 2022)."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from models import Draws, Floats, Groups, Ints
from models.compiled import compiled
from models.settings import Count, InnerShare, OrByGroup, Positive, Share
from simulation import limits
from simulation.errors import InputError, as_input_error
from simulation.networks.base import NetworkModel, Snapshot

_MOST_DRAWS_PER_ARC, _SPARE_DRAWS = 100, 10**8


class DPAH(NetworkModel):
    """One lasting network. Active people follow others by their followers and by their group."""

    nodes: Annotated[Count, Field(ge=2, le=limits.PEOPLE)]
    density: InnerShare
    """The share of all ordered pairs that are arcs."""
    minority_ratio: Share = 0.5
    homophily: OrByGroup[Share, Share] = 0.5
    """h: someone of the follower's own group weighs h, and anyone else 1 - h."""
    activity_exponent: Annotated[Positive, Field(ge=1.5)] = 2.5
    directed: bool | None = True

    has_text_ids: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not 0 < (arcs := self.most_links(1)) <= limits.LINKS:
            problem = f"would make {arcs:,} arcs, and should make from 1 to {limits.LINKS:,}"
            raise InputError(problem, "density")
        sizes, own = self._group_sizes(), self._homophily()
        possible = (sizes * ((sizes - 1) * (own > 0) + sizes[::-1] * (own < 1))).sum()
        if arcs > possible:
            most = possible / (self.nodes * (self.nodes - 1))
            raise InputError(f"can be at most {most:.3g} with this homophily", "density")

    def known_groups(self) -> Groups:
        return Groups.of_two([])

    def default_steps(self) -> int:
        return 1

    def sizes(self, steps: int) -> Ints:
        return np.full(steps, self.nodes)

    def most_links(self, steps: int) -> int:
        return round(self.density * self.nodes * (self.nodes - 1))

    def start(self, steps: int, draws: Draws) -> None:
        order = draws.of("groups").generator().permutation(self.nodes)
        groups = Groups.of_two(order < self._group_sizes()[1])
        activity = draws.of("activity").generator().zipf(self.activity_exponent, self.nodes)
        arcs, rng = np.empty((self.most_links(1), 2), np.int32), draws.of("links").generator()
        made = _follow(arcs, groups.codes, activity.cumsum(dtype=float), self._homophily(), rng)
        if made < len(arcs):
            raise InputError(
                f"is out of reach: after {made:,} of {len(arcs):,} arcs, nearly every draw "
                "repeats one. Lower it, raise activity_exponent, or take homophily nearer to 0.5",
                "network.density",
            )
        self._network = Snapshot(groups=groups, links=arcs)

    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        return self._network

    def _group_sizes(self) -> Ints:
        n_minority = round(self.nodes * self.minority_ratio)
        return np.array([self.nodes - n_minority, n_minority])

    def _homophily(self) -> Floats:
        """The majority's, and the minority's."""
        if not isinstance(self.homophily, dict):
            return np.full(2, self.homophily)
        with as_input_error("homophily"):
            codes = self.known_groups().codes_of_all(self.homophily)
        return np.array(list(self.homophily.values()))[np.argsort(codes)]


@compiled()
def _follow(
    arcs: Ints, codes: Ints, activity: Floats, homophily: Floats, rng: np.random.Generator
) -> int:
    """Fill `arcs`, and say how many were made. `activity` is a running total."""
    people, made = len(codes), 0
    # Each group's possible targets, once and then again for each follower.
    urns, filled = np.empty((2, people + len(arcs)), np.int32), np.zeros(2, np.int64)
    followers, follows = np.zeros(people, np.int64), np.zeros(people, np.bool_)
    seen, is_open_to_all = {-1}, True
    for person in range(people):
        _put(urns, filled, codes[person], person, 1)
    for _ in range(_MOST_DRAWS_PER_ARC * len(arcs) + _SPARE_DRAWS):
        source = min(np.searchsorted(activity, rng.random() * activity[-1], "right"), people - 1)
        own = codes[source]
        selves = (followers[source] + 1) * (is_open_to_all or follows[source])
        within = homophily[own] * (filled[own] - selves)
        across = (1 - homophily[own]) * filled[1 - own]
        if within + across == 0:
            continue
        group, target = own if rng.random() * (within + across) < within else 1 - own, source
        while target == source:
            target = urns[group, int(rng.random() * filled[group])]
        if source * people + target in seen:
            continue
        seen.add(source * people + target)
        arcs[made, 0], arcs[made, 1] = source, target
        if (made := made + 1) == len(arcs):
            break
        followers[target] += 1
        _put(urns, filled, group, target, 1)
        if not (is_open_to_all or follows[source]):
            _put(urns, filled, own, source, followers[source] + 1)
        follows[source] = True
        if is_open_to_all and 100 * made >= people:
            is_open_to_all, filled[:] = False, 0
            for person in range(people):
                _put(urns, filled, codes[person], person, (followers[person] + 1) * follows[person])
    return made


@compiled(inline="always")
def _put(urns: Ints, filled: Ints, group: int, person: int, times: int) -> None:
    urns[group, filled[group] : filled[group] + times] = person
    filled[group] += times

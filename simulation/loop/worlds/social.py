"""People who are recommended to one another."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from metrics import Observation
from models import Candidates, Draws, Graph, Ints, Lists, TwoHopCandidates
from models.graph import adjacency_matrix
from models.ranking.scores import Score
from simulation.agents import Person
from simulation.data import pairs
from simulation.loop.feedback.offers import Offers
from simulation.loop.feedback.rewiring import rewired
from simulation.loop.feedback.rounds import FeedbackLoop
from simulation.loop.serving import Service
from simulation.loop.worlds.base import IdsAt, World
from simulation.networks.base import NetworkModel
from simulation.networks.export import as_networkx, traits_of
from simulation.networks.transforms.counterfactual import Counterfactual
from simulation.networks.transforms.holdout import Holdout


class SocialWorld(World):
    def __init__(self, network: NetworkModel, steps: int, draws: Draws) -> None:
        self._model, self._draws, self._changes = deepcopy(network), draws, pairs.Changes()
        if network.relabel or network.rewire:
            self._model = Counterfactual(model=self._model)
        if network.holdout:
            self._model = Holdout(model=self._model, holdout=network.holdout)
        self._model.start(steps, draws)
        self._directed = network.is_directed
        self.truth: csr_array | None = None
        self.links = self.earlier_links = pairs.NO_PAIRS
        """Those of `graph` at this step and the one before, by people's numbers."""

    @property
    def accepted_links(self) -> Ints:
        """All that agents have made, including this step's, which `graph` does not have yet."""
        return pairs.without(self._changes.added, self._changes.dropped)

    def advance(self, step: int) -> None:
        taken = self._model.snapshot(step, self._draws.of("network", step).generator())
        links = self._changes.applied_to(pairs.of_links(taken.links, self._directed))
        self.earlier_links, self.links, self.item_ids = self.links, links, taken.ids
        self.time = step if taken.time is None else taken.time
        self.is_projected = taken.is_projected
        of_people = ("groups", "people", "ids", "attributes", "features", "vocabulary")
        self.graph = Graph(
            adjacency=self._matrix(pairs.ends(links), taken.people),
            kind="directed" if self._directed else "undirected",
            **{name: getattr(taken, name) for name in of_people},
        )
        future = None if self._changes else taken.future
        self.truth = None if future is None else self._matrix(future, taken.people)

    def candidates(self, which: str, service: Service) -> tuple[Candidates, Score]:
        listable = service.knows(self.graph)
        self._cold_users = int((~listable).sum())
        if which == "test":
            assert self.truth is not None  # the scenario refuses `test` otherwise
            listable &= self.truth.sum(axis=0) > 0
        kind = TwoHopCandidates if which == "two_hop" else Candidates.among
        self._candidates = kind(self.graph, listable)
        return self._candidates, service.scorer(self.graph)

    def item(self, column: int, people: Sequence[Person]) -> Person:
        return people[column]

    def take(self, offers: Offers, loop: FeedbackLoop, step: int) -> int:
        people, accepted = self.graph.people, offers.pairs(offers.accepted)
        # A random order, so that being early in the network settles no conflict.
        accepted = accepted[np.argsort(self._draws.of("order", step).uniform(*people[accepted].T))]
        # Without direction, two who accept each other make one link.
        firsts = np.unique(pairs.packed(accepted, self._directed), return_index=True)[1]
        new = accepted[np.sort(firsts)]
        dropped = pairs.NO_PAIRS
        if loop.feedback.rewire:
            new, dropped = rewired(self.graph, new, self._draws.of("rewire", step))
            # Or old friends, who share many friends, would be recommended straight back.
            one, other = pairs.ends(dropped).T
            loop.never_offer(
                dropped, pairs.NO_PAIRS if self._directed else pairs.directed(other, one)
            )
        self._changes.record(pairs.packed(people[new], self._directed), dropped)
        self._model.notice(people[new], pairs.ends(dropped))
        return len(new)

    def observations(self, lists: Lists) -> Iterator[tuple[dict[str, str], Observation]]:
        graph, rows = self.graph, np.arange(self.graph.size)
        counts = self._candidates.count(graph.groups)
        given = graph, lists.items, rows, graph.adjacency, counts, self.truth
        yield {}, Observation(*given, plain=lists.plain, cold_users=self._cold_users)

    def to_networkx(self) -> nx.Graph:
        ids = self.graph.ids
        return as_networkx(ids, traits_of(self.graph), ids[self.graph.links()], self._directed)

    def table(self, name: str, lists: Lists) -> dict[str, Any]:
        ids, groups = self.graph.ids, self.graph.groups
        if name == "people":
            return {
                "id": IdsAt(ids, np.arange(len(ids))),
                "minority": self.graph.minority,
                "group": IdsAt(np.array(groups.labels, object), groups.codes),
            }
        source, target = self.graph.links().T
        kind = IdsAt(np.array([self.graph.kind], object), np.zeros(len(source), np.int8))
        return {"source": IdsAt(ids, source), "target": IdsAt(ids, target), "type": kind}

    def _matrix(self, links: Ints, people: Ints) -> csr_array:
        """Pairs of numbers as an adjacency matrix of some people, without anyone else's links."""
        rows = np.full(max(people.max(), links.max(initial=0)) + 1, -1, np.int32)
        rows[people] = np.arange(len(people))
        ends = rows[links]
        among = ends[(ends[:, 0] >= 0) & (ends[:, 1] >= 0)]
        return adjacency_matrix(among, len(people), self._directed)

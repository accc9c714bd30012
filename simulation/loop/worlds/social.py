"""People who are recommended to one another."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from metrics import list_measures, network_measures
from metrics.basics import Measures, mean
from models import Candidates, Draws, Graph, Lists, TwoHopCandidates
from models.arrays import Ints
from models.ranking.scores import Score
from simulation.data import pairs
from simulation.loop.feedback.loop import FeedbackLoop
from simulation.loop.feedback.rewiring import rewired
from simulation.loop.serving import Service
from simulation.loop.worlds.base import Columns, Ids, World
from simulation.networks.base import Changes, SocialNetwork
from simulation.networks.export import as_networkx
from simulation.networks.holdout import Holdout

if TYPE_CHECKING:
    from simulation.agents import Person


class SocialWorld(World):
    graph: Graph

    feedback_measures = (
        "offered",
        "accepted",
        "new_links",
        "offered_minority",
        "accepted_minority",
        "exhausted",
    )

    def __init__(self, network: SocialNetwork, steps: int, draws: Draws) -> None:
        self._network, self._draws = network, draws
        self._source, self._changes = network.start(steps, draws), Changes()
        self._holdout: Holdout | None = None
        self.truth: csr_array | None = None
        self.links = self.earlier_links = pairs.NO_PAIRS
        """Those of `graph` at this step and the one before, by people's numbers."""

    @property
    def accepted_links(self) -> Ints:
        """All that agents have made, including this step's, which `graph` does not have yet."""
        return pairs.without(self._changes.added, self._changes.dropped)

    def advance(self, step: int) -> None:
        if step == 0 or not self._network.persists:
            self._holdout = Holdout(self._network.holdout) if self._network.holdout else None
        self.snapshot = snapshot = self._source.advance(step, self._changes)
        links, truth = snapshot.links, snapshot.future
        if self._holdout:
            links, truth = self._holdout.split(links, self._draws.of("holdout", step))
        self.earlier_links, self.links = self.links, self._changes.applied_to(links)
        self.graph, self.item_ids = snapshot.graph(self.links), snapshot.ids
        self.truth = None if truth is None or self._changes else snapshot.matrix(truth)

    def candidates(self, which: str, service: Service) -> tuple[Candidates, Score]:
        listable = service.knows(self.graph)
        if which == "test":
            assert self.truth is not None  # the scenario refuses `test` otherwise
            listable &= np.diff(self.truth.indptr) > 0
        kind = TwoHopCandidates if which == "two_hop" else Candidates.among
        self._candidates = kind(self.graph, listable)
        return self._candidates, service.scorer(self.graph)

    def measure(self, lists: Lists, k: list[int], service: Service) -> list[dict[str, Any]]:
        graph, truth = self.graph, self.truth
        network = network_measures(graph.adjacency, graph.minority) | {
            "future_links": np.nan if truth is None else truth.nnz // 2,
            "cold_users": int((~service.knows(graph)).sum()),
        }
        pool = self._candidates.count(), self._candidates.count(graph.minority)
        given = graph.minority, graph.adjacency, *pool, truth, lists.plain
        return [{"k": each, **network, **list_measures(lists.items, each, *given)} for each in k]

    def item(self, column: int, people: Sequence["Person"]) -> "Person":
        return people[column]

    def take(self, loop: FeedbackLoop, step: int) -> dict[str | None, Measures]:
        offers, accepted, minority = loop.offers, loop.accepted, self.graph.minority
        assert offers is not None and accepted is not None
        counts = loop.counts()
        measures = {
            **counts,
            "new_links": self._link(loop, offers.pairs(accepted), step),
            "offered_minority": mean(minority[offers.candidates[offers.made]]),
            "accepted_minority": mean(minority[offers.candidates[accepted]]),
        }
        return {None: {name: measures[name] for name in self.feedback_measures}}

    def to_networkx(self) -> nx.Graph:
        ids = self.snapshot.ids
        return as_networkx(ids, self.graph.minority, ids[self.graph.links()])

    def table(self, name: str, lists: Lists) -> Columns:
        ids = self.snapshot.ids
        if name == "people":
            return {"id": Ids(ids), "minority": self.graph.minority}
        source, target = self.graph.links().T
        return {"source": Ids(ids, source), "target": Ids(ids, target)}

    def _link(self, loop: FeedbackLoop, accepted: Ints, step: int) -> int:
        people = self.graph.people
        # A random order, so that being early in the network settles no conflict.
        accepted = accepted[np.argsort(self._draws.of("order", step).uniform(*people[accepted].T))]
        # Two who accept each other make one link.
        new = accepted[np.sort(np.unique(pairs.undirected(*accepted.T), return_index=True)[1])]
        dropped = pairs.NO_PAIRS
        if loop.feedback.rewire:
            new, dropped = rewired(self.graph, new, self._draws.of("rewire", step))
            # Or old friends, who share many friends, would be recommended straight back.
            one, other = pairs.ends(dropped).T
            loop.never_offer(dropped, pairs.directed(other, one))
        self._changes.record(pairs.undirected(*people[new].T), dropped)
        return len(new)

"""Listeners to whom items are recommended."""

from collections.abc import Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from metrics import Observation
from models import (
    Bools,
    Candidates,
    Draws,
    Floats,
    Ints,
    ListedCandidates,
    Lists,
    Predictor,
    Ratings,
)
from models.ranking.scores import Score
from models.ratings import rows_of, with_values
from simulation.agents import Item, Person
from simulation.data import pairs
from simulation.loop.feedback.offers import Offers
from simulation.loop.feedback.rounds import FeedbackLoop
from simulation.loop.serving import Service
from simulation.loop.worlds.base import IdsAt, World
from simulation.networks.ratings import RatingsNetwork


class ListeningWorld(World):
    graph: Ratings

    def __init__(self, network: RatingsNetwork, draws: Draws) -> None:
        self._plays = plays = network.plays
        rated = plays.scaled() if network.scale else plays.counts
        self._scale = network.rating_range()
        self._cells, self._values = pairs.directed(rows_of(rated), rated.indices), rated.data
        self._is_held_out = np.zeros(rated.nnz, bool)
        order = draws.of("holdout").generator().permutation(rated.nnz)
        self._is_held_out[order[: network.held_out_count()]] = True
        self._has_changed = False
        self.item_ids = plays.item_ids

    def advance(self, step: int) -> None:
        self.time, self._held_out = step, self._matrix(self._is_held_out)
        everything, training = self._matrix(slice(None)), self._matrix(~self._is_held_out)
        self._profiles = with_values(everything, np.ones(everything.nnz))
        listeners = np.bincount(everything.indices, minlength=len(self.item_ids))
        groups = self._plays.groups
        self.graph = Ratings.of(training, listeners, self._scale, groups, self._plays.user_ids)

    def candidates(self, which: str, service: Service) -> tuple[Candidates, Score]:
        recommender, held_out = service.recommender, self._held_out
        score, self._errors = recommender.scores_for_selection(), None
        # Among held-out items alone, a list could not miss.
        self._truth = None if which == "test" or self._has_changed else held_out
        if isinstance(recommender, Predictor) and held_out.nnz and not self._has_changed:
            predicted = with_values(held_out, recommender.predict(held_out))
            self._errors = with_values(held_out, np.abs(predicted.data - held_out.data))
            score = score if which == "all" else predicted.__getitem__
        return Candidates.among(self.graph) if which == "all" else ListedCandidates(held_out), score

    def item(self, column: int, people: Sequence[Person]) -> Item:
        return Item(self.item_ids[column], int(self.graph.popularity[column]))

    def take(self, offers: Offers, loop: FeedbackLoop, step: int) -> int:
        users, items = offers.pairs(offers.accepted).T
        if len(users):
            self._add(users, items)
        return len(users)

    def observations(self, lists: Lists) -> Iterator[tuple[dict[str, str], Observation]]:
        names = self.graph.groups.names
        for group in (*self.graph.groups.labels, "all"):
            own = np.flatnonzero((names == group) | (group == "all"))
            truth, errors = (None if m is None else m[own] for m in (self._truth, self._errors))
            given = self.graph, lists.items[own], own, self._profiles[own], None, truth
            yield {"user_group": group}, Observation(*given, plain=lists.plain[own], errors=errors)

    def to_networkx(self) -> nx.Graph:
        users, items = (
            np.array([f"{side} {each}" for each in ids], object)
            for side, ids in (("user", self._plays.user_ids), ("item", self.item_ids))
        )
        network, values = nx.Graph(), self.graph.values
        network.add_nodes_from(users, bipartite=0)
        network.add_nodes_from(items, bipartite=1)
        columns = users[rows_of(values)], items[values.indices], values.data.tolist()
        network.add_weighted_edges_from(zip(*columns, strict=True), "rating")
        return network

    def table(self, name: str, lists: Lists) -> dict[str, Any]:
        if name == "popularity":
            return self._by_popularity(lists)
        parts, groups = (self.graph.values, self._held_out), self.graph.groups
        users = np.concatenate([rows_of(part) for part in parts])
        return {
            "user": IdsAt(self._plays.user_ids, users),
            "user_group": IdsAt(np.array(groups.labels, object), groups.codes[users]),
            "item": IdsAt(self.item_ids, np.concatenate([part.indices for part in parts])),
            "rating": np.concatenate([part.data for part in parts]),
            "held_out": np.repeat([False, True], [part.nnz for part in parts]),
        }

    def _by_popularity(self, lists: Lists) -> dict[str, Any]:
        classes = np.full(len(self.item_ids), -1) if lists.classes is None else lists.classes
        kinds = pairs.directed(self.graph.popularity, classes + 1)
        kinds, kind, items = np.unique(kinds, return_inverse=True, return_counts=True)
        listeners, cluster = pairs.ends(kinds).T
        times = np.bincount(kind[lists.items[lists.items >= 0]], minlength=len(kinds))
        counts = {"listeners": listeners, "items": items, "recommended": times}
        return counts | {"cluster": cluster - 1}

    def _matrix(self, chosen: Bools | slice) -> csr_array:
        users, items = pairs.ends(self._cells[chosen]).T
        shape = self._plays.counts.shape
        starts = np.searchsorted(users, np.arange(shape[0] + 1)).astype(np.int32)
        return csr_array((self._values[chosen], items.astype(np.int32), starts), shape)

    def _add(self, users: Ints, items: Ints) -> None:
        """With each user's median rating. A held-out item that is accepted takes it too."""
        new = pairs.directed(users, items)
        stays = ~pairs.contains(np.sort(new), self._cells)
        cells = np.concatenate([self._cells[stays], new])
        order = np.argsort(cells, kind="stable")
        self._cells = cells[order]
        self._values = np.concatenate([self._values[stays], self._medians(users)])[order]
        self._is_held_out = np.pad(self._is_held_out[stays], (0, len(new)))[order]
        self._has_changed = True

    def _medians(self, users: Ints) -> Floats:
        """Of their training ratings; or of everyone's, for a user who has none."""
        values = self.graph.values
        own = (values.data[values.indptr[user] : values.indptr[user + 1]] for user in users)
        return np.array([np.median(each if len(each) else values.data) for each in own])

"""Listeners to whom items are recommended."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from metrics.basics import Measures, gini
from metrics.ratings import item_list_measures, prediction_errors
from models import Candidates, Draws, ListedCandidates, Lists, Predictor, Ratings
from models.arrays import Bools, Floats, Ints
from models.ranking.scores import Score
from models.ratings import rows_of, with_values
from simulation.agents import Item
from simulation.data import pairs
from simulation.data.plays.plays import USER_GROUPS
from simulation.loop.feedback.loop import FeedbackLoop
from simulation.loop.serving import Service
from simulation.loop.worlds.base import Columns, Ids, World
from simulation.networks.base import Snapshot
from simulation.networks.ratings import RatingsNetwork

if TYPE_CHECKING:
    from simulation.agents import Person


class ListeningWorld(World):
    graph: Ratings

    feedback_measures = ("offered", "accepted", "exhausted")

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
        self._groups = {name: plays.groups == place for place, name in enumerate(USER_GROUPS)}
        self._groups["all"] = np.ones(len(plays.groups), bool)

    def advance(self, step: int) -> None:
        users = np.arange(len(self._plays.user_ids))
        nobody = np.zeros(len(users), bool)
        self.snapshot = Snapshot(step, users, self._plays.user_ids, nobody, pairs.NO_PAIRS)
        self._held_out = self._matrix(self._is_held_out)
        everything = self._matrix(slice(None))
        self._profiles = with_values(everything, np.ones(everything.nnz))
        popularity = np.bincount(everything.indices, minlength=len(self.item_ids))
        self.graph = Ratings(self._matrix(~self._is_held_out), popularity, self._scale)

    def candidates(self, which: str, service: Service) -> tuple[Candidates, Score]:
        recommender, held_out = service.recommender, self._held_out
        self._lists_only_held_out, self._predicted = which == "test", None
        if isinstance(recommender, Predictor) and held_out.nnz and not self._has_changed:
            self._predicted = with_values(held_out, recommender.predict(held_out))
        if which == "all":
            return Candidates.among(self.graph), recommender.scores_for_selection()
        score = recommender.scores_for_selection()
        if self._predicted is not None:
            score = self._predicted.__getitem__
        return ListedCandidates(held_out), score

    def measure(self, lists: Lists, k: list[int], service: Service) -> list[dict[str, Any]]:
        popularity, held_out = self.graph.popularity, self._held_out
        errors = None
        if self._predicted is not None:
            errors = with_values(held_out, np.abs(self._predicted.data - held_out.data))
        # Among held-out items alone, a list could not miss.
        has_truth = not (self._lists_only_held_out or self._has_changed)
        of_items = {"popularity_gini": gini(popularity)}
        rows = {}
        for group, members in self._groups.items():
            profiles, own = self._profiles[members], lists.items[members]
            data = {"users": len(own), "items": len(popularity), "ratings": profiles.nnz} | of_items
            truth = held_out[members] if has_truth else None
            given = profiles, popularity / self.graph.size, lists.plain[members], truth
            own_errors = None if errors is None else errors[members]
            for each in k:
                measures = item_list_measures(own, each, *given)
                rows[each, group] = data | measures | prediction_errors(own, each, own_errors)
        return [{"k": each, "user_group": g, **rows[each, g]} for each in k for g in self._groups]

    def item(self, column: int, people: Sequence["Person"]) -> Item:
        return Item(self.item_ids[column], int(self.graph.popularity[column]))

    def take(self, loop: FeedbackLoop, step: int) -> dict[str | None, Measures]:
        assert loop.offers is not None and loop.accepted is not None
        users, items = loop.offers.pairs(loop.accepted).T
        if len(users):
            self._add(users, items)
        return {group: loop.counts(members) for group, members in self._groups.items()}

    def to_networkx(self) -> nx.Graph:
        users, items = (
            np.array([f"{side} {each}" for each in ids], object)
            for side, ids in (("user", self._plays.user_ids), ("item", self.item_ids))
        )
        network, values = nx.Graph(), self.graph.values
        network.add_nodes_from(users, bipartite=0)
        network.add_nodes_from(items, bipartite=1)
        links = zip(
            users[rows_of(values)], items[values.indices], values.data.tolist(), strict=True
        )
        network.add_weighted_edges_from(links, "rating")
        return network

    def table(self, name: str, lists: Lists) -> Columns:
        if name == "popularity":
            return self._by_popularity(lists)
        parts = self.graph.values, self._held_out
        users = np.concatenate([rows_of(part) for part in parts])
        return {
            "user": Ids(self._plays.user_ids, users),
            "user_group": Ids(np.array(USER_GROUPS), self._plays.groups[users]),
            "item": Ids(self.item_ids, np.concatenate([part.indices for part in parts])),
            "rating": np.concatenate([part.data for part in parts]),
            "held_out": np.repeat([False, True], [part.nnz for part in parts]),
        }

    def _by_popularity(self, lists: Lists) -> Columns:
        classes = np.full(len(self.item_ids), -1) if lists.classes is None else lists.classes
        kinds = pairs.directed(self.graph.popularity, classes + 1)
        kinds, kind, items = np.unique(kinds, return_inverse=True, return_counts=True)
        listeners, cluster = pairs.ends(kinds).T
        times = np.bincount(kind[lists.items[lists.items >= 0]], minlength=len(kinds))
        return {
            "listeners": listeners,
            "items": items,
            "recommended": times,
            "cluster": cluster - 1,
        }

    def _matrix(self, chosen: Bools | slice) -> csr_array:
        users, items = pairs.ends(self._cells[chosen]).T
        shape = self._plays.counts.shape
        starts = np.searchsorted(users, np.arange(shape[0] + 1))
        return csr_array(
            (self._values[chosen], items.astype(np.int32), starts.astype(np.int32)), shape
        )

    def _add(self, users: Ints, items: Ints) -> None:
        """With each user's median rating. A held-out item that is accepted takes it too."""
        new = pairs.directed(users, items)
        stays = ~pairs.contains(np.sort(new), self._cells)
        cells = np.concatenate([self._cells[stays], new])
        order = np.argsort(cells, kind="stable")
        self._cells = cells[order]
        self._values = np.concatenate([self._values[stays], self._medians(users)])[order]
        self._is_held_out = np.concatenate([self._is_held_out[stays], np.zeros(len(new), bool)])[
            order
        ]
        self._has_changed = True

    def _medians(self, users: Ints) -> Floats:
        """Of their training ratings; or of everyone's, for a user who has none."""
        values = self.graph.values
        own = (values.data[values.indptr[user] : values.indptr[user + 1]] for user in users)
        return np.array([np.median(each if len(each) else values.data) for each in own])

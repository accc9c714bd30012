"""One round of feedback: offers go out, and agents answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from models import Bools, Draws, Graph, Ints
from models.allocator import without_collecting
from simulation.agents import Offer, Person
from simulation.data import pairs
from simulation.loop.feedback.acceptance import Feedback
from simulation.loop.feedback.offers import Offers


class FeedbackLoop:
    """A run's feedback model, with its memory of who declined whom."""

    def __init__(self, feedback: Feedback, draws: Draws) -> None:
        self.feedback, self._draws = feedback, draws
        self._declined = pairs.NO_PAIRS
        self.offers: Offers | None = None
        """Those of the latest step, with their answers, if it had a round."""

    def ask(
        self,
        step: int,
        graph: Graph,
        lists: Ints,
        agents: Sequence[Person],
        item: Callable[[int], Any],
    ) -> Offers:
        """Everyone answers from the same `graph`. `item` turns a list's entry into its object."""
        active = self.feedback.active(graph, self._draws.of("active", step))
        offers = Offers.first_of(lists, self.feedback.shown, active, graph, self._declined)
        accepted = self._answers(agents, item, offers, step)
        if not self.feedback.repeat_declined:
            users, items = offers.pairs(offers.made & ~accepted).T
            self.never_offer(pairs.directed(graph.people[users], graph.items[items]))
        return replace(offers, accepted=accepted)

    def never_offer(self, *user_and_item: Ints) -> None:
        self._declined = pairs.union(self._declined, *user_and_item)

    @without_collecting()
    def _answers(
        self, agents: Sequence[Person], item: Callable[[int], Any], offers: Offers, step: int
    ) -> Bools:
        probabilities = self.feedback.probabilities(offers, self._draws.of("chances", step))
        draws = offers.uniform(self._draws.of("accept", step))
        columns = (offers.users, offers.candidates, probabilities, draws, offers.mutual_friends)
        accepted = np.zeros(offers.candidates.shape, bool)
        for row, (user, *details) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            shown = [
                Offer(item(candidate), rank, *rest)
                for rank, (candidate, *rest) in enumerate(zip(*details, strict=True), 1)
                if candidate >= 0
            ]
            for offer in agents[user].decide(shown) if shown else ():
                if offer not in shown:
                    raise ValueError(
                        f"{type(agents[user]).__name__}.decide must return some of its offers"
                    )
                accepted[row, offer.rank - 1] = True
        return accepted

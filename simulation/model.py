"""One run of a scenario, as a Mesa model."""

from __future__ import annotations  # or help() would look for types that only mypy imports

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mesa
import networkx as nx
import numpy as np
import pandas as pd

from metrics.by_group import by_group
from models import Draws, Graph, Lists, Recommender, recommend
from models.device import single_threaded
from simulation.agents import Person
from simulation.errors import InputError
from simulation.loop.feedback.offers import Offers
from simulation.loop.feedback.rounds import FeedbackLoop
from simulation.loop.population import Population
from simulation.loop.schema import PROJECTED, Schema
from simulation.loop.serving import Service, choose_device
from simulation.loop.worlds.base import World
from simulation.loop.worlds.listening import ListeningWorld
from simulation.loop.worlds.social import SocialWorld
from simulation.networks.export import as_pyg
from simulation.networks.ratings import RatingsNetwork
from simulation.scenario.memory import refuse_beyond_memory
from simulation.scenario.scenario import RunKey, Scenario
from simulation.scenario.user_code import importing_from

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from torch_geometric.data import Data


class Simulation(mesa.Model):
    """One arm, recommender and replicate of a scenario, a step at a time.

    `recommender` is one of the arm's (by default the first), or any other, given as in a scenario.
    `arm` defaults to the one named as the scenario, else the baseline. `point` gives swept keys
    their values, by default the first.
    """

    # Of the latest step.
    people: list[Person]
    """The agent of each row of `graph`."""
    lists: Lists

    def __init__(
        self,
        scenario: Scenario | str | PathLike[str],
        recommender: Any = None,
        replicate: int = 0,
        arm: str | None = None,
        device: str = "auto",
        point: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(scenario, Scenario):
            scenario = Scenario.load(scenario)
        if not isinstance(replicate, int | np.integer) or replicate < 0:
            raise InputError(f"should be a whole number from 0, not {replicate!r}", "replicate")
        scenario.read.log()
        self._draws = Draws(scenario.seed, replicate)
        super().__init__(rng=int(self._draws.of("mesa").bits()))
        del self.step  # Mesa's wrapper would silently skip every step after an exception
        self.study, self.replicate = scenario, int(replicate)
        self.settings = settings = scenario.arm(arm, point)
        self.recommender_name, untrained = settings.recommender(recommender)
        device = choose_device(device, untrained.trains)
        refuse_beyond_memory(settings, self.recommender_name, untrained, device)
        self.steps_done = 0
        self._within_step = False
        self.rows: list[dict[str, Any]] = []
        self.group_rows: list[dict[str, Any]] = []

        with importing_from(scenario.folders):
            self.world: World = (
                ListeningWorld(settings.network, self._draws)
                if isinstance(settings.network, RatingsNetwork)
                else SocialWorld(settings.network, settings.steps, self._draws)
            )
        self._population = Population(self, settings.agent or Person)
        self.service = Service(untrained, device, settings.warm_start)
        self._reranker, feedback = deepcopy((settings.rerank, settings.feedback))
        self.feedback_loop = None if feedback is None else FeedbackLoop(feedback, self._draws)
        self._schema = deepcopy(scenario.schema)  # a user's measure may keep state
        self.placement: Any = None
        """Where `plot` has drawn people."""
        reporters = {name: partial(_latest, name) for name in scenario.schema.names}
        self.datacollector = mesa.DataCollector(reporters)
        """Each measure at the largest k, for all users."""

    def step(self) -> None:
        with self._next_step() as step, single_threaded(), importing_from(self.study.folders):
            self._advance_network(step)
            if step % self.settings.retrain_every == 0:
                self.service.train(self.graph, self._draws.of("train", step).generator())
            self.lists = self._recommend(step)
            offers = self._respond(step)
            self._measure(step, offers)
        self.datacollector.collect(self)

    @property
    def progress(self) -> str:
        if self._within_step:
            return f"step {self.steps_done} was interrupted, so this run cannot go on"
        return f"{self.steps_done} of {self.settings.steps} steps are done"

    @property
    def graph(self) -> Graph:
        """What the latest lists were made on."""
        return self.world.graph

    @property
    def metrics(self) -> pd.DataFrame:
        """A row per step so far and k, with the columns of `metrics.csv`."""
        return pd.DataFrame(self.rows)

    @property
    def groups(self) -> pd.DataFrame:
        """A row per step so far, k and group, with the columns of `groups.csv`."""
        return pd.DataFrame(self.group_rows)

    @property
    def schema(self) -> Schema:
        """The measures, and those that suit the groups so far."""
        return self.study.schema.suiting(self.metrics)

    @property
    def recommender(self) -> Recommender:
        """As last trained."""
        return self.service.recommender

    def item(self, column: int) -> Any:
        """The Person, or on ratings the Item, that an entry of a list stands for."""
        return self.world.item(column, self.people)

    def recommendations(self, user: Person | int | str, k: int | None = None) -> pd.DataFrame:
        """The first k of one user's latest list, before and after re-ranking, by rank."""
        from simulation.views.notebook.one_list import list_table

        self._latest_world()
        return list_table(self, user, k)

    def plot(
        self, measures: Sequence[str] | None = None, k: int | None = None, network: bool = True
    ) -> Figure:
        """The latest step's network by group, beside some measures so far (none for `[]`)."""
        from simulation.views.notebook.picture import picture

        self._latest_world()
        return picture(self, network, measures, k)

    def to_networkx(self) -> nx.Graph:
        """The latest step's network, by people's own ids, with `group` and any `minority`."""
        return self._latest_world().to_networkx()

    def to_pyg(self) -> Data:
        """The same for PyG: `edge_index`, `x`, `group`, `minority` and `id`."""
        if self._latest_world().graph.kind == "bipartite":
            raise TypeError("to_pyg() is for social networks; ratings are in `graph.values`")
        return as_pyg(self.graph)

    def to_graphml(self, path: str | PathLike[str]) -> None:
        """Write the same to a file, which a replay can take as its `edges`."""
        nx.write_graphml(self.to_networkx(), Path(path))

    def __repr__(self) -> str:
        run = RunKey(self.settings.name, self.recommender_name, self.replicate, self.settings.point)
        return f"<Simulation of {self.study.name}, {run}: {self.progress}>"

    def _repr_html_(self) -> str:
        from simulation.views.notebook.cells import simulation_html

        return simulation_html(self)

    def _refuse_if_interrupted(self) -> None:
        if self._within_step:
            raise RuntimeError(f"{self.progress}; start a new Simulation. `metrics` is still right")

    def _latest_world(self) -> World:
        self._refuse_if_interrupted()
        if not self.steps_done:
            raise RuntimeError("there is no network before the first step()")
        return self.world

    @contextmanager
    def _next_step(self) -> Iterator[int]:
        self._refuse_if_interrupted()
        if self.steps_done == self.settings.steps:
            raise RuntimeError(
                f"all {self.steps_done} steps are done; raise the scenario's `steps` for more"
            )
        self._within_step = True
        yield self.steps_done
        self._within_step = False
        self.steps = self.steps_done = self.steps_done + 1
        self.running = self.steps_done < self.settings.steps

    def _advance_network(self, step: int) -> None:
        if not self.settings.network.persists:
            self._population.clear()
        self.world.advance(step)
        self.people = []  # so that a new agent cannot read the last step's
        self.people = self._population.update(self.graph)

    def _recommend(self, step: int) -> Lists:
        reranker = self._reranker if self._reranker and self._reranker.applies_at(step) else None
        graph = self.graph if reranker is None else self.graph.copy()
        candidates, score = self.world.candidates(self.settings.candidates, self.service)
        draws = self._draws.of("lists", step)
        return recommend(score, graph, candidates, self.settings.list_length, draws, reranker)

    def _respond(self, step: int) -> Offers | None:
        """What agents accept counts from the next step, so it changes nothing that is measured."""
        self._population.step()
        if (loop := self.feedback_loop) is None:
            return None
        loop.offers = None
        if loop.feedback.applies_at(step):
            offers = loop.ask(step, self.graph, self.lists.items, self.people, self.item)
            loop.offers = replace(offers, new_links=self.world.take(offers, loop, step))
        return loop.offers

    def _measure(self, step: int, offers: Offers | None) -> None:
        run = RunKey(self.settings.name, self.recommender_name, self.replicate).description()
        when = {"step": step, "time": self.world.time}
        when |= {PROJECTED: self.world.is_projected} if self.study.projects else {}
        point = dict.fromkeys(self.study.sweep.labels) | dict(self.settings.point)
        seen = [(p, replace(o, offers=offers)) for p, o in self.world.observations(self.lists)]
        rows, group_rows = [], list[dict[str, Any]]()
        for k in self.study.k:
            keys = {**run, **when, "k": k, **point}
            for part, observation in seen:
                rows.append(keys | part | self._schema.measure(top := observation.top(k)))
            group_rows += (keys | row for row in by_group(top))
        self.rows += rows
        self.group_rows += group_rows


def _latest(measure: str, simulation: Simulation) -> float:
    return simulation.rows[-1][measure]

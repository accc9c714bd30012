"""One run of a scenario, as a Mesa model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mesa
import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from metrics import list_measures, network_measures
from models import Candidates, Draws, Graph, Lists, Recommender, TwoHopCandidates, recommend
from models.device import single_threaded
from simulation.agents import Person
from simulation.errors import InputError
from simulation.feedback import loop
from simulation.networks.base import Changes, Snapshot
from simulation.networks.export import as_networkx, as_pyg
from simulation.networks.holdout import Holdout
from simulation.population import Population
from simulation.scenario import Scenario
from simulation.serving import Service, choose_device

if TYPE_CHECKING:
    from torch_geometric.data import Data


class Simulation(mesa.Model):
    """One arm, recommender and replicate of a scenario, a step at a time.

    `recommender` is one of the arm's (by default the first), or any other, given as in a scenario.
    `arm` defaults to the one named as the scenario, else the baseline. `point` gives swept keys
    their values, by default the first.
    """

    # Of the latest step.
    snapshot: Snapshot
    graph: Graph
    """The network that the lists were made on."""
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
        del self.step  # Mesa 3.5's wrapper would silently skip every step after an exception
        self.study, self.replicate = scenario, int(replicate)
        self.settings = settings = scenario.arm(arm, point)
        self.recommender_name, untrained = settings.recommender(recommender)
        self.steps_done = 0
        self._within_step = False
        self.rows: list[dict[str, Any]] = []

        self._source = settings.network.start(settings.steps, self._draws)
        self._changes = Changes()
        self._holdout: Holdout | None = None
        self._population = Population(self, settings.agent or Person)
        self._service = Service(
            untrained, choose_device(device, untrained.trains), settings.warm_start
        )
        self._reranker = deepcopy(settings.rerank)
        self.feedback_loop = None
        if settings.feedback is not None:
            self.feedback_loop = loop.FeedbackLoop(
                deepcopy(settings.feedback), self._changes, self._draws
            )

    def step(self) -> None:
        with self._next_step() as step, single_threaded():
            truth = self._advance_network(step)
            if step % self.settings.retrain_every == 0:
                self._service.train(self.graph, self._draws.of("train", step).generator())
            candidates = self._candidates(truth)
            self.lists = self._recommend(step, candidates)
            rows = self._measure(step, candidates, truth)
            response = self._respond(step)
            self.rows += [row | response for row in rows]

    @property
    def metrics(self) -> pd.DataFrame:
        """A row per step so far and k, with the columns of `metrics.csv`."""
        return pd.DataFrame(self.rows)

    @property
    def recommender(self) -> Recommender:
        """As last trained."""
        return self._service.recommender

    def to_networkx(self) -> nx.Graph:
        """The latest step's network, by people's own ids, with a `minority` attribute."""
        ids = self._latest_ids()
        return as_networkx(ids, self.graph.minority, ids[self.graph.links()])

    def to_pyg(self) -> "Data":
        """The same for PyG: `edge_index` in both directions, `x`, `minority` and `id`."""
        return as_pyg(self._latest_ids(), self.graph)

    def to_graphml(self, path: str | PathLike[str]) -> None:
        """Write the same to a file, which a replay can take as its `edges`."""
        nx.write_graphml(self.to_networkx(), Path(path))

    def _latest_ids(self) -> np.ndarray:
        if not self.steps_done:
            raise RuntimeError("there is no network before the first step()")
        return self.snapshot.ids

    @contextmanager
    def _next_step(self) -> Iterator[int]:
        if self._within_step:
            raise RuntimeError(f"step {self.steps_done} was interrupted; start a new Simulation")
        if self.steps_done == self.settings.steps:
            raise RuntimeError(
                f"all {self.steps_done} steps are done; raise the scenario's `steps` for more"
            )
        self._within_step = True
        yield self.steps_done
        self._within_step = False
        self.steps = self.steps_done = self.steps_done + 1
        self.running = self.steps_done < self.settings.steps

    def _advance_network(self, step: int) -> csr_array | None:
        """Move on to this step's network, and return its ground truth."""
        network = self.settings.network
        if step == 0 or not network.persists:
            self._population.clear()
            self._holdout = Holdout(network.holdout) if network.holdout else None
        self.snapshot = snapshot = self._source.advance(step, self._changes)
        links, truth = snapshot.links, snapshot.future
        if self._holdout:
            links, truth = self._holdout.split(links, self._draws.of("holdout", step))
        self.graph = snapshot.graph(self._changes.applied_to(links))
        self.people = []  # so that a new agent cannot read the last step's
        self.people = self._population.update(snapshot)
        return None if truth is None or self._changes else snapshot.matrix(truth)

    def _candidates(self, truth: csr_array | None) -> Candidates:
        listable = self._service.knows(self.graph)
        if self.settings.candidates == "two_hop":
            return TwoHopCandidates(self.graph, listable)
        if self.settings.candidates == "test":
            assert truth is not None  # the scenario refuses `test` otherwise
            listable &= np.diff(truth.indptr) > 0
        return Candidates.among(self.graph, listable)

    def _recommend(self, step: int, candidates: Candidates) -> Lists:
        reranker = self._reranker if self._reranker and self._reranker.applies_at(step) else None
        graph = self.graph if reranker is None else deepcopy(self.graph)
        score, draws = self._service.scorer(self.graph), self._draws.of("lists", step)
        return recommend(score, graph, candidates, self.settings.list_length, draws, reranker)

    def _measure(
        self, step: int, candidates: Candidates, truth: csr_array | None
    ) -> list[dict[str, Any]]:
        graph, lists = self.graph, self.lists
        run = {
            "arm": self.settings.name,
            "recommender": self.recommender_name,
            "replicate": self.replicate,
        }
        network = network_measures(graph.adjacency, graph.minority) | {
            "future_links": np.nan if truth is None else truth.nnz // 2,
            "cold_users": int((~self._service.knows(graph)).sum()),
        }
        swept = dict.fromkeys(self.study.sweep.labels) | dict(self.settings.point)
        pool = candidates.count(), candidates.count(graph.minority)
        return [
            {**run, "step": step, "time": self.snapshot.time, "k": k, **swept, **network}
            | list_measures(
                lists.items, k, graph.minority, graph.adjacency, *pool, truth, lists.plain
            )
            for k in self.study.k
        ]

    def _respond(self, step: int) -> dict[str, float]:
        self._population.step()
        if self.feedback_loop and self.feedback_loop.feedback.applies_at(step):
            return self.feedback_loop.respond(step, self.graph, self.lists.items, self.people)
        return dict.fromkeys(loop.MEASURES if self.study.has_feedback else (), np.nan)

"""Keeping Mesa's agents in step with the network."""

from typing import TYPE_CHECKING

import mesa

from models import Graph
from models.allocator import without_collecting
from simulation.agents import Person

if TYPE_CHECKING:
    from simulation.model import Simulation


class Population:
    """One agent per person. Someone who leaves and comes back is the same agent."""

    def __init__(self, model: Simulation, agent_class: type[Person]) -> None:
        self._model, self._agent_class = model, agent_class
        self._everyone: dict[int, Person] = {}
        self._present: dict[int, Person] = {}

    def clear(self) -> None:
        self._model.remove_all_agents()
        self._everyone, self._present = {}, {}

    @without_collecting()
    def update(self, graph: Graph) -> list[Person]:
        """The agents of the graph's people, by row."""
        before, self._present = self._present, {}
        columns = (graph.people.tolist(), graph.ids.tolist(), graph.minority.tolist())
        for row, (number, name, minority) in enumerate(zip(*columns, strict=True)):
            agent = before.pop(number, None)
            if agent is None:
                agent = self._arrive(number, name, minority, row)
            agent.row, agent.minority = row, minority
            self._present[number] = agent
        for agent in before.values():
            self._model.deregister_agent(agent)
            agent.row = None
        return list(self._present.values())

    def step(self) -> None:
        """Call Mesa's `step` on everyone, if the user's class defines one."""
        if self._agent_class.step is not mesa.Agent.step:
            for agent in self._present.values():
                agent.step()

    def _arrive(self, number: int, name: int | str, minority: bool, row: int) -> Person:
        if number in self._everyone:
            self._model.register_agent(self._everyone[number])
        else:
            self._everyone[number] = self._agent_class(self._model, name, minority, row)
        agent = self._everyone[number]
        agent.unique_id = number + 1
        return agent

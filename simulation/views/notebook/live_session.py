"""One visitor's runs in the live view, which take their steps together."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from simulation.errors import InputError
from simulation.model import Simulation
from simulation.views.notebook import side_by_side
from simulation.views.notebook.live_controls import Controls

_one_at_a_time = threading.Lock()
"""Matplotlib, and the limits on threads, belong to the whole process."""


class View(NamedTuple):
    """What the page shows. It holds no part of the runs, which may be in mid-step."""

    caption: str = ""
    step: int | None = None
    last_step: int = 0
    doing: str = ""
    """What is being worked out just now."""
    networks: bytes | None = None
    measures: bytes | None = None
    values: str = ""
    """A table in HTML, as is `lists`."""
    people: tuple[str, ...] = ()
    person: str | None = None
    lists: str = ""
    can_step: bool = False
    problem: str | None = None


class Session:
    def __init__(self, controls: Controls, show: Callable[[View], Any] = lambda view: None) -> None:
        """`show` is called whenever the view changes."""
        self._controls, self._show, self.view = controls, show, View()
        self.simulations: dict[str, Simulation] = {}
        """By heading."""

    def reset(self, values: Mapping[str, Any]) -> View:
        with self._working():
            self._update(doing="Starting")
            sides = self._controls.scenarios(values).items()
            self.simulations = {name: Simulation(s, values["recommender"]) for name, s in sides}
            last = max(sim.settings.steps for sim in self.simulations.values()) - 1
            self.view = View(self._controls.caption(values), None, last, person=self.view.person)
            self._advance()
        return self.view

    def step(self) -> View:
        with self._working():
            if self.view.can_step:
                self._advance()
        return self.view

    def pick(self, person: str) -> View:
        with self._working():
            self._update(**self._of_a_person(person))
        return self.view

    def _advance(self) -> None:
        sims = self.simulations
        for name, sim in sims.items():
            if sim.running:
                self._update(doing=f"Working on step {sim.steps_done}, {name}")
                sim.step()
        people, person = side_by_side.people_to_pick(sims), self.view.person
        self._update(
            step=max(sim.steps_done for sim in sims.values()) - 1,
            can_step=any(sim.running for sim in sims.values()),
            measures=side_by_side.measures(sims),
            values=side_by_side.current_values(sims),
            people=people,
            **self._of_a_person(person if person in people else side_by_side.most_affected(sims)),
        )

    def _of_a_person(self, person: str) -> dict[str, Any]:
        sims = self.simulations
        networks, lists = side_by_side.networks(sims, person), side_by_side.lists(sims, person)
        return {"person": person, "networks": networks, "lists": lists}

    def _update(self, **changes: Any) -> None:
        self.view = self.view._replace(**changes)
        self._show(self.view)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """A failure becomes a line on the page, which stays usable."""
        with _one_at_a_time:
            try:
                yield
            except Exception as error:
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                self.view = self.view._replace(can_step=False, problem=f"{kind}{error}")
            self._update(doing="")

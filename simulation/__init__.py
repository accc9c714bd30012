"""fairloop: recommendation fairness in social networks over time."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulation.namesakes import refuse_hidden_packages

refuse_hidden_packages()

if TYPE_CHECKING:
    from simulation.agents import Item, Offer, Person
    from simulation.errors import InputError
    from simulation.loop.feedback.acceptance import Feedback
    from simulation.loop.feedback.offers import Offers
    from simulation.model import Simulation
    from simulation.scenario.scenario import Scenario
    from simulation.study.audit import audit
    from simulation.study.results import Results, load_results
    from simulation.study.runner import run
    from simulation.views.notebook.live import live_view
    from simulation.views.paper import paper_figure

# Imported on first use, so that `--help` and a scenario's errors do not wait for Mesa.
_HOMES = {
    "Feedback": "loop.feedback.acceptance",
    "InputError": "errors",
    "Item": "agents",
    "Offer": "agents",
    "Offers": "loop.feedback.offers",
    "Person": "agents",
    "Results": "study.results",
    "Scenario": "scenario.scenario",
    "Simulation": "model",
    "audit": "study.audit",
    "live_view": "views.notebook.live",
    "load_results": "study.results",
    "paper_figure": "views.paper",
    "run": "study.runner",
}
__all__ = [
    "Feedback",
    "InputError",
    "Item",
    "Offer",
    "Offers",
    "Person",
    "Results",
    "Scenario",
    "Simulation",
    "audit",
    "live_view",
    "load_results",
    "paper_figure",
    "run",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

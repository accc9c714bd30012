"""The complete, checked settings of one arm."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from models import Recommender, Reranker
from models.catalog import RECOMMENDERS
from models.settings import Configurable, Count
from simulation import limits
from simulation.errors import InputError, as_input_error, suggestion, within
from simulation.loop.feedback.acceptance import Feedback
from simulation.networks.base import Network, NetworkModel
from simulation.networks.ratings import RatingsNetwork
from simulation.networks.transforms.counterfactual import trial
from simulation.networks.transforms.settings import Relabel, Rewire
from simulation.scenario.components import Component, class_of, configure, is_built_in
from simulation.scenario.overrides import Settings
from simulation.scenario.sweep import Point
from simulation.scenario.user_code import import_path, importing_from
from simulation.validation import as_list, checked_name, construct

if TYPE_CHECKING:
    from simulation.agents import Person


class _Options(Configurable):
    steps: Annotated[Count, Field(le=limits.STEPS)] | None = None
    retrain_every: Count = 1
    warm_start: bool = False
    list_length: Annotated[Count, Field(le=limits.LIST_LENGTH)] | None = None
    candidates: Literal["all", "two_hop", "test"] = "all"


_OPTIONS = [field.name for field in fields(_Options)]
ARM_KEYS = ["network", "recommenders", *_OPTIONS, "rerank", "feedback", "agent"]


class Arm:
    """One arm of a scenario, at one point of its sweep.

    Its components are prototypes, which each run copies.
    """

    def __init__(
        self, name: str, point: Point, settings: Settings, largest_k: int, folders: list[Path]
    ) -> None:
        self.name, self.point, self._folders = name, point, folders
        self.not_held: dict[str, tuple[float, float]] = {}
        """The measures that `relabel` should hold and cannot: before and after, in a trial."""
        self._components: dict[str, Component[Any]] = {}
        options = construct(_Options, {key: settings[key] for key in _OPTIONS if key in settings})
        self.retrain_every, self.warm_start = options.retrain_every, options.warm_start
        self.candidates = options.candidates
        self.list_length = options.list_length or max(100, largest_k)
        if self.list_length < largest_k:
            raise InputError(
                f"{self.list_length} is less than the largest k, {largest_k}", "list_length"
            )

        with importing_from(folders):
            network = self._optional("network", settings.get("network"), Network)
            if network is None:
                raise InputError("required, such as {kind: bba, nodes: 1000}", "network")
            if not isinstance(network, NetworkModel | RatingsNetwork):
                raise InputError(f"{type(network).__name__} must subclass NetworkModel", "network")
            self.network = network
            self.rerank = self._optional("rerank", settings.get("rerank"), Reranker)  # type: ignore[type-abstract]
            self.feedback = self._optional("feedback", settings.get("feedback"), Feedback)  # type: ignore[type-abstract]
            with within("recommenders"):
                self.recommenders = _recommenders(settings.get("recommenders"))
                for each in self.recommenders.values():
                    self._refuse_other_domain(each)
            with within("network"):
                default_steps = network.default_steps()
            if (steps := options.steps or default_steps) is None:
                raise InputError("required, unless the network has snapshots", "steps")
            self.steps = steps
            with within("network"):
                self.sizes, self.most_links = network.sizes(steps), network.most_links(steps)
            with within("recommenders"):
                for each in self.recommenders.values():
                    self._refuse_negative_ratings(each)
            self._refuse_impossible_combinations()
            if isinstance(network, NetworkModel) and (network.relabel or network.rewire):
                with within("network"):
                    self._refuse_impossible_transforms(network)
            # Last, because it takes a while to import Mesa.
            with within("agent"):
                self.agent = _agent_class(settings.get("agent"))

    def recommender(self, given: Any = None) -> tuple[str, Recommender]:
        """The name and prototype of one of this arm's recommenders, or of any other."""
        name = next(iter(self.recommenders)) if given is None else given
        if isinstance(name, str) and name in self.recommenders:
            return name, self.recommenders[name].prototype
        if isinstance(name, str) and ":" not in name and name not in RECOMMENDERS:
            hint = suggestion(name, [*self.recommenders, *RECOMMENDERS])
            raise InputError(f"unknown recommender {name!r}; {hint}")
        with importing_from(self._folders), within("recommender"):
            name, other = _named_recommender(given)
            self._refuse_other_domain(other)
            self._refuse_negative_ratings(other)
        return name, other.prototype

    def code(self) -> list[Any]:
        """Every object and class that takes part in this arm's runs."""
        components = [*self._components.values(), *self.recommenders.values()]
        return [each.prototype for each in components] + ([self.agent] if self.agent else [])

    def description(self) -> Settings:
        described = {key: each.description for key, each in self._components.items()}
        return {
            "steps": self.steps,
            "network": described["network"],
            "recommenders": [
                each.description if name == each.label else {"name": name, **each.description}
                for name, each in self.recommenders.items()
            ],
            **{key: getattr(self, key) for key in _OPTIONS},
            "rerank": described.get("rerank"),
            "feedback": described.get("feedback"),
            "agent": import_path(self.agent) if self.agent else None,
        }

    def _optional[T](self, key: str, given: Any, base: type[T]) -> T | None:
        if given is None:
            return None
        with within(key):
            self._components[key] = configured = configure(given, base)
        return configured.prototype

    def _refuse_other_domain(self, component: Component[Any]) -> None:
        if (domain := self.network.domain) not in component.prototype.works_on:
            needs = "ratings" if domain == "people" else "a network of people"
            if not is_built_in(type(component.prototype)):
                needs += ", unless its `works_on` says otherwise"
            raise InputError(f"{component.label} works only on {needs}")

    def _refuse_negative_ratings(self, component: Component[Recommender]) -> None:
        if component.prototype.fits_negative_ratings:
            return
        if (lowest := self.network.rating_range()[0]) < 0:
            raise InputError(
                f"{component.label} needs ratings of 0 or more, and the lowest is {lowest:g}. "
                f"Add {-lowest:g} to them all, or choose another recommender"
            )

    def _refuse_what_ratings_lack(self) -> None:
        if self.candidates == "two_hop":
            raise InputError("'two_hop' is for a network of people", "candidates")
        for key, plain in {"cross_group_rate": 1, "stranger_rate": 1, "rewire": False}.items():
            if getattr(self.feedback, key, plain) != plain:
                raise InputError("is for a network of people", f"feedback.{key}")

    def _refuse_impossible_transforms(self, network: NetworkModel) -> None:
        for key, cls in {"relabel": Relabel, "rewire": Rewire}.items():
            if not isinstance(getattr(network, key), cls | None):
                raise InputError("is a setting of every network; rename your model's own", key)
        if self.feedback and network.reacts(self.steps):
            raise InputError(
                "needs the last snapshot beforehand, but under feedback this network grows by "
                "what agents accept. Keep `nodes` constant, or change the model's own settings",
                "relabel" if network.relabel else "rewire",
            )
        if network.rewire and self.candidates == "test" and not network.holdout:
            raise InputError("has no later links, so `candidates: test` needs a holdout", "rewire")
        if is_built_in(type(network)):  # a user's own model runs only in its runs
            self.not_held = trial(network, self.steps)

    def _refuse_impossible_combinations(self) -> None:
        for key in sorted(self._components.keys() - {"network"}):
            with within(key):
                self._refuse_other_domain(self._components[key])
                if groups := self.network.known_groups():
                    with as_input_error():
                        self._components[key].prototype.check_groups(groups)
        if self.network.domain == "ratings":
            self._refuse_what_ratings_lack()
        carries_over = {
            "feedback": self.feedback,
            "warm_start": self.warm_start,
            "retrain_every": self.retrain_every > 1,
        }
        for key, used in carries_over.items():
            if used and not self.network.persists:
                how = "; set network.mode to 'grow'" * is_built_in(type(self.network))
                raise InputError(f"needs a network that lasts from step to step{how}", key)
        if self.candidates == "test":
            if self.feedback:
                raise InputError(
                    "'test' needs a ground truth, which feedback does away with", "candidates"
                )
            if not (self.network.holdout or self.network.has_future(self.steps)):
                raise InputError(
                    "'test' needs a ground truth at every step: "
                    "network.holdout, or a replay's whole horizon",
                    "candidates",
                )
        if self.feedback and self.feedback.shown > self.list_length:
            raise InputError(
                f"{self.feedback.shown} is more than list_length, {self.list_length}",
                "feedback.shown",
            )
        if (slots := int(self.sizes.max()) * self.list_length) > limits.LIST_SLOTS:
            raise InputError(
                f"the lists would hold {slots:,} items; the limit is {limits.LIST_SLOTS:,}",
                "list_length",
            )


def _agent_class(given: Any) -> type[Person] | None:
    if given is None:
        return None
    from simulation.agents import Person

    if isinstance(given, Mapping):
        if given.keys() != {"kind"}:
            raise InputError("takes a class and no settings, such as my_module:MyPerson")
        given = given["kind"]
    return class_of(given, Person)


def _recommenders(given: Any) -> dict[str, Component[Recommender]]:
    if given is None or not as_list(given):
        raise InputError("required, such as [random, gcn]")
    result = {}
    for position, each in enumerate(as_list(given)):
        with within(str(position)):
            name, configured = _named_recommender(each)
            if name in result:
                raise InputError(f"{name!r} is there twice; tell them apart with `name:`")
        result[name] = configured
    return result


def _named_recommender(given: Any) -> tuple[str, Component[Recommender]]:
    name = None
    if isinstance(given, Mapping):
        given = dict(given)
        name = given.pop("name", None)
    configured = configure(given, Recommender)  # type: ignore[type-abstract]
    with within("name"):
        return configured.label if name is None else checked_name(name), configured

"""A scenario: what to simulate, in which variants, how many times."""

import re
from collections.abc import Mapping
from copy import copy, deepcopy
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field

from models import Recommender
from models.settings import Configurable, Count, Whole
from simulation import limits
from simulation.data.tables.source import reading_from
from simulation.errors import InputError, log, refuse_unknown_keys, suggestion, within
from simulation.loop.schema import SCHEMAS
from simulation.networks.replay import Replay
from simulation.own_code import own_code
from simulation.scenario.arm import ARM_KEYS, Arm
from simulation.scenario.code_changes import refuse_stale
from simulation.scenario.components import as_written, is_built_in
from simulation.scenario.goal import Goal, checked_goal
from simulation.scenario.inputs import Inputs
from simulation.scenario.measures import ChosenMeasures, refuse_without_minority
from simulation.scenario.overrides import Settings, expanded, flattened, merged, with_dotted_parts
from simulation.scenario.paths import (
    find_scenario,
    question_of,
    with_feedback_files,
    with_typed_paths,
)
from simulation.scenario.placebos import placebos_needed
from simulation.scenario.resolved import factored, under_a_sweep
from simulation.scenario.sweep import Point, Sweep, spelled
from simulation.scenario.user_code import importing_from
from simulation.scenario.variants import checked_variants
from simulation.scenario.yaml_text import read_yaml
from simulation.validation import Listed, Name, as_list, checked_name, construct

_Length = Annotated[Count, Field(le=limits.LIST_LENGTH)]


class _Study(Configurable):
    """What all runs share, so that they pair up."""

    name: Name = "scenario"
    question: Annotated[str, Field(min_length=1, max_length=300)] | None = None
    goal: Any = None
    seed: Whole = 0
    replicates: Annotated[Count, Field(le=limits.REPLICATES)] = 3
    k: Annotated[tuple[_Length, ...], Listed] = (20, 50, 100)
    save: Annotated[tuple[Literal["lists", "networks"], ...], Listed] = ()
    measures: Any = None
    python_path: Annotated[tuple[Path, ...], Listed] = ()
    data_path: Path = Path()
    """Where the relative paths of tables start."""
    arms: dict[Any, Any] | None = None
    baseline: Name | None = None
    sweep: dict[str, Any] | None = None


_STUDY_KEYS = [field.name for field in fields(_Study)]
_VARIANT_KEYS = [
    *ARM_KEYS,
    *(f"network.{key}" for key in ("holdout", "nodes", "minority_ratio", "homophily_ratio")),
    *(f"network.{key}" for key in ("relabel", "rewire", "project")),
]
"""With those that are often written at the wrong level, so that they can be suggested."""


class RunKey(NamedTuple):
    arm: str
    recommender: str
    replicate: int
    point: Point = ()

    def description(self) -> dict[str, Any]:
        named = {"arm": self.arm, "recommender": self.recommender, "replicate": self.replicate}
        return named | dict(self.point)

    def __str__(self) -> str:
        point = f"{spelled(self.point)}, " if self.point else ""
        return f"arm {self.arm}, {point}recommender {self.recommender}, replicate {self.replicate}"


class Scenario:
    """Checked settings, from a file (`Scenario.load`) or from the same keys as arguments."""

    def __init__(self, **settings: Any) -> None:
        try:
            settings = deepcopy(expanded(settings))
        except TypeError as error:
            raise InputError(f"each run takes a copy of every object, but: {error}") from None
        refuse_unknown_keys(settings, [*_STUDY_KEYS, *_VARIANT_KEYS])
        study = construct(_Study, {key: settings[key] for key in _STUDY_KEYS if key in settings})
        self.name, self.seed, self.replicates = study.name, study.seed, study.replicates
        self.k, self.save = sorted(set(study.k)), sorted(set(study.save))
        if not self.k:
            raise InputError("needs at least one value", "k")
        self.folders = list(dict.fromkeys(path.resolve() for path in (*study.python_path, Path())))
        settings["data_path"] = self._data_path = study.data_path.expanduser().absolute()
        self._settings = settings = with_feedback_files(settings, self._data_path)

        with within("sweep"):
            swept = {key: each for key, each in (study.sweep or {}).items() if each is not None}
            self.sweep = Sweep(swept, _VARIANT_KEYS, _STUDY_KEYS)
        with within("arms"):
            self._overrides = _checked_overrides(settings.get("arms") or {"default": {}})
        self.baseline = study.baseline or next(iter(self._overrides))
        with within("baseline"):
            self._refuse_unknown_arm(self.baseline)
        base = {key: value for key, value in settings.items() if key not in _STUDY_KEYS}
        with reading_from(self._data_path):
            self._make_variants(base)
        self.arms: dict[str, Arm] = {}
        """Each at the sweep's first point."""
        for arm in self.variants.values():
            self.arms.setdefault(arm.name, arm)
        with importing_from(self.folders):
            self.measures = ChosenMeasures(study.measures, self.sweep.labels)
            refuse_stale(self.users_code())
        own_code()  # so that a later edit is not taken for the code that runs
        self.read = Inputs(self.variants.values())
        self.domain, *others = {arm.network.domain for arm in self.variants.values()}
        if others:
            raise InputError("cannot be ratings in some runs and people in others", "network")
        if self.domain == "ratings" and self.measures.has_pagerank:
            raise InputError("PageRank's are for a network of people", "measures")
        for measure in self.measures.all:
            with within("measures"):
                refuse_without_minority(measure.name, self.variants.values())
        has_feedback = any(arm.feedback is not None for arm in self.variants.values())
        networks = [arm.network for arm in self.variants.values()]
        has_replay = any(isinstance(each, Replay) for each in networks)
        self.schema = SCHEMAS[self.domain].with_measures(
            self.measures.all, has_feedback, has_replay
        )
        self.projects = any(each.projects for each in networks)
        self.has_text_ids = any(each.has_text_ids for each in networks)
        self.question = study.question
        self.goal: Goal | None = None
        if study.goal is not None:
            with within("goal"):
                self.goal = checked_goal(study.goal, self.schema, self.k, self.variants.values())

    @classmethod
    def load(cls, source: str | PathLike[str], *overrides: Mapping[str, Any]) -> Self:
        """A YAML file, or a shipped scenario's name. An override is like `{"steps": 5}`."""
        path = find_scenario(source)
        written = read_yaml(path)
        if not isinstance(written, Mapping):
            raise InputError(f"{path} should hold a scenario's settings, such as `steps: 9`")
        stem = re.sub(r"[^\w .+-]+", "_", path.stem).lstrip("_ .+-")[:100]
        settings = {"name": stem or "scenario", "question": question_of(path)} | expanded(written)
        settings["data_path"] = path.parent / Path(str(settings.get("data_path", "."))).expanduser()
        for override in overrides:
            settings = _overridden(settings, override)
        folders = as_list(settings.get("python_path") or [])
        settings["python_path"] = [path.parent / str(folder) for folder in [*folders, "."]]
        return cls(**settings)

    def override(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings changed, as `--set` changes them."""
        return type(self)(**_overridden(self._settings, changes))

    def alone(self, arm: str | None = None) -> Self:
        """A scenario of just one arm, at the sweep's first point, for `override` to change."""
        name = self.arm(arm).name
        shared = {key: value for key, value in self._settings.items() if key in _STUDY_KEYS}
        base = {key: value for key, value in self._settings.items() if key not in shared}
        _, settings = next(iter(self.sweep.points(base, self._overrides[name])))
        return type(self)(
            **shared | settings | dict.fromkeys(("arms", "baseline", "sweep", "goal"))
        )

    def up_to_date(self) -> Self:
        """Itself, or a copy that has read its files again, if they have changed."""
        return self.override({}) if self.read.have_changed() else self

    def arm(self, name: str | None = None, point: Mapping[str, Any] | None = None) -> Arm:
        """By default the arm named as the scenario, else the baseline, at the first point."""
        if name is None:
            treated = {placebo: arm for arm, placebo in self.placebos.items()}
            name = (
                self.name if self.name in self.arms else treated.get(self.baseline, self.baseline)
            )
        self._refuse_unknown_arm(name)
        if not point:
            return self.arms[name]
        with within("point"):
            labels = self.sweep.point_of(point)
        return self.variants[name, tuple((key, labels[key]) for key, _ in self.arms[name].point)]

    def runs(self) -> list[RunKey]:
        return [
            RunKey(arm.name, recommender, replicate, arm.point)
            for arm in self.variants.values()
            for recommender in arm.recommenders
            for replicate in range(self.replicates)
        ]

    def only(self, key: RunKey) -> Self:
        """No more of the scenario than a worker needs for one run."""
        part, arm = copy(self), copy(self.variants[key.arm, key.point])
        arm.recommenders = {key.recommender: arm.recommenders[key.recommender]}
        part.variants, part.arms = {(key.arm, key.point): arm}, {key.arm: arm}
        part._settings, part._overrides, part.read = {}, {key.arm: {}}, Inputs([])
        first_labels = {name: labels[:1] for name, labels in self.sweep.labels.items()}
        part.sweep = Sweep(first_labels, _VARIANT_KEYS, _STUDY_KEYS)
        return part

    def inputs(self) -> dict[str, Any]:
        """By data set or table: its checksums, and what was read and left out."""
        return self.read.load_reports

    def users_code(self) -> list[Any]:
        """The objects and classes that are not fairloop's own."""
        everything = (each for arm in self.variants.values() for each in arm.code())
        own = [each for each in everything if not is_built_in(type(each))]
        return own + self.measures.users_code

    def trains(self, key: RunKey | None = None) -> bool:
        """Whether a run, or any, has a use for a GPU."""
        return any(self.parts_of(each)[1].trains for each in ([key] if key else self.runs()))

    def can_share(self, key: RunKey) -> bool:
        """Whether another arm or sweep point may train just as a run does."""
        arm, recommender = self.parts_of(key)
        is_known = is_built_in(type(recommender)) and recommender.is_worth_sharing
        return is_known and len(self.variants) > 1 and not arm.warm_start

    def parts_of(self, key: RunKey) -> tuple[Arm, Recommender]:
        arm = self.variants[key.arm, key.point]
        return arm, arm.recommenders[key.recommender].prototype

    def shared_settings(self) -> Settings:
        shared = {key: getattr(self, key) for key in ("name", "seed", "replicates", "k", "save")}
        return shared | {"measures": self.measures.description}

    def asked(self) -> Settings:
        """What the results are to answer. It changes no run."""
        goal = self.goal and {key: v for key, v in vars(self.goal).items() if v is not None}
        return {key: v for key, v in {"question": self.question, "goal": goal}.items() if v}

    def resolved(self) -> Settings:
        """Every setting, defaults included, in a form that loads again."""
        descriptions = [arm.description() for arm in self.variants.values()]
        if self.sweep.values:
            settings = under_a_sweep(
                self._settings, descriptions, list(self.sweep.values), self._overrides
            )
            settings["sweep"] = as_written(self.sweep.values)
            settings |= {"data_path": str(self._data_path)} if self.read.files else {}
            arms = as_written(
                {name: with_dotted_parts(arm) for name, arm in self._overrides.items()}
            )
        else:
            settings, rests = factored(descriptions)
            arms = dict(zip(self.arms, rests, strict=True))
        if arms != {"default": {}}:
            settings |= {"arms": arms, "baseline": self.baseline}
        if self.users_code():
            settings["python_path"] = [str(folder) for folder in self.folders]
        return self.asked() | self.shared_settings() | settings

    def __repr__(self) -> str:
        over = f", over {', '.join(self.sweep.values)}" if self.sweep.values else ""
        arms = ", ".join(self.arms)
        return f"<Scenario {self.name}: {len(self.runs())} runs in the arms {arms}{over}>"

    def _make_variants(self, base: Settings) -> None:
        """Of the arms that were written, and of the placebos that those need."""
        shared = self.sweep, self.replicates, max(self.k), self.folders
        self.variants = checked_variants(base, self._overrides, *shared)
        self.placebos, added = placebos_needed(self.variants, self._overrides, self.baseline)
        self.baseline = self.placebos.get(self.baseline, self.baseline)
        if added:
            self._overrides |= added
            self.variants |= checked_variants(base, added, *shared)

    def _refuse_unknown_arm(self, name: str) -> None:
        if name not in self._overrides:
            hint = suggestion(name, self._overrides, dotted=False)
            raise InputError(f"no arm is called {name!r}; {hint}")


def _overridden(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    changes = with_typed_paths(expanded(changes), Path(settings["data_path"]))
    result = merged(settings, changes)
    swept = result["sweep"] if isinstance(result.get("sweep"), Mapping) else {}
    for key in flattened(changes):
        if swept.get(key) is not None:
            log.warning(f"{key} is swept, and the sweep's values win; change sweep.{key} instead")
    return result


def _checked_overrides(arms: dict[Any, Any]) -> dict[str, Settings]:
    overrides = {checked_name(name): arm or {} for name, arm in arms.items()}
    if len(overrides) < len(arms):
        raise InputError("two arms have the same name")
    for name, override in overrides.items():
        with within(name):
            if shared := next((key for key in override if key in _STUDY_KEYS), None):
                raise InputError("is shared by all arms, so it belongs at the top level", shared)
            refuse_unknown_keys(override, _VARIANT_KEYS)
    return overrides

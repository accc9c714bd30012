"""A scenario: what to simulate, in which variants, how many times."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field

from models.settings import Configurable, Count, Whole
from simulation import limits
from simulation.config.arm import ARM_KEYS, Arm
from simulation.config.components import is_built_in
from simulation.config.overrides import Settings, as_list, expanded, factored, merged
from simulation.config.paths import with_typed_paths
from simulation.config.shipped import find_scenario
from simulation.config.validation import Name, checked_name, construct
from simulation.config.yaml_text import read_yaml
from simulation.errors import InputError, refuse_unknown_keys, suggestion, within
from simulation.history.account import log_account
from simulation.tables.source import file_digest, reading_from

_Listed = BeforeValidator(lambda value: [] if value is None else as_list(value))


class _Study(Configurable):
    """What all arms share, so that their runs pair up."""

    name: Name = "scenario"
    seed: Whole = 0
    replicates: Annotated[Count, Field(le=limits.REPLICATES)] = 3
    k: Annotated[tuple[Annotated[Count, Field(le=limits.LIST_LENGTH)], ...], _Listed] = (
        20,
        50,
        100,
    )
    save: Annotated[tuple[Literal["lists", "networks"], ...], _Listed] = ()
    python_path: Annotated[tuple[Path, ...], _Listed] = ()
    arms: dict[Any, Any] | None = None
    baseline: Name | None = None


_STUDY_KEYS = [field.name for field in fields(_Study)]
_OFTEN_MISPLACED = [
    "network.holdout",
    "network.nodes",
    "network.minority_ratio",
    "network.homophily_ratio",
]


class RunKey(NamedTuple):
    arm: str
    recommender: str
    replicate: int

    def __str__(self) -> str:
        return f"arm {self.arm}, recommender {self.recommender}, replicate {self.replicate}"


class Scenario:
    """Checked settings, from a file (`Scenario.load`) or from the same keys as arguments."""

    def __init__(self, folder: str | PathLike[str] = ".", /, **settings: Any) -> None:
        """Relative paths start at `folder`."""
        self._folder, self._has_logged = Path(folder).absolute(), False
        try:
            self._settings = settings = deepcopy(expanded(settings))
        except TypeError as error:
            raise InputError(f"each run takes a copy of every object, but: {error}") from None
        refuse_unknown_keys(settings, [*_STUDY_KEYS, *ARM_KEYS, *_OFTEN_MISPLACED])
        study = construct(_Study, {key: settings[key] for key in _STUDY_KEYS if key in settings})
        self.name, self.seed, self.replicates = study.name, study.seed, study.replicates
        self.k, self.save = sorted(set(study.k)), sorted(set(study.save))
        if not self.k:
            raise InputError("needs at least one value", "k")
        self._folders = list(dict.fromkeys(path.resolve() for path in (*study.python_path, Path())))

        with within("arms"):
            overrides = {
                checked_name(name): arm or {}
                for name, arm in (study.arms or {"default": {}}).items()
            }
            if len(overrides) < len(study.arms or ()):
                raise InputError("two arms have the same name")
        self.baseline = study.baseline or next(iter(overrides))
        if self.baseline not in overrides:
            raise InputError(
                f"no arm is called {self.baseline!r}; {suggestion(self.baseline, overrides)}",
                "baseline",
            )
        with reading_from(self._folder):
            self.arms = self._checked_arms(overrides)
        _refuse_changing_minority(self.inputs())

    @classmethod
    def load(cls, source: str | PathLike[str], *overrides: Mapping[str, Any]) -> Self:
        """A YAML file, or a shipped scenario's name. An override is like `{"steps": 5}`."""
        path = find_scenario(source)
        written = read_yaml(path)
        if not isinstance(written, Mapping):
            raise InputError(f"{path} should hold a scenario's settings, such as `steps: 9`")
        settings = {
            "name": re.sub(r"[^\w .+-]+", "_", path.stem).lstrip("_ .+-")[:100] or "scenario"
        } | expanded(written)
        for override in overrides:
            settings = merged(settings, with_typed_paths(expanded(override), path.parent))
        folders = as_list(settings.get("python_path") or [])
        settings["python_path"] = [path.parent / str(folder) for folder in [*folders, "."]]
        return cls(path.parent, **settings)

    def override(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some settings changed, as `--set` changes them."""
        changes = with_typed_paths(expanded(changes), self._folder)
        return type(self)(self._folder, **merged(self._settings, changes))

    def up_to_date(self) -> Self:
        """Itself, or a copy that has read its files again, if they have changed."""
        changed = any(file_digest(path) != digest for path, digest in self.files().items())
        return self.override({}) if changed else self

    def arm(self, name: str | None = None) -> Arm:
        """By default the arm named as the scenario, else the baseline."""
        if name is None:
            return self.arms.get(self.name, self.arms[self.baseline])
        if name not in self.arms:
            raise InputError(f"no arm is called {name!r}; {suggestion(name, self.arms)}")
        return self.arms[name]

    def runs(self) -> list[RunKey]:
        return [
            RunKey(arm.name, recommender, replicate)
            for arm in self.arms.values()
            for recommender in arm.recommenders
            for replicate in range(self.replicates)
        ]

    @property
    def has_feedback(self) -> bool:
        return any(arm.feedback is not None for arm in self.arms.values())

    def inputs(self) -> dict[str, Any]:
        """By data set: its files' checksums, and what was read and left out."""
        accounts: dict[str, Any] = {}
        for arm in self.arms.values():
            for name, read in arm.network.inputs().items():
                if read not in accounts.values():
                    accounts[f"{name} (arm {arm.name})" if name in accounts else name] = read
        return accounts

    def log_inputs(self) -> None:
        """Say what was read and left out, once."""
        for name, read in ({} if self._has_logged else self.inputs()).items():
            log_account(name, read)
        self._has_logged = True

    def files(self) -> dict[Path, str]:
        """The user's own data files, with their checksums as they were read."""
        return {
            path: digest
            for arm in self.arms.values()
            for path, digest in arm.network.files().items()
        }

    def users_code(self) -> list[Any]:
        """The objects and classes that are not fairloop's own."""
        everything = (each for arm in self.arms.values() for each in arm.code())
        return [each for each in everything if not is_built_in(type(each))]

    def resolved(self) -> Settings:
        """Every setting, defaults included, in a form that loads again."""
        common, rests = factored([arm.description() for arm in self.arms.values()])
        settings = {
            key: getattr(self, key) for key in ("name", "seed", "replicates", "k", "save")
        } | common
        if list(self.arms) != ["default"]:
            settings |= {
                "arms": dict(zip(self.arms, rests, strict=True)),
                "baseline": self.baseline,
            }
        if self.users_code():
            settings["python_path"] = [str(folder) for folder in self._folders]
        return settings

    def __repr__(self) -> str:
        return f"<Scenario {self.name}: {len(self.runs())} runs in the arms {', '.join(self.arms)}>"

    def _checked_arms(self, overrides: dict[str, Settings]) -> dict[str, Arm]:
        arms, errors = {}, {}
        for name, override in overrides.items():
            with within(f"arms.{name}"):
                if shared := next((key for key in override if key in _STUDY_KEYS), None):
                    raise InputError(
                        "is shared by all arms, so it belongs at the top level", shared
                    )
                refuse_unknown_keys(override, [*ARM_KEYS, *_OFTEN_MISPLACED])
                settings = merged(self._settings, override)
            try:
                arms[name] = Arm(name, settings, max(self.k), self._folders)
            except InputError as error:
                errors[name] = error
        for name, first in errors.items():
            if _sets(overrides[name], first.path):
                raise InputError(first.problem, f"arms.{name}.{first.path}")
            if arms or len(set(map(str, errors.values()))) > 1:
                raise InputError(f"{first.problem} (in arm {name!r})", first.path)
            raise first
        return arms


def _refuse_changing_minority(inputs: dict[str, Any]) -> None:
    """Arms that end at different times could each find another group the smaller."""
    by_size = {(r["minority"], r["majority"]) for r in inputs.values() if r.get("minority_by_size")}
    if flipped := sorted(groups for groups in by_size if groups[::-1] in by_size):
        one, other = flipped[0]
        raise InputError(
            f"required, because {one!r} is the smaller group in some runs and {other!r} in others",
            "network.minority",
        )


def _sets(override: Any, path: str) -> bool:
    """Whether an arm's own override is where a path leads."""
    for key in path.split("."):
        if not isinstance(override, Mapping):
            break
        if key not in override:
            return False
        override = override[key]
    return True

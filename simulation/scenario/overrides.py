"""Laying one set of settings over another, and taking them apart again."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simulation.data.tables.source import TABLE_KEYS
from simulation.errors import InputError, suggestion, within
from simulation.networks.schedule import is_per_group
from simulation.scenario.yaml_text import parse_yaml
from simulation.validation import as_list

Settings = dict[str, Any]

_COMPONENTS = ("network", "rerank", "feedback")
BY_GROUP = ("groups", "target", "cross_group_rate", "group_rate")
"""Mappings whose keys are the value, so that they replace and do not merge."""


class _Dotted(dict[str, Any]):
    """A mapping that a dotted key implies. It changes only what it names, even in BY_GROUP."""


def parse_assignment(text: str) -> Settings:
    """`a.b=VALUE`, with the value in YAML."""
    key, equals, value = text.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InputError(
            f"--set needs KEY=VALUE, such as network.minority_ratio=0.3 (got {text!r})"
        )
    return {key.strip(): parse_yaml(value, f"--set {key}")}


def expanded(settings: Any) -> Settings:
    """With `a.b: 1` written as `a: {b: 1}`, here and in each arm. A sweep's keys stay dotted."""
    if not isinstance(settings, Mapping):
        raise InputError(f"should be a mapping of settings (got {settings!r})")
    result: Settings = {}
    for dotted, value in settings.items():
        key, *inner = str(dotted).split(".")
        if key == "sweep" and (inner or isinstance(value, Mapping)):
            swept = flattened({".".join(inner): value} if inner else value)
            value, inner = {name: _as_values(each) for name, each in swept.items()}, []
        for part in reversed(inner):
            value = _Dotted({part: value})
        _add(result, key, value)
    if isinstance(arms := result.get("arms"), Mapping):
        result["arms"] = {}
        for name, arm in arms.items():
            with within(f"arms.{name}"):
                result["arms"][name] = None if arm is None else expanded(arm)
    return result


def flattened(settings: Mapping[str, Any]) -> Settings:
    """With `a: {b: 1}` written as `a.b: 1`."""
    result: Settings = {}
    for key, value in settings.items():
        if not (isinstance(value, Mapping) and value):
            _add(result, str(key), value)
            continue
        for name, each in flattened(value).items():
            _add(result, f"{key}.{name}", each)
    return result


def _as_values(values: Any) -> Any:
    """Such as `np.linspace` gives."""
    if hasattr(values, "tolist"):
        return values.tolist()
    if isinstance(values, list | tuple):
        return [each.item() if isinstance(each, np.generic) else each for each in values]
    return values


def _add(settings: Settings, key: str, value: Any) -> None:
    if key not in settings:
        settings[key] = value
        return
    both = [_as_mapping(key, each) for each in (settings[key], value)]
    if not all(isinstance(each, Mapping) for each in both):
        raise InputError("is given twice", key)
    settings[key] = _like(*both)
    with within(key):
        for inner, item in both[1].items():
            _add(settings[key], inner, item)


def merged(base: Mapping[str, Any], override: Mapping[str, Any]) -> Settings:
    """Mappings merge. Anything else replaces, and so does a component of another kind."""
    result = _like(base, override)
    for key, value in override.items():
        with within(key):
            result[key] = _merged_value(key, base.get(key), value)
    return result


def _merged_value(key: str, old: Any, new: Any) -> Any:
    if key == "recommenders" and old and _by_name(new) and not _by_name(old):
        return _merged_by_name(as_list(old), new)
    if key == "sweep" and isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **new}
    if key == "arms" and isinstance(old, Mapping) and isinstance(new, Mapping):
        removed = [name for name in old if new.get(name, {}) is None]
        return {name: arm for name, arm in merged(old, new).items() if name not in removed}
    before, after = _as_mapping(key, old), _as_mapping(key, new)
    are_tables = key in TABLE_KEYS and old is not None and new is not None
    if are_tables and any(isinstance(each, Mapping) for each in (old, new)):
        before, after = (one if isinstance(one, Mapping) else {"file": one} for one in (old, new))
    if not (isinstance(before, Mapping) and isinstance(after, Mapping)):
        return new
    other_kind = "kind" in before and "kind" in after and before["kind"] != after["kind"]
    other_form = key == "homophily_ratio" and is_per_group(before) != is_per_group(after)
    is_whole = key in BY_GROUP and not isinstance(after, _Dotted)
    return new if other_kind or other_form or is_whole else merged(before, after)


def _like(base: Mapping[str, Any], more: Mapping[str, Any]) -> Settings:
    """A copy to add more to. It is still only a part, if both are."""
    return _Dotted(base) if isinstance(base, _Dotted) and isinstance(more, _Dotted) else dict(base)


def with_dotted_parts(arm: Settings) -> Settings:
    """An arm's changes, in a form that a file can hold without a part passing for the whole."""
    result = dict(arm)
    for component in (key for key in _COMPONENTS if isinstance(arm.get(key), Mapping)):
        parts = {
            k: v for k, v in arm[component].items() if k in BY_GROUP and isinstance(v, _Dotted)
        }
        result[component] = {k: v for k, v in arm[component].items() if k not in parts}
        result |= flattened({component: parts}) if parts else {}
    return result


def _as_mapping(key: str, value: Any) -> Any:
    bare_component = key in _COMPONENTS and value is not None and not isinstance(value, Mapping)
    return {"kind": value} if bare_component else value


def _by_name(recommenders: Any) -> bool:
    return isinstance(recommenders, Mapping) and "kind" not in recommenders


def _merged_by_name(recommenders: list[Any], changes: Mapping[str, Any]) -> list[Any]:
    """`recommenders.bpr.epochs` reaches into the list."""
    result = [dict(each) if isinstance(each, Mapping) else {"kind": each} for each in recommenders]
    kinds = [each.get("name", each.get("kind")) for each in result]
    names = [str(getattr(kind, "__name__", kind)).rpartition(":")[2] for kind in kinds]
    for name, change in changes.items():
        with within(name):
            if name not in names:
                raise InputError(f"no such recommender in the scenario; {suggestion(name, names)}")
            result[names.index(name)] = merged(result[names.index(name)], expanded(change))
    return result

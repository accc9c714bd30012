"""Pickling a run, with the user's own classes and without their raw tables."""

import dataclasses
import io
import pickle
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, cast

import cloudpickle

from simulation.agents import Person
from simulation.data.tables.source import Source

_CACHED_FUNCTION = type(cache(int))
_OWN_WAYS = "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__", "__slots__", "__hash__"


class RunPickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Source):
            return type(None), ()
        if obj is dataclasses.MISSING:  # a copy would pass for a default when a subclass is rebuilt
            return getattr, (dataclasses, "MISSING")
        if isinstance(obj, _CACHED_FUNCTION) and _is_sent_whole(obj.__wrapped__):
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        return super().reducer_override(obj)


class StatePickler(RunPickler):
    """Agents' attributes come last, or a chain of agents who know each other would be too deep."""

    def dump_whole(self, state: object) -> None:
        self._bare: list[Person] = []
        self.dump(state)
        while agents := self._bare:
            self._bare = []
            self.dump([(agent, vars(agent)) for agent in agents])
        self.dump(None)

    def reducer_override(self, obj: Any) -> Any:
        if not (_is_plain_agent(kind := cast(type, type(obj)))):
            return super().reducer_override(obj)
        self._bare.append(obj)
        return object.__new__, (kind,)


def load_whole(pickled: bytes) -> Any:
    unpickler = pickle.Unpickler(io.BytesIO(pickled))
    state = unpickler.load()
    while agents := unpickler.load():
        for agent, attributes in agents:
            vars(agent).update(attributes)
    return state


@cache
def _is_plain_agent(kind: type) -> bool:
    return issubclass(kind, Person) and not any(
        any(map(vars(each).get, _OWN_WAYS)) for each in kind.__mro__[:-1]
    )


def _is_sent_whole(function: Any) -> bool:
    return function.__module__ in ("__main__", *cloudpickle.list_registry_pickle_by_value())


def _cached(function: Callable[..., Any], parameters: Mapping[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)

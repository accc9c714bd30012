"""A job as bytes, for another process. Parsed networks travel apart, once for all jobs."""

import dataclasses
import io
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from simulation.data.cache import Parsed
from simulation.data.tables.source import Source
from simulation.scenario.code_changes import digests_when_imported, users_modules
from simulation.scenario.import_graph import changed_constants, set_constants
from simulation.scenario.scenario import Scenario
from simulation.scenario.user_code import importing_from
from simulation.study.executors.one_run import Job, Outcome, execute
from simulation.study.storage.fingerprint import versions

_one_at_a_time = threading.Lock()
"""Limits on threads hold for a whole process, and a Dask worker may start two runs at once."""
_own_versions = cache(versions)


class Parcel(NamedTuple):
    job: bytes
    networks: list[int]
    """The keys of the parsed networks that it needs."""
    versions: dict[str, str]
    folders: list[Path]
    modules: dict[str, tuple[set[str], dict[str, Any]]]
    """The user's: the digests of each one's files, and the constants that have been set since."""


class Packer:
    def __init__(self, scenario: Scenario) -> None:
        self.modules = users_modules(scenario.users_code())
        states = {}
        for module in self.modules:
            digests = {*digests_when_imported(module.__name__).values()}
            states[module.__name__] = digests, changed_constants(module)
        self._shared = versions(), scenario.folders, states
        self.networks: dict[int, bytes] = {}

    def pack(self, job: Job) -> Parcel:
        pickler = _Pickler(content := io.BytesIO())
        pickler.dump(job)
        for key, network in pickler.networks.items():
            if key not in self.networks:
                self.networks[key] = pickle.dumps(network, pickle.HIGHEST_PROTOCOL)
        return Parcel(content.getvalue(), list(pickler.networks), *self._shared)


def unpack_and_execute(parcel: Parcel, networks: Mapping[int, bytes]) -> Outcome:
    with _one_at_a_time, importing_from(parcel.folders):
        own = _own_versions()
        for name, version in parcel.versions.items():
            if _release(name, own[name]) != _release(name, version):
                return Outcome(
                    error=f"its worker has {name} {own[name]}, but this command has {version}; "
                    "install the same on both, and restart the worker"
                )
        try:
            job = _Unpickler(parcel, networks).load()
        except Exception as error:
            return Outcome.of_failure(error)
        for name, (digests, constants) in parcel.modules.items():
            if module := sys.modules.get(name):  # imported here, and not sent whole
                for file, digest in digests_when_imported(name).items():
                    if digest not in digests:
                        return Outcome(error=f"{file} has changed since this command began")
                set_constants(module, constants)
        return execute(job)


def _cached(function: Callable[..., Any], parameters: Mapping[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)


def _release(name: str, version: str) -> str:
    """Python's patch level and torch's build may differ, as between a login node and a GPU's."""
    return version.rpartition(".")[0] if name == "python" else version.partition("+")[0]


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.networks: dict[int, Parsed] = {}

    def reducer_override(self, obj: Any) -> Any:
        if obj is dataclasses.MISSING:  # a copy would pass for a default when a subclass is rebuilt
            return getattr, (dataclasses, "MISSING")
        if isinstance(obj, type(_own_versions)) and self._is_sent_whole(obj.__wrapped__):
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        return super().reducer_override(obj)

    def _is_sent_whole(self, function: Any) -> bool:
        return function.__module__ in ("__main__", *cloudpickle.list_registry_pickle_by_value())

    def persistent_id(self, obj: Any) -> int | None:
        if isinstance(obj, Parsed):
            self.networks[id(obj)] = obj
            return id(obj)
        return 0 if isinstance(obj, Source) else None  # the raw tables stay behind


class _Unpickler(pickle.Unpickler):
    def __init__(self, parcel: Parcel, networks: Mapping[int, bytes]) -> None:
        super().__init__(io.BytesIO(parcel.job))
        self._networks = {key: pickle.loads(networks[key]) for key in parcel.networks}

    def persistent_load(self, pid: int) -> Parsed | None:
        return self._networks.get(pid)

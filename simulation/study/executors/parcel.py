"""A job as bytes, for another process. Parsed networks travel apart, once for all jobs."""

import io
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from simulation.data.cache import Parsed
from simulation.scenario.code_changes import digests_when_imported, users_modules
from simulation.scenario.import_graph import changed_constants, set_constants
from simulation.scenario.scenario import Scenario
from simulation.scenario.user_code import importing_from
from simulation.study.executors.one_run import Job, Outcome, execute
from simulation.study.executors.pickling import RunPickler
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


def unpack_and_execute(
    parcel: Parcel, networks: Mapping[int, bytes], on_step: Callable[[int], None] | None = None
) -> Outcome:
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
        return execute(replace(job, on_step=on_step))


def _release(name: str, version: str) -> str:
    """Python's patch level and torch's build may differ, as between a login node and a GPU's."""
    return version.rpartition(".")[0] if name == "python" else version.partition("+")[0]


class _Pickler(RunPickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.networks: dict[int, Parsed] = {}

    def persistent_id(self, obj: Any) -> int | None:
        if isinstance(obj, Parsed):
            self.networks[id(obj)] = obj
            return id(obj)
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, parcel: Parcel, networks: Mapping[int, bytes]) -> None:
        super().__init__(io.BytesIO(parcel.job))
        self._networks = {key: pickle.loads(networks[key]) for key in parcel.networks}

    def persistent_load(self, pid: int) -> Parsed:
        return self._networks[pid]

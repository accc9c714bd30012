"""A job as bytes, for another process. Parsed networks travel apart, once for all jobs."""

import io
import pickle
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import cloudpickle

from simulation.datasets.parsed import Parsed
from simulation.execution.one_run import Job, Outcome, execute
from simulation.experiment.fingerprint import versions
from simulation.tables.source import Source

_one_at_a_time = threading.Lock()
"""Limits on threads hold for a whole process, and a Dask worker may start two runs at once."""
_own_versions = cache(versions)


class Parcel(NamedTuple):
    job: bytes
    networks: list[int]
    """The keys of the parsed networks that it needs."""
    versions: dict[str, str]


class Packer:
    def __init__(self) -> None:
        self._versions = versions()
        self.networks: dict[int, bytes] = {}

    def pack(self, job: Job) -> Parcel:
        pickler = _Pickler(content := io.BytesIO())
        pickler.dump(job)
        for key, network in pickler.networks.items():
            if key not in self.networks:
                self.networks[key] = pickle.dumps(network, pickle.HIGHEST_PROTOCOL)
        return Parcel(content.getvalue(), list(pickler.networks), self._versions)


def unpack_and_execute(parcel: Parcel, networks: Mapping[int, bytes]) -> Outcome:
    with _one_at_a_time:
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
        return execute(job)


def _release(name: str, version: str) -> str:
    """Python's patch level and torch's build may differ, as between a login node and a GPU's."""
    return version.rpartition(".")[0] if name == "python" else version.partition("+")[0]


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.networks: dict[int, Parsed] = {}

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

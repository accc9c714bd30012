"""One hash of everything that decides a scenario's results."""

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from simulation.config.user_code import digest_of
from simulation.config.user_modules import OWN_PACKAGES
from simulation.experiment.code_digest import code_digest
from simulation.scenario import Scenario

_LIBRARIES = ("mesa", "numba", "numpy", "pandas", "scipy", "torch")


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"fairloop_code": _own_code()[:16], "python": platform.python_version(), **libraries}


def fingerprint(scenario: Scenario, device: str) -> str:
    parts = {
        "shared": scenario.shared_settings() | {"baseline": scenario.baseline},
        "sweep": scenario.sweep.labels,
        "variants": [(key, arm.description()) for key, arm in scenario.variants.items()],
        "inputs": scenario.inputs(),
        "device": device,
        "users_code": code_digest(scenario.users_code()),
    }
    return fingerprint_of(parts, scenario.read.files)


def fingerprint_of(settings: Any, files: dict[Path, str]) -> str:
    """Files count by their content and not their place, so that a project can be moved."""
    text = json.dumps([settings, versions()])
    for path, digest in files.items():
        text = text.replace(json.dumps(str(path)), digest)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _own_code() -> str:
    root = Path(__file__).parents[2]
    files = (file for package in OWN_PACKAGES for file in (root / package).rglob("*.py"))
    return digest_of(
        file for file in files if not {"views", "cli"} & set(file.relative_to(root).parts)
    )

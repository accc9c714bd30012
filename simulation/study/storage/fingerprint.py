"""One hash of everything that decides a scenario's results."""

import hashlib
import json
import platform
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from simulation.own_code import own_code
from simulation.scenario.code_changes import code_digests
from simulation.scenario.overrides import flattened
from simulation.scenario.scenario import Scenario
from simulation.study.storage.manifest import Manifest

_LIBRARIES = ("mesa", "numba", "numpy", "pandas", "scipy", "torch")
_MOST_NAMED = 6


@dataclass(frozen=True)
class Fingerprint:
    parts: dict[str, str]
    """A digest of each thing that counts, by its name in a sentence."""

    @classmethod
    def of(cls, parts: dict[str, Any], files: dict[Path, str]) -> Self:
        """Files count by their content and not their place, so that a project can be moved."""
        parts = parts | {f"the version of {name}": each for name, each in versions().items()}
        texts = {name: json.dumps(value) for name, value in parts.items()}
        for path, digest in files.items():
            texts = {n: text.replace(json.dumps(str(path)), digest) for n, text in texts.items()}
        return cls({name: _short_digest(text) for name, text in texts.items()})

    def __str__(self) -> str:
        return _short_digest(json.dumps(self.parts, sort_keys=True))

    def entries(self) -> Manifest:
        return {"fingerprint": str(self), "fingerprint_parts": self.parts, "versions": versions()}

    def fits(self, manifest: Manifest | None) -> bool:
        return manifest is not None and manifest.get("fingerprint") == str(self)

    def changes_from(self, manifest: Manifest) -> str:
        if not (before := manifest.get("fingerprint_parts")):
            return "an earlier release of fairloop made them"
        changed = [name for name in self.parts | before if self.parts.get(name) != before.get(name)]
        more = f" and {len(changed) - _MOST_NAMED:,} more" * (len(changed) > _MOST_NAMED)
        return f"what has changed is {', '.join(changed[:_MOST_NAMED])}{more}"


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"fairloop_code": own_code()[:16], "python": platform.python_version(), **libraries}


def fingerprint(scenario: Scenario, device: str) -> Fingerprint:
    variants = [flattened(arm.description()) for arm in scenario.variants.values()]
    settings = scenario.shared_settings() | {"sweep": scenario.sweep.labels}
    settings |= {"arms": [*scenario.arms], "baseline": scenario.baseline}
    for key in dict.fromkeys(key for variant in variants for key in variant):
        values = [variant.get(key, "not set") for variant in variants]
        is_shared = len(set(map(json.dumps, values))) == 1
        settings[key] = (
            values[0] if is_shared else list(zip(scenario.variants, values, strict=True))
        )
    recommenders = (r for arm in scenario.variants.values() for r in arm.recommenders.values())
    libraries = {name for each in recommenders for name in each.prototype.libraries}
    parts = {
        **code_digests(scenario.users_code()),
        **{f"the data of {name}": read["sha256"] for name, read in scenario.inputs().items()},
        **{f"the setting {key}": value for key, value in settings.items()},
        "what was read from the data": list(scenario.inputs().values()),
        "the device": device,
        **{f"the version of {name}": metadata.version(name) for name in sorted(libraries)},
    }
    return Fingerprint.of(parts, scenario.read.files)


def _short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]

"""fairloop's own packages: their digest, and a user's files that have their names."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

OWN_PACKAGES = ("metrics", "models", "simulation")

_ROOT = Path(__file__).resolve().parents[1]


def digest_of(files: Iterable[Path]) -> str:
    digests = [hashlib.sha256(file.read_bytes()).digest() for file in sorted(files)]
    return hashlib.sha256(b"".join(digests)).hexdigest()


@cache
def own_code() -> str:
    """A digest of the code that computes results, as it was when this process imported it."""
    files = (file for package in OWN_PACKAGES for file in (_ROOT / package).rglob("*.py"))
    return digest_of(f for f in files if not {"views", "cli"} & set(f.relative_to(_ROOT).parts))


def refuse_hidden_packages() -> None:
    for name in ("metrics", "models"):
        if (spec := find_spec(name)) is None:
            continue
        place = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()
        if place != _ROOT / name:
            raise ImportError(_advice(place), name=name, path=str(place))


def advice_on_namesakes(folder: Path) -> str:
    """For code in a folder that failed to import, in case it meant a file beside it."""
    places = (folder / f"{name}{end}" for name in OWN_PACKAGES for end in (".py", "/__init__.py"))
    found = (place for place in places if place.exists() and folder.resolve() != _ROOT)
    return next((f". {_advice(place)}" for place in found), "")


def _advice(place: Path) -> str:
    place = place.parent if place.name == "__init__.py" else place
    return (
        f"{place} has the name of fairloop's package {place.stem!r}, and Python can import only "
        f"one of them. Rename yours, such as to my_{place.name}"
    )

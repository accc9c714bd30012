"""The scenarios that come with fairloop."""

from os import PathLike
from pathlib import Path

from simulation.errors import InputError, suggestion


def shipped_scenarios() -> dict[str, Path]:
    folder = Path(__file__).parents[2] / "scenarios"
    paths = [*sorted(folder.glob("*.yaml")), *sorted(folder.glob("*/*.yaml"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def question_of(path: Path) -> str:
    """A shipped scenario opens with the question that it answers."""
    return path.read_text("utf-8").splitlines()[0].removeprefix("# ")


def find_scenario(source: str | PathLike[str]) -> Path:
    path, shipped = Path(source).expanduser(), shipped_scenarios()
    if path.is_file():
        return path
    if str(source) in shipped:
        return shipped[str(source)]
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a scenario file")
    hint = suggestion(path.stem, shipped)
    raise InputError(f"there is no file {path}, and no shipped scenario of that name; {hint}")

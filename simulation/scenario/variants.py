"""Every arm at every point of the sweep, checked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simulation import limits
from simulation.errors import InputError, within
from simulation.scenario.arm import Arm
from simulation.scenario.overrides import Settings
from simulation.scenario.sweep import Point, Sweep, spelled
from simulation.validation import as_list

Variants = dict[tuple[str, Point], Arm]


def checked_variants(
    base: Settings,
    overrides: dict[str, Settings],
    sweep: Sweep,
    replicates: int,
    largest_k: int,
    folders: list[Path],
) -> Variants:
    if (count := sweep.size * len(overrides)) > limits.VARIANTS:
        raise InputError(
            f"has {sweep.size:,} points in {len(overrides):,} arms, which makes {count:,}; "
            f"the limit is {limits.VARIANTS:,}",
            "sweep",
        )
    with within("sweep"):
        sweep.check_over(base)
    planned = {}
    for name, override in overrides.items():
        with within(f"arms.{name}"):
            planned[name] = dict(sweep.points(base, override))
    each_replicate = (each for points in planned.values() for each in points.values())
    runs = replicates * sum(len(as_list(each.get("recommenders"))) for each in each_replicate)
    if runs > limits.RUNS:
        raise InputError(f"the scenario would make {runs:,} runs; the limit is {limits.RUNS:,}")

    variants: Variants = {}
    errors: dict[str, tuple[InputError, Point]] = {}
    for name, points in planned.items():
        for point, settings in points.items():
            try:
                variants[name, point] = Arm(name, point, settings, largest_k, folders)
            except InputError as error:
                errors[name] = error, point
                break
    if errors:
        raise _placed(errors, overrides)
    return variants


def _placed(
    errors: dict[str, tuple[InputError, Point]], overrides: dict[str, Settings]
) -> InputError:
    """The first error, at the place where its setting was written."""
    name, (error, point) = next(iter(errors.items()))
    if _sets(overrides[name], error.path):
        return InputError(
            error.problem + f" (at {spelled(point)})" * bool(point), f"arms.{name}.{error.path}"
        )
    in_all_arms = len(errors) == len(overrides) and len({str(e) for e, _ in errors.values()}) == 1
    where = [] if in_all_arms else [f"in arm {name!r}"]
    if any(f"{error.path}.".startswith(f"{key}.") for key, _ in point):
        error = InputError(error.problem, f"sweep.{error.path}")
    where += [f"at {spelled(point)}"] if point else []
    return InputError(error.problem + f" ({', '.join(where)})" * bool(where), error.path)


def _sets(override: Any, path: str) -> bool:
    """Whether an arm's own override is where a path leads."""
    for key in path.split("."):
        if not isinstance(override, Mapping):
            break
        if key not in override:
            return False
        override = override[key]
    return True

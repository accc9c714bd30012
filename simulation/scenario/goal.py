"""The setting `goal`: what a policy must achieve, and what to count as its cost."""

import math
from collections.abc import Collection, Mapping
from typing import Annotated, Any

from pydantic import Field

from metrics.catalog import OF_ACCURACY
from models.settings import Configurable, Count
from simulation.errors import InputError, suggestion, within
from simulation.loop.schema import Schema
from simulation.scenario.arm import Arm
from simulation.scenario.measures import refuse_without_minority
from simulation.validation import construct

_BY_RANK_ALONE = ("position_biased", "top", "uniform", "by_rank")
_Bound = Annotated[float, Field(strict=True)]


class Goal(Configurable):
    measure: str
    at_least: _Bound | None = None
    at_most: _Bound | None = None
    cost: str | None = None
    """By default the first that could differ of `accepted`, `recall` and `kept`."""
    k: Count | None = None
    """By default the largest."""

    @property
    def bounds(self) -> tuple[float, float]:
        least = -math.inf if self.at_least is None else self.at_least
        return least, math.inf if self.at_most is None else self.at_most

    @property
    def stated_bounds(self) -> set[float]:
        return set(filter(math.isfinite, self.bounds))


def checked_goal(given: Any, schema: Schema, k: list[int], arms: Collection[Arm]) -> Goal:
    """With its defaults filled in. A goal that the runs could not answer is refused."""
    if not isinstance(given, Mapping):
        raise InputError("should be such as {measure: mv, at_least: 0.3, cost: accepted}")
    goal, has_truth = construct(Goal, given), any(map(_has_truth, arms))
    if goal.at_least is None and goal.at_most is None:
        raise InputError("needs `at_least` or `at_most`")
    if goal.bounds[0] > goal.bounds[1]:
        raise InputError(f"{goal.at_least} is above at_most, {goal.at_most}", "at_least")
    goal.k = goal.k or k[-1]
    if goal.k not in k:
        raise InputError(f"lists are measured only at {k}; add {goal.k} to the scenario's k", "k")
    usual = "accepted" if _offers_can_cost(arms) else "recall" if has_truth else "kept"
    goal.cost = goal.cost or usual
    for key, name in {"measure": goal.measure, "cost": goal.cost}.items():
        if name not in schema.names:
            if name in schema.of_feedback:
                raise InputError(f"{name!r} needs `feedback`", key)
            raise InputError(
                f"no measure is called {name!r}; {suggestion(name, schema.names)}", key
            )
        with within(key):
            refuse_without_minority(name, arms)
        if name in OF_ACCURACY and not has_truth:
            raise InputError(f"{name!r} needs a ground truth, such as network.holdout", key)
    if schema[goal.cost].better is None:
        directed = ", ".join(name for name in schema.names if schema[name].better)
        raise InputError(
            f"neither more nor less of {goal.cost!r} is better; choose from {directed}", "cost"
        )
    return goal


def goes_by_rank_alone(feedback: Mapping[str, Any]) -> bool:
    """Whether only `cross_group_rate` and `stranger_rate` could make people mind whom they see."""
    is_level = set(feedback.get("mutual_friends_rate", [1])) == {1}
    return is_level and feedback.get("kind") in _BY_RANK_ALONE


def _offers_can_cost(arms: Collection[Arm]) -> bool:
    models = [arm.description()["feedback"] for arm in arms if arm.feedback]
    return any(arm.feedback and arm.agent for arm in arms) or any(
        each != models[0]
        or not goes_by_rank_alone(each)
        or (each["cross_group_rate"], each["stranger_rate"]) != (1, 1)
        for each in models
    )


def _has_truth(arm: Arm) -> bool:
    if arm.network.domain == "ratings" and arm.candidates == "test":
        return False  # among held-out items alone, a list cannot miss
    is_rewired = getattr(arm.network, "rewire", None)
    return bool(arm.network.holdout) or (arm.network.has_future(1) and not is_rewired)

"""An arm for each rewired one to be read against, since any swap destroys triangles."""

from simulation.errors import InputError
from simulation.scenario.overrides import Settings, merged
from simulation.scenario.variants import Variants

_AS_A_PLACEBO = {"network": {"rewire": {"placebo": True}}}


def placebos_needed(
    variants: Variants, overrides: dict[str, Settings], baseline: str
) -> tuple[dict[str, str], dict[str, Settings]]:
    """The name of each arm's placebo, if it needs one; and those that are not arms yet.

    An arm that is rewired just as the baseline is needs none, unless it is the only one.
    """
    arms: dict[str, list[Settings]] = {name: [] for name in overrides}
    for arm in variants.values():
        rewire = getattr(arm.network, "rewire", None)
        in_full = {"network": {"rewire": rewire and vars(rewire)}}
        arms[arm.name].append(merged(arm.description(), in_full))
    rewires = {name: [each["network"]["rewire"] for each in own] for name, own in arms.items()}
    names, added = {}, {}
    for name, own in rewires.items():
        if not any(each and not each["placebo"] for each in own):
            continue
        if None in own:
            raise InputError(
                "is null at some points; give the real network an arm of its own",
                "sweep.network.rewire",
            )
        wanted = [merged(each, _AS_A_PLACEBO) for each in arms[name]]
        written = next((other for other in arms if arms[other] == wanted), None)
        unlike = [other for other in arms if other != written and not _alike(rewires[other], own)]
        if name == baseline and unlike:
            raise InputError(
                f"{name!r} is rewired and {unlike[0]!r} differs in that, so their difference would "
                "be partly one of lost triangles. Make a network that is not rewired the baseline. "
                "To keep a sweep from rewiring an arm, give it `network.rewire: null`",
                "baseline",
            )
        if len(arms) == 1 or not _alike(rewires[baseline], own):
            names[name] = written or ("placebo" if len(arms) == 1 else f"{name} placebo")
            if not written:
                if names[name] in arms:
                    raise InputError(f"is the name of {name}'s placebo", f"arms.{names[name]}")
                added[names[name]] = merged(overrides[name], _AS_A_PLACEBO)
    return names, added


def _alike(some: list[Settings | None], others: list[Settings | None]) -> bool:
    return all(each in others for each in some) and all(each in some for each in others)

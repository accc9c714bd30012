"""The memory that a run is likely to need."""

from models.recommender import Recommender, Size
from simulation.errors import InputError
from simulation.machine import free_memory
from simulation.scenario.arm import Arm

_CERTAIN = 0.8
"""The share of an estimate that a run is sure to need."""


def bytes_to_step(arm: Arm, recommender: Recommender, device: str = "cpu") -> float:
    """At its peak, and beside the libraries. `make bench PARTS=large` checks it."""
    people, links = int(arm.sizes.max()), arm.most_links
    lists = people * arm.list_length * (6 if arm.rerank is None else 10)
    fitting = bytes_to_fit(arm, recommender) if device == "cpu" else 0
    # Half of this lasts. The other half is for listing and measuring, when training is over.
    half = (people * 900 + links * 150 + lists) / 2
    return half + max(half, fitting)


def bytes_to_fit(arm: Arm, recommender: Recommender) -> float:
    return recommender.bytes_to_fit(_size(arm), "cpu")


def bytes_on_gpu(arm: Arm, recommender: Recommender) -> float:
    return recommender.bytes_to_fit(_size(arm), "cuda")


def refuse_beyond_memory(
    arm: Arm, name: str, recommender: Recommender, device: str, more: float = 0
) -> None:
    needs = {"memory": (bytes_to_step(arm, recommender, device) + more, free_memory(swap=True))}
    if device == "cuda" and recommender.trains:
        import torch

        card = torch.cuda.get_device_properties(None)
        needs["GPU memory"] = bytes_on_gpu(arm, recommender), card.total_memory
    for what, (needed, free) in needs.items():
        if _CERTAIN * needed > free:
            raise InputError(
                f"{name} on {arm.sizes.max():,} people and {arm.most_links:,} links would need "
                f"about {needed / 1e9:,.1f} GB of {what}, and {free / 1e9:,.1f} GB are free. "
                "Use a smaller network, list_length or model, save less, or use a larger computer"
            )


def _size(arm: Arm) -> Size:
    people, network = int(arm.sizes.max()), arm.network
    links = arm.most_links // (1 + network.is_directed)  # a link is two arcs to learn
    return Size(people, network.item_count() or people, links, network.feature_count())

"""What `relabel` and `rewire` are asked for."""

from typing import Annotated

from pydantic import Field

from models.settings import Configurable, InnerShare, Share
from simulation.errors import InputError


class Mixing(Configurable):
    """How links should fall within and between the groups, at the last snapshot."""

    homophily_ratio: Share | None = None
    assortativity: Annotated[float, Field(strict=True, ge=-1, le=1)] | None = None

    def __post_init__(self) -> None:
        if self.homophily_ratio is not None and self.assortativity is not None:
            raise InputError(
                "cannot stand beside homophily_ratio, as either fixes the other; set one to null",
                "assortativity",
            )

    @property
    def asked(self) -> str | None:
        """The name of the one that is set."""
        names = ("homophily_ratio", "assortativity")
        return next((name for name in names if getattr(self, name) is not None), None)


class Relabel(Mixing):
    """Moves group labels, and leaves every link alone."""

    minority_ratio: InnerShare | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.asked and self.minority_ratio is None:
            raise InputError("needs minority_ratio, homophily_ratio or assortativity")


class Rewire(Mixing):
    """Swaps links' ends, and keeps everyone's degree."""

    placebo: bool = False
    """Make as many swaps as the target takes, but only such as change no mixing."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.asked:
            raise InputError("needs homophily_ratio or assortativity")

"""Users and the items that they have rated (Wundervald 2021; Kowald, Schedl and Lex 2020)."""

import math
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from models import Ints
from models.settings import InnerShare
from simulation.data.plays.plays import SCALE
from simulation.data.plays.settings import PlayData
from simulation.errors import InputError
from simulation.networks.base import Network


class RatingsNetwork(PlayData, Network):
    holdout: InnerShare | None = 0.2
    """The share of ratings to hide from training."""
    scale: bool | None = None
    """Whether to scale each user's ratings to 1..1000, as both papers do with play counts.

    By default it is done for the named data sets and for counted plays.
    """

    domain: ClassVar[str] = "ratings"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scale is None:
            columns = self.ratings.layout_under(self).columns if self.ratings else None
            self.scale = not self.ratings or (columns or {}).get("rating", "rating") is None

    def held_out_count(self) -> int:
        return math.ceil(round((self.holdout or 0) * self.plays.counts.nnz, 6))

    def default_steps(self) -> int:
        return 1

    def sizes(self, steps: int) -> Ints:
        if self.held_out_count() == self.plays.counts.nnz:
            raise InputError("leaves no rating to train on", "holdout")
        return np.full(steps, len(self.plays.user_ids))

    def most_links(self, steps: int) -> int:
        return self.plays.counts.nnz

    def item_count(self) -> int:
        return len(self.plays.item_ids)

    def rating_range(self) -> tuple[float, float]:
        values = self.plays.counts.data
        return SCALE if self.scale else (values.min(), values.max())

    def files(self) -> dict[Path, str]:
        return self.own_files | (self.people.files() if self.people else {})

    def inputs(self) -> dict[str, Any]:
        load_report: dict[str, Any] = self.plays.load_report | {"sha256": self.checksums()}
        name = load_report.pop("table")
        low, high = self.rating_range()
        how = "Each user's ratings are scaled to go" if self.scale else "Ratings are as given,"
        load_report["notes"] = [f"{how} from {low:g} to {high:g}"]
        return {self.dataset or name: load_report}

"""Who played what, how often."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from models import Groups
from models.ratings import rows_of, with_values
from simulation.data.cache import Parsed

MAINSTREAMINESS = ("low", "medium", "high")
SCALE = (1.0, 1000.0)


@dataclass(frozen=True, eq=False)
class Plays(Parsed):
    """Users and items are in the order of their ids, so that the order of rows changes nothing."""

    user_ids: np.ndarray
    item_ids: np.ndarray
    counts: csr_array
    groups: Groups
    """The users': from a people table, or else by mainstreaminess."""
    load_report: dict[str, Any]

    def scaled(self) -> csr_array:
        """Each user's least count becomes 1 and their greatest 1000. If all are equal, 1."""
        counts, rows = self.counts, rows_of(self.counts)
        least, most = (
            each.reduceat(counts.data, counts.indptr[:-1])[rows]
            for each in (np.minimum, np.maximum)
        )
        share = (counts.data - least) / np.where(most > least, most - least, 1)
        return with_values(counts, SCALE[0] + (SCALE[1] - SCALE[0]) * share)

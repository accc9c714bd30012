"""One user's list, before and after re-ranking."""

import numpy as np
import pandas as pd

from models.arrays import NOBODY
from simulation.agents import Person
from simulation.errors import InputError
from simulation.model import Simulation
from simulation.networks.export import traits_of


def list_table(sim: Simulation, user: Person | int | str, k: int | None) -> pd.DataFrame:
    most = sim.settings.list_length
    if k is not None and not (isinstance(k, int | np.integer) and 1 <= k <= most):
        raise InputError(f"should be a whole number from 1 to {most} (got {k})", "k")
    row = _row_of(sim, user.id if isinstance(user, Person) else user)
    plain, final = (each[row][each[row] != NOBODY] for each in (sim.lists.plain, sim.lists.items))
    traits: dict[str, np.ndarray] = {"popularity": sim.graph.popularity}
    if sim.study.domain == "people":
        traits = traits_of(sim.graph) | {"degree": sim.graph.item_degree}
        if sim.graph.groups.are_two_sides:
            del traits["group"]
    columns = {}
    for side, items in {"before": plain, "after": final}.items():
        columns[side] = sim.world.item_ids[items]
        columns |= {f"{side}_{trait}": values[items] for trait, values in traits.items()}
    former = pd.Index(plain).get_indexer(final) + 1
    columns["rank_before"] = pd.arrays.IntegerArray(former, mask=former == 0)
    if sim.feedback_loop and (offers := sim.feedback_loop.offers):
        own = offers.users == row
        columns["offered"] = np.isin(final, offers.candidates[own])
        columns["accepted"] = np.isin(final, offers.candidates[own][offers.accepted[own]])
    return pd.DataFrame(columns, pd.RangeIndex(1, len(final) + 1, name="rank")).iloc[:k]


def _row_of(sim: Simulation, user: int | str) -> int:
    ids = sim.graph.ids
    if not len(rows := np.flatnonzero(ids.astype(str) == str(user))):
        some = ", ".join(map(repr, ids[:3].tolist()))
        raise InputError(f"nobody at this step has the id {user!r}; there are {some} and so on")
    return int(rows[0])

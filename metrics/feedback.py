"""What became of a step's offers."""

import math
from collections import defaultdict

import numpy as np

from metrics.basics import Measures, mean
from metrics.measure import Observation


def responses(observation: Observation) -> Measures:
    """Counts of offers to the observation's users, and the shares of some kinds of candidate."""
    if (offers := observation.offers) is None:
        return defaultdict(lambda: math.nan)
    own = np.isin(offers.users, observation.users)
    candidates, made, accepted = offers.candidates[own], offers.made[own], offers.accepted[own]
    counts = {"offered": made, "accepted": accepted, "exhausted": ~made[:, 0]}
    measures: Measures = {name: int(which.sum()) for name, which in counts.items()}
    if observation.graph.kind != "bipartite":
        minority = observation.graph.minority
        measures["offered_minority"] = mean(minority[candidates[made]])
        measures["accepted_minority"] = mean(minority[candidates[accepted]])
        measures["offered_across"] = mean(~offers.same_group[own][made])
        measures["offered_strangers"] = mean(offers.mutual_friends[own][made] == 0)
    return measures | {"new_links": offers.new_links}

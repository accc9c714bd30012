"""The built-in measures: each one's words, its fair value, and the function that gives it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from metrics import by_degree, network, popularity, ratings
from metrics.accuracy import accuracy
from metrics.basics import Measures
from metrics.composition import proportionality
from metrics.feedback import responses
from metrics.measure import Measure, Observation
from metrics.visibility import visibility

Family = Callable[[Observation], Measures]
"""Several measures that are quicker to work out together."""

BUILT_IN: dict[str, Measure] = {}


def _from(family: Family, by_k: bool, name: str, observation: Observation) -> float:
    if name in OF_THE_MINORITY and not observation.graph.groups.protected:
        return math.nan
    return observation.once(family, by_k)[name]


def _family(family: Family, by_k: bool = True, **usual: Any) -> Callable[..., None]:
    def add(name: str, label: str, explanation: str, **own: Any) -> None:
        words = {"name": name, "label": label, "explanation": explanation}
        BUILT_IN[name] = Measure(partial(_from, family, by_k, name), **words | usual | own)

    return add


add = _family(network.of_the_graph, by_k=False, of="network", over_steps="last")
add("nodes", "People", "How many people the network has.")
add("edges", "Links", "How many links it has.")
add("mr", "Minority ratio", "The minority's share of all people.")
add(
    "hr",
    "Homophily ratio",
    "The share of links within a group.",
    fair="hr_random",
    chance="hr_random",
)
add("hr_random", "Homophily by chance", "That share, if people linked without regard to group.")
add("assortativity", "Assortativity", "Homophily beyond chance: 0 is none, 1 full.", fair=0)
add("ed_intra", "Density within groups", "The share of same-group pairs that are linked.")
add("ed_inter", "Density between groups", "The share of mixed pairs that are linked.")
add("deg", "Mean degree", "How many links, or followers, a person has on average.")
add("deg_mr", "Minority's relative degree", "Its mean degree, over everyone's.", fair=1)
add("cc", "Clustering coefficient", "How often two friends of one person are friends too.")
add("cc_mr", "Minority's relative clustering", "Its clustering, over everyone's.", fair=1)
add("pe", "Power-law exponent", "How rare very well connected people are; higher is rarer.")
add("pe_mr", "Minority's relative exponent", "Its exponent, over everyone's.", fair=1)
add("degree_gini", "Gini of degree", "How unequally links are held: 0 is equal.", better="lower")
add("reciprocity", "Reciprocity", "The share of follows that are returned.")
add("group_count", "Groups", "How many groups have anyone in them.", of=None)
OF_THE_NETWORK = tuple(BUILT_IN)
_OF_STRUCTURE = ("deg", "deg_mr", "pe", "pe_mr", "cc", "cc_mr", "ed_intra", "ed_inter")
NETWORK_PROPERTIES = ("mr", "hr", *_OF_STRUCTURE)
"""Cao et al.'s ten (section 3.3)."""

add = _family(network.by_pagerank, False, of="network", over_steps="last", fair="mr", chance="mr")
add("pagerank_top", "Minority in PageRank's top tenth", "Its share of the most central people.")
add("pagerank_share", "Minority share of PageRank", "Its share of a random walk's visits.")
ON_REQUEST = ("pagerank_top", "pagerank_share")
"""Those that cost too much to be defaults."""

add = _family(ratings.of_the_ratings, by_k=False, of="network", over_steps="last")
add("users", "Users", "How many users there are.", of=None)
add("items", "Items", "How many items there are.", of=None)
add("ratings", "Ratings", "How many ratings there are.")
add("popularity_gini", "Gini of popularity", "How unequally items are rated.", better="lower")

add = _family(visibility, fair=0)
add(
    "vd",
    "Visibility disparity",
    "How lopsided a typical list is: 0 if both groups fill half of it, 1 if one fills it all.",
    chance="vd_random",
    better="lower",
)
add("svd", "Signed VD", "Visibility disparity with a sign: above 0, the majority is shown more.")
add(
    "rvd",
    "Relative VD",
    "How far a typical list's minority share is from its share of people; 0 is fair.",
    chance="rvd_random",
    better="lower",
)
add("mv", "Minority share of lists", "Its share of the places in lists.", fair="mr", chance="mr")
add("vd_random", "VD of random lists", "The disparity of lists drawn by lot.", fair=None)
add("rvd_random", "Relative VD of random lists", "Their relative disparity.", fair=None)
add(
    "vd_excess",
    "VD above random lists",
    "Visibility disparity minus that of lists drawn by lot: what the recommender itself adds.",
    better="lower",
)
add(
    "rvd_excess",
    "Relative VD above random",
    "Relative disparity minus that of lists drawn by lot.",
    better="lower",
)
add("mv_minority_users", "Minority share, own lists", "In the minority's lists.", fair="mr")
add("mv_majority_users", "Minority share, others' lists", "In the majority's lists.", fair="mr")
add(
    "exposure",
    "Minority share of exposure",
    "Its share of lists, with top places counting more.",
    fair="mr",
    chance="mr",
)
add(
    "mrrd",
    "Top-rank disparity (MRRD)",
    "How far apart the two groups' best places in a list are: from 0.5, the least, to 1.",
    fair=0.5,
    better="lower",
)
add("mv_error", "Standard error of the share", "From how much lists differ.", fair=None, of=None)
add = _family(by_degree.expected_by_degree)
add(
    "mv_degree",
    "Share that degrees explain",
    "Its share of lists, if only degree counted.",
    of=None,
)
_OF_ITS_VISIBILITY = tuple(BUILT_IN)[list(BUILT_IN).index("vd") :]

add = _family(proportionality, fair=0, better="lower")
add(
    "tvd",
    "Distance from proportion (TVD)",
    "The share of a typical list that would have to change for every group to have its share.",
    chance="tvd_random",
)
add("tvd_random", "TVD of random lists", "That of lists drawn by lot.", fair=None, better=None)
add("tvd_excess", "TVD above random lists", "What the recommender itself adds to that distance.")
add(
    "impact_ratio",
    "Impact ratio",
    "The least that any group gets of its share of lists; 1 is fair.",
    fair=1,
    better="higher",
)
add(
    "same_group",
    "Own-group share of lists",
    "The share from its reader's own group.",
    fair=None,
    better=None,
)
add("ndkl", "NDKL", "How far the top parts of a list are from the groups' shares; 0 is fair.")
OF_VISIBILITY = tuple(BUILT_IN)[list(BUILT_IN).index("vd") :]

add = _family(by_degree.shuffle_test, of=None, over_steps="last")
add(
    "mv_degree_p",
    "P-value of the rest",
    "How often shuffling groups among people of equal degree leaves as large a rest.",
)

add = _family(popularity.of_the_lists)
add("exposure_gini", "Gini of exposure", "How unequally places are shared.", better="lower")
add("coverage", "Share listed at all", "Of people, or items, in any list.", better="higher")
add("list_popularity", "Popularity of lists", "The mean share of users who rated a listed item.")
add(
    "profile_popularity",
    "Popularity of profiles",
    "The mean share of users who rated an item of a profile.",
    of="network",
    over_steps="last",
)
add(
    "delta_gap",
    "Popularity lift (ΔGAP, %)",
    "By how many percent a list's entries are more popular than what its reader has already.",
    fair=0,
)
add("kept", "Share of the plain lists kept", "What survives re-ranking.", better="higher")
add("lists", "Lists", "How many lists are not empty.", of=None)
add("short_lists", "Short lists", "How many lists are shorter than k.", of=None)
add("cold_users", "Cold users", "How many people joined since the last training.", of=None)

add = _family(accuracy, better="higher")
add("hits", "Hits", "The share of all people whose list holds someone they go on to link to.")
add("hits_diff", "Hits difference", "The groups' gap in hits, per person.", better="lower")
add("hits_eligible", "Hit rate", "Of those with a later or hidden link, whose list holds one.")
add("hits_gap", "Hit rate gap", "The majority's rate minus the minority's.", fair=0, better=None)
add("recall", "Recall", "The share of a person's later or hidden links that their list holds.")
add("ndcg", "NDCG", "Like recall, with top places counting more; 1 is the best possible.")
OF_ACCURACY = tuple(BUILT_IN)[list(BUILT_IN).index("hits") :]
add("future_links", "Links to find", "In the ground truth.", of=None, better=None, is_count=True)

add = _family(ratings.prediction_errors, better="lower")
add("mae", "Mean absolute error", "How far predictions are from the hidden ratings.")
add(
    "mae_listed",
    "Error of listed items",
    "How far predictions are from the hidden ratings of listed items.",
)
add("listed_held_out", "Hidden ratings listed", "How many.", of=None, better=None, is_count=True)

add = _family(responses, by_k=False, of=None, over_steps="sum", is_count=True)
add("offered", "Offers made", "How many recommendations were shown.")
add("accepted", "Offers accepted", "How many of them people took up.", better="higher")
add("new_links", "Links made", "How many links came of those.")
add("exhausted", "Users without an offer", "How many had declined all of their list.")
add = _family(responses, by_k=False, of=None, over_steps="pooled")
add("offered_across", "Offers across groups", "The share that were of another group.")
add("offered_strangers", "Offers of strangers", "The share that had no mutual friend.")
add = _family(responses, by_k=False, of=None, over_steps="pooled", fair="mr", chance="mr")
add("offered_minority", "Minority share of offers", "Among the recommendations that were shown.")
add(
    "accepted_minority", "Minority share of accepted", "Among those taken up.", pooled_by="accepted"
)

OF_THE_MINORITY = {
    *("mr", "deg_mr", "cc_mr", "pe_mr", *ON_REQUEST, *_OF_ITS_VISIBILITY, "mv_degree_p"),
    *("hits_diff", "hits_gap", "offered_minority", "accepted_minority"),
}
"""These set the minority against everyone else, and are undefined if none is named."""

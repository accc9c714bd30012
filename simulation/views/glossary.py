"""Every measure's name in a figure, and its meaning in a line."""

from collections.abc import Iterable

import pandas as pd

from simulation.errors import InputError, suggestion

OF_THE_NETWORK = {
    "nodes": ("People", "How many people the network has."),
    "edges": ("Links", "How many links it has."),
    "mr": ("Minority ratio", "The minority's share of all people."),
    "hr": ("Homophily ratio", "The share of links that join two people of the same group."),
    "hr_random": ("Homophily by chance", "That share, if people linked without regard to group."),
    "assortativity": ("Assortativity", "Homophily beyond chance: 0 is none, 1 full segregation."),
    "ed_intra": ("Density within groups", "The share of same-group pairs that are linked."),
    "ed_inter": ("Density between groups", "The share of mixed pairs that are linked."),
    "deg": ("Mean degree", "How many links a person has, on average."),
    "deg_mr": ("Minority's relative degree", "The minority's links a person, over everyone's."),
    "cc": ("Clustering coefficient", "How often two friends of one person are friends too."),
    "cc_mr": ("Minority's relative clustering", "The minority's clustering, over everyone's."),
    "pe": ("Power-law exponent", "How rare very well connected people are; higher is rarer."),
    "pe_mr": ("Minority's relative exponent", "The minority's exponent, over everyone's."),
    "degree_gini": ("Gini of degree", "How unequally links are held: 0 is equal, 1 all by one."),
    "ratings": ("Ratings", "How many ratings there are."),
    "popularity_gini": ("Gini of popularity", "How unequally items are rated: 0 is equal."),
    "profile_popularity": (
        "Popularity of profiles",
        "The share of users who rated an item, averaged over what a user has rated.",
    ),
}
_OF_VISIBILITY = {
    "vd": (
        "Visibility disparity",
        "How lopsided a typical list is: 0 if both groups fill half of it, 1 if one fills it all.",
    ),
    "svd": ("Signed VD", "Visibility disparity with a sign: above 0, the majority is shown more."),
    "rvd": (
        "Relative VD",
        "How far a typical list's minority share is from its share of people; 0 is fair.",
    ),
    "mv": ("Minority share of lists", "The share of the places in lists that the minority gets."),
    "vd_random": ("VD of random lists", "The visibility disparity of lists drawn by lot."),
    "rvd_random": ("Relative VD of random lists", "The relative disparity of lists drawn by lot."),
    "vd_excess": (
        "VD above random lists",
        "Visibility disparity minus that of lists drawn by lot: what the recommender itself adds.",
    ),
    "rvd_excess": ("Relative VD above random", "The same for the relative disparity."),
    "mv_minority_users": ("Minority share, own lists", "In the lists shown to the minority."),
    "mv_majority_users": ("Minority share, others' lists", "In the lists shown to the majority."),
    "same_group": ("Own-group share of lists", "The share of a list from its reader's own group."),
    "exposure": (
        "Minority share of exposure",
        "Its share of lists, with top places counting more.",
    ),
    "mrrd": (
        "Top-rank disparity (MRRD)",
        "How far apart the two groups' best places in a list are: from 0.5, the least, to 1.",
    ),
    "ndkl": ("NDKL", "How far the top parts of a list are from the groups' shares; 0 is fair."),
}
_OF_POPULARITY = {
    "exposure_gini": ("Gini of exposure", "How unequally places in lists are shared: 0 is equal."),
    "coverage": ("Share listed at all", "The share of people, or items, that are in any list."),
    "list_popularity": ("Popularity of lists", "The mean share of users who rated a listed item."),
    "delta_gap": (
        "Popularity lift (ΔGAP, %)",
        "By how many percent a list's entries are more popular than what its reader has already.",
    ),
    "kept": ("Share of the plain lists kept", "How much of a list survives re-ranking."),
}
_OF_ACCURACY = {
    "hits": ("Hits", "The share of all people whose list holds someone they go on to link to."),
    "hits_diff": ("Hits difference", "The gap between the groups' numbers of hits, per person."),
    "hits_eligible": (
        "Hit rate",
        "Of the people who have a later or hidden link, the share whose list holds one.",
    ),
    "hits_gap": ("Hit rate gap", "The majority's hit rate minus the minority's; 0 is fair."),
    "recall": ("Recall", "The share of a person's later or hidden links that their list holds."),
    "ndcg": ("NDCG", "Like recall, with top places counting more; 1 is the best possible."),
    "mae": ("Mean absolute error", "How far predictions are from the hidden ratings."),
    "mae_listed": ("Error of listed items", "The same, among the hidden ratings that are listed."),
}
_OF_FEEDBACK = {
    "accepted": ("Offers accepted", "How many recommendations people took up in one step."),
    "offered_minority": ("Minority share of offers", "Among the recommendations that were shown."),
    "accepted_minority": ("Minority share of accepted", "Among those that were taken up."),
}
OF_LISTS = _OF_VISIBILITY | _OF_POPULARITY | _OF_ACCURACY
_ALL = OF_THE_NETWORK | OF_LISTS | _OF_FEEDBACK

LABELS = {measure: label for measure, (label, _) in _ALL.items()}
MEANINGS = {measure: meaning for measure, (_, meaning) in _ALL.items()}

BY_CHANCE = {
    "vd": "vd_random",
    "rvd": "rvd_random",
    "mv": "mr",
    "exposure": "mr",
    "hr": "hr_random",
}
"""The column that holds what random lists, or random mixing, would give."""


def refuse_unknown_measures(table: pd.DataFrame, measures: Iterable[str]) -> None:
    numbers = table.select_dtypes("number")
    known = [name for name in numbers if name not in ("replicate", "step", "time", "k")]
    for measure in measures:
        if measure not in known:
            raise InputError(f"no measure is called {measure!r}; {suggestion(str(measure), known)}")

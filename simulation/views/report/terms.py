"""The report's own words, and each recommender, in a line."""

from collections.abc import Iterator, Mapping
from typing import Any

from simulation.study.results import Results
from simulation.validation import as_list
from simulation.views.verdict.evidence import Evidence

_RECOMMENDERS = {
    "random": "Draws lists by lot, to show what chance would give.",
    "popularity": "Lists whoever, or whatever, has the most links.",
    "common_neighbors": "Lists those with whom one has the most friends in common.",
    "common_followed": "Lists those who follow the most of the same people as oneself.",
    "jaccard": "Lists those whose friends overlap most with one's own.",
    "adamic_adar": "Lists friends of friends; a mutual friend with few links counts for more.",
    "ppr": "Personalised PageRank: lists those whom a random walk from oneself meets most.",
    "salsa": "Lists those whom a walk from oneself meets most, going back and forth along links.",
    "wtf": "Twitter's Who to Follow: lists those whom one's closest circle follows most.",
    "als": "Learns a profile for each person by least squares, such that links score near 1.",
    "node2vec": "Lists those who turn up in the same random walks as oneself.",
    "sage": "A graph neural network, which sets each person beside the mean of their neighbours.",
    "gat": "A graph neural network, which learns how much each neighbour should count.",
    "gcn": "A graph neural network, which learns from people's neighbourhoods who will link.",
    "lightgcn": "A simple graph network, which averages learned profiles over neighbours.",
    "fairdrop": "A graph network that trains with many links inside groups left out.",
    "bpr": "Learns a profile for each person, such that their links score above other pairs.",
    "neumf": "Learns a profile for each person, and a neural network that scores a pair of them.",
    "ngcf": "Learns a profile for each person, and passes those along links.",
    "user_item_avg": "Predicts a rating from the user's and the item's usual ratings.",
    "user_knn": "Predicts a rating from those of the most similar users.",
    "user_knn_avg": "Predicts from the most similar users, allowing for how high each one rates.",
    "nmf": "Predicts a rating from a few learned tastes, which users have and items meet.",
}
_RERANKERS = {
    "group_quota": ("Quota", "Reorders each list so that each group has a set share of it."),
    "fa_ir": ("FA*IR", "Moves the minority up only where a list has fewer than chance allows."),
    "cluster_quota": (
        "Cluster quota",
        "Gives rare, middling and popular entries set shares of each list.",
    ),
}

Terms = Iterator[tuple[str, str]]


def terms(evidence: Evidence) -> Terms:
    """Those that this study's report uses."""
    results = evidence.results
    yield "Arm", "One version of the scenario, such as with a quota or without."
    if results.effects is not None:
        yield "Baseline", f"The arm that the others are compared with: here {results.baseline}."
    if results.placebos:
        yield (
            "Placebo",
            "A network with as many links swapped as a rewired one, but with mixing as it was.",
        )
    yield (
        "Replicate",
        "A repeat with other random draws. The arms of a replicate share their draws.",
    )
    yield (
        "Established",
        (
            "Larger than replicates differ by chance, allowing for how many things were compared. "
            "If nothing has any effect, about 1 verdict in 20 still claims one. Other moves are "
            "unsettled, or steady if even their interval is negligible."
        ),
    )
    yield "Improved, harmed", "Moved towards the measure's fair value, or away from it."
    if evidence.schema.kind == "people":
        yield (
            "Proportional",
            "Each group has the same share of a list as of people. That counts as fair.",
        )
        yield "Parity", "Each group has an equal part of a list, whatever its size."
    kinds = dict.fromkeys(str(each.rerank.get("kind")) for each in evidence.settings)
    yield from (_RERANKERS[kind] for kind in kinds if kind in _RERANKERS)
    if evidence.has_feedback:
        yield (
            "Offer",
            "One of the few entries from the top of a list that a person is shown, and may accept.",
        )


def recommenders(results: Results) -> Terms:
    stored = results.settings()
    lists = [stored, *filter(None, stored.get("arms", {}).values())]
    given = [each for settings in lists for each in as_list(settings.get("recommenders"))]
    kinds = {each.get("name"): each.get("kind") for each in given if isinstance(each, Mapping)}
    for name in results.metrics["recommender"].unique():
        kind: Any = kinds.get(name, name)
        told = _RECOMMENDERS.get(kind, "A recommender of the study's own.")
        yield (
            name,
            f"A variant of {kind}. {told}" if kind != name and kind in _RECOMMENDERS else told,
        )

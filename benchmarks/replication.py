"""The numbers of docs/replication.md, from the results of the scenarios in `paper/`.

Usage: python -m benchmarks.replication FOLDER...
"""

import sys

import pandas as pd

from simulation import Results, load_results

_OF_THE_NETWORK = [
    "nodes",
    "edges",
    "mr",
    "hr",
    "hr_random",
    "assortativity",
    "deg",
    "cc",
    "ed_intra",
]
_OF_LISTS = ["vd", "vd_random", "vd_excess", "svd", "rvd", "mv", "mrrd", "hits", "hits_diff"]


def show(heading: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{heading}\n{table.round(3).to_string()}")


def ends(table: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """Replicate means at the first step and the last."""
    table = table[table["step"].isin([0, table["step"].max()])]
    return table.groupby([*by, "step"], sort=False)[measures].mean().unstack("step")


def evolution(results: Results) -> None:
    table = results.whole
    show("Network", ends(table, ["arm"], [*_OF_THE_NETWORK, "deg_mr"]).T)
    show("Lists", ends(table, ["k", "recommender"], _OF_LISTS).sort_index(level=0))
    wanted = "network_measure in ['mr', 'hr', 'ed_intra', 'ed_inter'] and k in [20, 100]"
    found = results.correlations().query(wanted + " and list_measure in ['vd', 'vd_excess']")
    for method in ("spearman", "pearson"):
        significant = found.assign(r=found[method].where(found[f"{method}_p"] < 0.05))
        rows = ["k", "list_measure", "series", "network_measure"]
        show(method, significant.pivot(index=rows, columns="recommender", values="r").sort_index())
    errors = results.forecast().query("k == 100")
    show("MAPE, %", 100 * errors.pivot(index="recommender", columns="inputs", values="mape"))


def interventions(results: Results) -> None:
    table = results.whole.query("k in [20, 100]")
    show(
        "Measures", ends(table, ["k", "recommender", "arm"], ["mr", "hr", "vd", "rvd"]).sort_index()
    )
    middle = table[table["step"] == table["step"].max() // 3]
    show(
        "VD a third of the way", middle.groupby(["k", "recommender", "arm"])["vd"].mean().unstack()
    )


def heterophily(results: Results) -> None:
    runs = results.whole.groupby(["arm", *results.swept, "recommender"], sort=False)
    show("VD", runs["vd"].mean().unstack())
    show("Its standard deviation", runs["vd"].std().unstack())
    show("Own-group share", runs["same_group"].mean().unstack())


def ranking(results: Results) -> None:
    rows = results.overall.query("measure == 'pagerank_top'").set_index(results.swept)
    show("Share of the top tenth", rows[["value", "value_low", "value_high"]])


def link(results: Results) -> None:
    table, keys = results.whole.query("k == 1"), [*results.swept, "recommender"]
    show("Network", ends(table, keys, ["cc", "degree_gini", "pagerank_top"]))
    runs = table.set_index([*keys, "replicate", "step"])["pagerank_top"].unstack()
    changes = (runs.iloc[:, -1] - runs.iloc[:, 0]).groupby(keys, sort=False)
    show("Change in the share of the top tenth", changes.agg(["mean", "min", "max"]))
    show("Popularity lift of top offers", ends(table, keys, ["delta_gap"]))


def exposure(results: Results) -> None:
    assert results.groups is not None
    keys = ["arm", "recommender"]
    show("Share of lists", ends(results.whole, keys, ["mv"]))
    show("Gini of exposure", ends(results.groups, ["group", *keys], ["exposure_gini"]).sort_index())


if __name__ == "__main__":
    for results in map(load_results, sys.argv[1:]):
        print(f"\n## {results.name}")
        known = (evolution, interventions, heterophily, ranking, link, exposure)
        studies = {each.__name__: each for each in known}
        studies[results.name.partition("_")[0]](results)

"""The named data sets, against counts made independently of fairloop."""

import importlib.metadata
import sys

import networkx as nx
import pandas as pd
import pytest
from helpers import finished, frame, load_report_of, snapshots

from simulation import InputError
from simulation.data import cache as parsed
from simulation.data.datasets import DATASETS
from simulation.data.datasets.files import cache_folder
from simulation.data.history import building
from simulation.data.tables.names import gender_of


def measures(dataset, time, **settings):
    network = {"kind": "replay", "dataset": dataset, "first": time, "last": time, **settings}
    row = finished(network=network, recommenders="random", steps=1, k=5).metrics.iloc[0]
    return row["nodes"], row["edges"], round(row["mr"], 3), round(row["hr"], 3)


def test_norwegian(norwegian):
    assert measures("norwegian", 112, largest_component=False)[:2] == (4_134, 19_993)
    with pytest.raises(InputError, match="features: must be 'none'"):
        load_report_of(dataset="norwegian", holdout=0.1)


def test_enron(real_data):
    real_data("enron")
    tables = DATASETS["enron"].read()
    assert (tables["edges"]["message"].nunique(), len(tables["people"])) == (21_635, 156)
    assert measures("enron", "2002-06") == (154, 1_843, 0.273, 0.625)
    juniors = load_report_of(dataset="enron", columns={"group": "seniority"}, minority="junior")
    assert (juniors["minority"], juniors["majority"]) == ("Junior", "Senior")


def test_nber(real_data):
    real_data("nber")
    assert DATASETS["nber"].read()["memberships"]["event"].nunique() == 30_083
    assert measures("nber", 2000)[:2] == (3_022, 4_816)
    assert measures("nber", 2010)[:2] == (7_128, 13_916)
    assert measures("nber", 2021) == (15_629, 40_945, 0.264, 0.684)


def test_dblp_with_gender_from_names_or_from_a_users_labels(real_data):
    real_data("dblp")
    seats = DATASETS["dblp"].read()["memberships"]
    counts = [seats[column].nunique() for column in ("event", "venue", "id")]
    assert counts == [28_160 - 18, 15, 36_411]
    assert (seats["time"].min(), seats["time"].max()) == ("1960", "2020")
    estimated = load_report_of(dataset="dblp")
    assert (estimated["people_listed"], estimated["minority"]) == (36_411, "female")
    assert 0 < estimated["people_listed_without_group"] == estimated["people_without_group"]

    ids = seats["id"].unique()
    labels = pd.DataFrame({"id": ids, "group": ["female", "male", "male"] * (len(ids) // 3)})
    own = load_report_of(dataset="dblp", people=labels)
    authors = nx.bipartite.projected_graph(nx.from_pandas_edgelist(seats, "event", "id"), ids)
    assert "gender_estimated_by" not in own and own["people_without_group"] == 0
    assert own["links"] == authors.number_of_edges()


def test_names_are_classified_as_nomquamgender_does_without_importing_it(real_data):
    real_data("nber")
    names = DATASETS["nber"].read()["people"]["name"]
    names = names[~names.str.contains(",")]
    ours = gender_of(names)
    assert not {"nomquamgender", "unidecode"} & sys.modules.keys()
    import nomquamgender

    theirs = nomquamgender.NBGC().classify(list(names))
    assert list(ours) == [{"gf": "female", "gm": "male", "-": ""}[each] for each in theirs]


def test_gender_from_a_users_names():
    names = [
        "Zoë Ng",
        "Smith, Søren",
        "J. Doe",
        "John Doe",
        "Robert Roe, Jr.",
        "Q. Anon",
        "Mary X",
        "Paul X",
    ]
    people = pd.DataFrame({"id": list("abccdeff"), "full name": names})
    network = {
        "edges": frame("source,target a,b c,d e,f"),
        "people": people,
        "gender_from": "full name",
    }
    (taken,) = snapshots(**network)
    assert (taken["people"], taken["minority"]) == (list("abcd"), ["a"])
    assert load_report_of(**network)["people_listed_without_group"] == 2


def test_titles_and_letters_after_a_name_are_not_given_names():
    women = [
        "Dr Mary Smith",
        "Prof. Dr. Jane Doe",
        "Susan Lee, MBA",
        "VAN DAM, ANNA",
        "Lee, Dr Susan, PhD",
    ]
    unclear = ["NULL", "", "Dr", "van der Berg, J.", "Smith, JD"]
    assert list(gender_of(pd.Series(women + unclear))) == ["female"] * 5 + [""] * 5


def test_without_the_names_extra_the_message_offers_both_ways_out(monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)
    with pytest.raises(InputError, match=r"`names` extra.*your own labels"):
        load_report_of(dataset="dblp")


def test_a_named_data_set_is_parsed_once_and_a_damaged_cache_is_not_trusted(
    real_data, monkeypatch, tmp_path
):
    real_data("enron")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    parses, build = [], building.build_history
    monkeypatch.setattr(building, "build_history", lambda data: parses.append(1) or build(data))

    def read(**settings):
        monkeypatch.setattr(parsed, "_in_use", {})
        return snapshots(dataset="enron", last="2000-08", **settings)

    first = read()
    assert read() == first and len(parses) == 1
    (stored,) = (cache_folder("enron") / "parsed").rglob("output.pkl")
    content = bytearray(stored.read_bytes())
    content[len(content) // 2] ^= 1
    for count, damaged in enumerate([content, content[:999], b""], 2):
        stored.write_bytes(damaged)
        assert read() == first and len(parses) == count
    assert read(feature_columns=["department"]) != first
    snapshots(edges=frame("source,target a,b b,c"), people=frame("id,group a,F b,M c,M"))
    assert len(list(tmp_path.rglob("output.pkl"))) == 2  # and none for a user's own tables

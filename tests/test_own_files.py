"""A user's files in a whole run: their order, their paths and their changes."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import finished, load_report_of, scenario, written

from simulation import InputError, Scenario, run
from simulation.cli import main


def random_tables(seed=0):
    rng = np.random.default_rng(seed)
    ids = np.array([f"p{i}" for i in range(150)])
    words = [" ".join(rng.choice(ids, 3)) for _ in range(600)]
    edges = pd.DataFrame(
        {
            "source": rng.choice(ids, 600),
            "target": rng.choice(ids, 600),
            "time": rng.integers(2001, 2004, 600),
            "subject": words,
        }
    )
    people = pd.DataFrame(
        {"id": ids, "group": rng.choice(["F", "M", "m", ""], 150), "age": rng.random(150)}
    )
    return edges, people


def test_shuffling_rows_and_swapping_ends_changes_no_result(quickly):
    edges, people = random_tables()

    def metrics(edges, people):
        edges.to_csv("e.csv", index=False)
        people.to_csv("p.csv", index=False)
        network = {
            "kind": "replay",
            "edges": "e.csv",
            "people": "p.csv",
            "every": "year",
            "feature_columns": {"subject": "text", "age": "number"},
        }
        study = scenario(
            network=network, recommenders=["jaccard", {"kind": "gcn", "epochs": 3}], feedback="top"
        )
        return (run(study, progress=False).path / "metrics.csv").read_text()

    swapped = edges.rename(columns={"source": "target", "target": "source"})
    assert metrics(edges, people) == metrics(
        *(t.sample(frac=1, random_state=1) for t in (swapped, people))
    )


@pytest.fixture
def project():
    Path("project").mkdir()
    for name, table in zip(["links", "staff"], random_tables(), strict=True):
        table.to_csv(f"project/{name}.csv", index=False)
    network = "{kind: replay, edges: links.csv, people: staff.csv, every: year}"
    return written("project/own.yaml", f"network: {network}\nrecommenders: random\nreplicates: 1\n")


def test_paths_start_at_the_scenario_and_the_resolved_one_runs_again(project, capsys, quickly):
    assert main([project, "--out", "one"]) == 0
    assert "The minority is 'F', the smaller group" in capsys.readouterr().err
    assert main(["one/scenario.yaml", "--out", "two"]) == 0
    assert Path("one/metrics.csv").read_bytes() == Path("two/metrics.csv").read_bytes()
    Path("project").rename("moved")
    assert main(["moved/own.yaml", "--out", "one"]) == 0
    assert "there already" in capsys.readouterr().err


def test_a_path_in_an_override_may_start_at_the_working_folder(project):
    random_tables(1)[0].to_csv("other.csv", index=False)
    changes = {"network.edges": "other.csv"}, {"network.people.encoding": "cp1252"}
    assert list(Scenario.load(project, *changes).inputs()) == ["other.csv"]
    os.link("project/staff.csv", "project/other.csv")
    with pytest.raises(InputError, match=r"network.edges: could be .* give its full path"):
        Scenario.load(project, *changes)


def test_changed_data_never_returns_old_results(project, quickly):
    study = Scenario.load(project)
    before = run(study, progress=False)
    edges, people = random_tables(1)
    edges.to_csv("project/links.csv", index=False)
    after = run(study, progress=False)
    assert after.path != before.path and not after.metrics.equals(before.metrics)
    paths = [
        run(study.override({"network.people": table}), progress=False).path
        for table in (people, people.copy(), people.assign(group=people["group"][::-1].array))
    ]
    assert paths[0] == paths[1] != paths[2]
    with pytest.raises(InputError, match="was a Python object"):
        Scenario.load(paths[0] / "scenario.yaml")


def test_own_tables_serve_as_a_node_pool():
    edges, people = random_tables()
    pool = {"edges": edges, "people": people, "every": "year", "feature_columns": "age"}
    simulation = finished(network={"kind": "bba", "node_pool": pool}, steps=None)
    assert simulation.graph.features.shape == (load_report_of(**pool)["people"], 1)

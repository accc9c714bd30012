"""Users' own classes, starting with docs/extending.md as a user would save and run it."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, finished, scenario

from models import Reranker
from simulation import InputError, Scenario, load_results
from simulation.loop.feedback.acceptance import Top
from simulation.study.storage.fingerprint import fingerprint

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
CODE, SCENARIO = (
    "\n".join(re.findall(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)) for kind in ("python", "yaml")
)


@pytest.fixture
def study(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("study").mkdir()
    Path("study/my_parts.py").write_text(CODE, "utf-8")
    Path("study/mine.yaml").write_text(SCENARIO, "utf-8")
    yield "study/mine.yaml"
    sys.modules.pop("my_parts", None)


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_part_does_what_the_page_says(study):
    simulation = finished(Scenario.load(study, {"recommenders": "my_parts:ResourceAllocation"}))
    graph, loop = simulation.graph, simulation.feedback_loop
    links = graph.adjacency.toarray()
    assert simulation.recommender.score(np.arange(500)).toarray() == pytest.approx(
        links / graph.degree @ links
    )
    assert (graph.degree[simulation.lists.items[:, 3::4]] <= np.median(graph.degree)).all()
    assert (simulation.metrics["kept"] < 1).tolist() == (simulation.metrics["step"] >= 2).tolist()
    users, accepted = (
        loop.offers.users[loop.offers.accepted.any(axis=1)],
        loop.offers.candidates[loop.offers.accepted],
    )
    assert len(users) == len(accepted) > 20 and loop.offers.accepted.shape[1] == 5
    assert (graph.degree[accepted] > graph.degree[users]).all() and graph.degree[users].max() < 30


def test_by_import_path_in_workers_and_again_from_the_results(study):
    python(ROOT / "run.py", study, "--out", "first", "--workers", 2)
    assert set(load_results("first").metrics["recommender"]) == {
        "adamic_adar",
        "ResourceAllocation",
    }
    python(ROOT / "run.py", "first/scenario.yaml", "--out", "second")
    assert Path("first/metrics.csv").read_bytes() == Path("second/metrics.csv").read_bytes()
    assert (
        load_results("first").manifest["fingerprint"]
        == load_results("second").manifest["fingerprint"]
    )


def test_as_objects_from_a_script_without_a_main_guard():
    script = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{CODE}\n"
    script += "print(main().metrics['accepted'].min())"
    Path("script.py").write_text(
        script.replace("run(scenario)", "run(scenario, workers=2)"), "utf-8"
    )
    assert int(python("script.py")) > 20


def test_edited_code_never_meets_old_results(study):
    before = fingerprint(Scenario.load(study), "cpu")
    Path("study/my_parts.py").write_text(CODE.replace("< 30", "< 5"), "utf-8")
    with pytest.raises(InputError, match="has changed since it was imported"):
        Scenario.load(study)
    del sys.modules["my_parts"]
    assert fingerprint(Scenario.load(study), "cpu") != before


def test_a_namesake_from_another_folder_is_not_mistaken_for_it(study):
    Scenario.load(study)
    Path("study").rename("copy")
    Path("study").mkdir()
    Path("study/my_parts.py").write_text(CODE, "utf-8")
    with pytest.raises(InputError, match="the name 'my_parts' already means"):
        Scenario.load("copy/mine.yaml")


SCRIPT = """
import sys
sys.path.insert(0, {root!r})
import helper
from models.untrained.baselines import Popularity
from simulation import Scenario
from simulation.study.storage.fingerprint import fingerprint

def signed(scores):
    return [row * SIGN for row in scores]

class Mine(Popularity):
    tags: frozenset[str] = frozenset("abcdef")

    def score(self, users):
        return signed(super().score(users)) * helper.SCALE

def mark(**settings):
    network = dict(kind="bba", nodes=9)
    print(fingerprint(Scenario(steps=1, network=network, recommenders=Mine(**settings)), "cpu"))

SIGN = 1
mark()
mark(tags="x".split())
SIGN = -1
mark()
open("helper.py", "a").write("SCALE = 2")
__import__("importlib").reload(helper)
mark()
"""


def test_a_scripts_class_resumes_until_anything_it_uses_changes():
    Path("script.py").write_text(SCRIPT.format(root=str(ROOT)))
    marks = []
    for _ in range(2):
        Path("helper.py").write_text("SCALE = 1\n")
        marks.append(python("script.py").split())
    assert marks[0] == marks[1] and len(set(marks[0])) == 4


class Written(Reranker):
    start = 1

    def __init__(self, file="", **others):
        super().__init__(**others)
        self.text = file and Path(file).read_text()

    def rerank(self, shortlists, draws):
        return shortlists.best()


class Lazy(Top):
    rate = 0.5
    active_share: float = 0.9
    notes: Path = Path("notes.txt")


def test_a_class_with_its_own_init():
    Path("a.txt").write_text("read")
    study = scenario(rerank={"kind": Written, "file": "a.txt", "stop": 2})
    assert vars(study.arm().rerank) == {"text": "read", "start": 1, "stop": 2}
    assert Scenario(**study.resolved()).resolved() == study.resolved()
    with pytest.raises(InputError, match="rerank: Written raised FileNotFoundError"):
        study.override({"rerank.file": "b.txt"})
    with pytest.raises(InputError, match=r"rerank\.fil: unknown key"):
        study.override({"rerank.fil": "a.txt"})


def test_a_subclass_can_change_inherited_defaults():
    assert (Lazy().rate, Lazy().active_share, Lazy(rate=2).rate, Top().rate) == (0.5, 0.9, 2, 1)
    assert Scenario(**scenario(feedback=Lazy).resolved()).arm().feedback.rate == 0.5
    with pytest.raises(InputError, match=r"feedback\.rate: should be greater"):
        scenario(feedback={"kind": Lazy, "rate": -1})

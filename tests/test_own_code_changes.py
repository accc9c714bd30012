"""No change to a user's code returns old results, or gives two workers different code."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, bba, scenario, written

import simulation
from simulation import InputError
from simulation.study.executors.one_run import jobs_of
from simulation.study.executors.processes import Processes
from simulation.study.storage.fingerprint import fingerprint

MINE = """
from models.untrained.baselines import Popularity
from own_lib import signs

class Signed(Popularity):
    def score(self, users):
        return signs.SIGN * super().score(users)
"""


@pytest.fixture
def study(monkeypatch, quickly):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path.cwd())])  # as in a notebook
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("own_lib").mkdir()
    written("own_lib/signs.py", "SIGN = 1")
    written("own_mine.py", MINE)
    yield lambda: scenario(recommenders="own_mine:Signed", steps=1, network=bba(nodes=50), k=5)
    for name in [name for name in sys.modules if name.startswith("own_")]:
        del sys.modules[name]


def lift(study, workers):
    return simulation.run(study, workers=workers, progress=False).metrics["delta_gap"].mean()


def test_an_edited_helper_is_refused_until_it_is_reloaded_and_then_gives_new_results(study):
    loaded = study()
    assert lift(loaded, 1) > 0
    written("own_lib/signs.py", "SIGN = -1")
    for name in ("own_lib", "own_lib.signs", "own_mine"):
        for attempt in (study, lambda: lift(loaded, 1)):
            with pytest.raises(InputError, match="has changed since it was imported"):
                attempt()
        importlib.reload(sys.modules[name])
    assert lift(study(), 1) < 0 and len(list(Path("results").iterdir())) == 2


@pytest.mark.parametrize(
    "use",
    [
        "import own_lib.signs as signs",
        "signs = importlib.import_module('own_lib.signs')",
        "signs = importlib.import_module('own_lib.' + 'signs')",
        "from own_lib.inner import signs",
        "import pickle; signs = sys.modules[pickle.loads(b'cown_lib.signs\\nMark\\n.').__module__]",
    ],
)
def test_only_what_is_imported_counts_and_a_refusal_names_it(study, use):
    written("own_lib/__init__.py", "")
    written("own_lib/inner.py", "from . import signs")
    written("own_lib/notes.py", "")
    lazy = MINE.replace("from own_lib import signs", "import importlib, sys")
    lazy += "if __name__ == '__main__':\n    import analysis\n"
    written("own_lib/signs.py", "SIGN = 1\nclass Mark: pass")
    written("own_mine.py", lazy.replace("        return", f"        {use}\n        return"))

    def run():
        for name in [name for name in sys.modules if name.startswith("own_")]:
            del sys.modules[name]
        return simulation.run(study(), "out", workers=1, progress=False)

    before = run().manifest
    if "+" not in use and "pickle" not in use:  # a name that is worked out could be any file's
        written("analysis.py", "print('unrelated')")
        written("own_lib/notes.py", "UNUSED = 1")
        assert run().manifest == before
    written("own_lib/signs.py", "SIGN = -1")
    with pytest.raises(InputError, match=r"what has changed is the file own_lib/signs\.py\. "):
        run()


def test_a_helper_that_a_run_imported_must_itself_be_reloaded(study):
    lazy = MINE.replace("from own_lib import signs", "")
    written("own_mine.py", lazy.replace("  return", "  from own_lib import signs; return"))
    assert lift(study(), 1) > 0
    written("own_lib/signs.py", "SIGN = -1")
    importlib.reload(sys.modules["own_mine"])
    with pytest.raises(InputError, match=r"reload own_lib\.signs"):
        study()
    importlib.reload(sys.modules["own_lib.signs"])
    assert lift(study(), 1) < 0


def test_a_constant_set_from_outside_counts_and_reaches_the_workers(study):
    before = fingerprint(loaded := study(), "cpu")
    sys.modules["own_lib.signs"].SIGN = -1
    assert fingerprint(loaded, "cpu") != before and lift(loaded, 2) < 0


def test_a_worker_that_imports_an_edited_file_makes_no_run(study):
    loaded = study()
    with Processes([None], loaded, print) as pool:
        written("own_lib/signs.py", "SIGN = -1")
        errors = {
            outcome.error for _, outcome in pool.outcomes(jobs_of(loaded, loaded.runs(), "cpu", {}))
        }
    assert errors == {f"{Path('own_lib/signs.py').resolve()} has changed since this command began"}


SCRIPT = """
import functools, numba
from models.untrained.baselines import Popularity
from simulation import Person, Scenario, run
from simulation.study.storage.fingerprint import fingerprint
{gap}
class Patient(Person):
    patience: int = 1

@functools.cache
def sign():
    import beside
    return {cached} * beside.FACTOR

@numba.njit
def scaled(scores):
    return scores * {compiled}

class Powered(Popularity):
    power: float = 1.0
    _model: NotImportedYet

class Inverse(Powered):
    def score(self, users):
        return sign() * scaled(super().score(users).copy()) ** self.power

network = dict(kind="bba", nodes=30)
study = Scenario(steps=1, replicates=1, k=5, network=network, recommenders=[Inverse],
                 sweep={{"recommenders.Inverse.power": [1, -1]}}, agent=Patient)
print(fingerprint(study, "cpu"))
if {runs}:
    print(*(run(study, workers=2, progress=False).metrics["delta_gap"] > 0))
"""


def test_a_scripts_subclasses_and_cached_or_compiled_helpers_are_covered_and_sent():
    def printed(cached=1, compiled=1, runs=False, gap=""):
        text = SCRIPT.format(cached=cached, compiled=compiled, runs=runs, gap=gap)
        script = written("script.py", text)
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.check_output([sys.executable, script], env=environment, text=True).split()

    written("beside.py", "FACTOR = 1")
    mark, *lifts = printed(runs=True)
    assert lifts == ["True", "False"]
    written("unrelated.py", "")
    assert printed(gap="\n") == [mark] and printed(cached=-1) != [mark] != printed(compiled=2)
    written("beside.py", "FACTOR = 2")
    assert printed() != [mark]


VARIED = """
import collections, enum, functools
from simulation import Person

CUT, WEIGHTS = None, {"all": 1}

KNOWN = {"none": None}

class Mood(enum.Enum):
    CALM = 1

class Pair(collections.namedtuple("Pair", "a b")):
    size = 2

def bare(function):
    return lambda: function()

@bare
def one():
    return 1

class Choosy(Person):
    most = 100
    count = 0

    def accepts(self, offer):
        Choosy.count += 1
        return self.degree < self.most

KNOWN["choosy"] = Choosy, lambda: 1

def value(seen):
    return (CUT or 0) + 10 * WEIGHTS["all"] + 100 * one()
"""


def varied(module, workers=1):
    study = scenario(
        agent=module.Choosy, measures=module.value, feedback="top", steps=1, network=bba(nodes=50)
    )
    return simulation.run(study, workers=workers, progress=False).metrics.iloc[0]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_class_attribute_or_an_empty_constant_that_is_set_gives_new_results(study, workers):
    written("own_varied.py", VARIED)
    module = importlib.import_module("own_varied")
    assert varied(module, workers)["accepted"] > 0 and varied(module, workers)["value"] == 110
    assert len(list(Path("results").iterdir())) == 1
    module.Choosy.most = 0
    assert varied(module, workers)["accepted"] == 0
    for module.CUT in (5, 7):
        assert varied(module, workers)["value"] == 110 + module.CUT
    module.WEIGHTS["all"] = 3
    assert varied(module, workers)["value"] == 137


@pytest.mark.parametrize(
    ("old", "new", "caches"),
    [("100 * one", "2000 * one", False), ("degree <", "degree >=", False), (": 1}", ": 22}", True)],
)
def test_an_edit_between_the_import_and_the_first_run_is_refused(
    study, monkeypatch, old, new, caches
):
    monkeypatch.setattr(sys, "dont_write_bytecode", not caches)
    written("own_varied.py", VARIED)
    module = importlib.import_module("own_varied")
    written("own_varied.py", VARIED.replace(old, new))
    with pytest.raises(InputError, match="has changed since it was imported"):
        varied(module)
    expected = {"100 * one": 2010, "degree <": 110, ": 1}": 320}[old]
    assert varied(importlib.reload(module))["value"] == expected


@pytest.mark.parametrize(("old", "new"), [("100 * one", "2000 * one"), ("most = 100", "most = 0")])
def test_a_scenario_from_before_a_reload_is_refused(study, old, new):
    written("own_varied.py", VARIED)
    before = scenario(agent="own_varied:Choosy", measures="own_varied:value", steps=1)
    written("own_varied.py", VARIED.replace(old, new))
    importlib.reload(sys.modules["own_varied"])
    with pytest.raises(InputError, match="has changed in a reload"):
        simulation.run(before, progress=False)

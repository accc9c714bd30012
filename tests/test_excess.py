"""Input that is far too much gets a short refusal, under a cap on memory and on time."""

import os
import resource
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, finished, on_ratings, written

from models import Predictor, Recommender
from simulation.loop.feedback.acceptance import Top

PEOPLE = "id,group\n" + "".join(f"{n},{'FMM'[n % 3]}\n" for n in range(14_000))


def aliases(merging=False):
    levels = ["a0: &a0 {x: 1}"]
    for level in range(1, 10):
        items = ", ".join([f"*a{level - 1}"] * 9)
        levels.append(f"a{level}: &a{level} " + (f"{{<<: [{items}]}}" if merging else f"[{items}]"))
    return "\n".join(levels)


def replay(table, content):
    files = f"{table}: {written('t.csv', content)}, people: {written('p.csv', PEOPLE)}"
    return f"{{network: {{kind: replay, {files}}}, recommenders: random}}"


def one_event(size):
    return replay("memberships", "event,id\n" + "".join(f"party,{n}\n" for n in range(size)))


CASES = {
    "aliases": (aliases, "with its aliases written out"),
    "merged aliases": (lambda: aliases(merging=True), "with its aliases written out"),
    "an alias of itself": (lambda: "k: &k [*k]", "nested more than 50 levels"),
    "brackets": (lambda: "k: " + "[" * 3000 + "]" * 3000, "nested more than 50 levels"),
    "a long value": (lambda: f"name: {'x' * 10**5}", "cannot be a name"),
    "a huge event": (lambda: one_event(14_000), "'party', has 14,000 people"),
    "an event beyond memory": (lambda: one_event(9_000), "GB are free"),
    "a huge cell": (
        lambda: replay("edges", f"source,target\n1,2\n3,{'x' * 10**8}\n"),
        "as target in row 3, which goes on for 100,000,000 characters",
    ),
    "a long id": (
        lambda: replay("edges", f"source,target\n1,2\n3,{'x' * 5000}\n"),
        "limit is 1,000",
    ),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)


@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_in_a_few_lines(case):
    text, message = CASES[case]
    command = [sys.executable, ROOT / "run.py", written("s.yaml", text())]
    # Each thread reserves memory, and the number of cores should not matter.
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    done = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=capped, env=os.environ | threads
    )
    assert done.returncode == 2 and message in done.stderr and len(done.stderr) < 1500


def test_a_mask_is_never_ignored():
    class Masking(Recommender):
        def fit(self, graph, training):
            self.scores = np.ma.array(graph.degree, mask=graph.minority)

        def score(self, users):
            return np.ma.vstack([self.scores] * len(users))

    class Doubtful(Top):
        def chances(self, offers, draws):
            return np.ma.masked_all(offers.made.shape)

    class Unsure(Predictor):
        def learn(self, ratings, training):
            pass

        def estimate(self, users, wanted):
            return np.ma.array(np.full(wanted.nnz, 399.0), mask=True)

    for settings in ({"recommenders": Masking()}, {"feedback": Doubtful()}):
        with pytest.raises(ValueError, match="gave a masked array"):
            finished(**settings)
    simulation = finished(on_ratings(recommenders=Unsure()))
    mean = simulation.graph.values.data.mean()
    assert simulation.recommender.score(np.arange(2)) == pytest.approx(mean)

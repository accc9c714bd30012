"""docs/platform.md, as a user would follow it."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from helpers import ROOT, finished

from simulation import load_results
from simulation.cli import main

PAGE = (ROOT / "docs/platform.md").read_text("utf-8")


def platform():
    """A minority of 30% that is less often linked to, and people who prefer their own group."""
    rng, source = np.random.default_rng(0), np.arange(1, 720).repeat(3)
    groups = np.where(np.arange(720) % 10 < 3, "F", "M")
    tries = (source[:, None] * rng.random((len(source), 2))).astype(int)
    target = np.where(groups[tries[:, 0]] == "M", *tries.T)
    time = [f"2023-{month:02}-15" for month in source // 60 + 1]
    pd.DataFrame({"source": source, "target": target, "time": time}).to_csv(
        "links.csv", index=False
    )
    pd.DataFrame({"id": range(720), "group": groups}).to_csv("people.csv", index=False)
    network = {"kind": "replay", "edges": "links.csv", "people": "people.csv", "every": "year"}
    feedback = {"kind": "position_biased", "active_share": 1, "cross_group_rate": 0.4}
    made = finished(network=network, steps=1, feedback=feedback).feedback_loop.offers
    offers = pd.DataFrame(made.graph.ids[made.pairs(made.made)], columns=["user", "item"])
    offers = offers.assign(rank=made.made.nonzero()[1] + 1, accepted=made.accepted[made.made])
    offers.to_csv("offers.csv", index=False)


def test_the_page_leads_from_three_files_to_a_policy(capsys):
    platform()
    Path("policy.yaml").write_text(re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[0])
    printed = []
    for command in re.findall(r"(?m)^    fairloop (.*)", PAGE):
        assert main([*shlex.split(command), *["--workers", "1"] * (".yaml" in command)]) == 0
        printed.append(" ".join(capsys.readouterr().out.split()))
    audit, fit, backtest, policy = printed
    assert "less than its share" in audit and "group size accounts for -20.0 points" in audit
    assert "offers across groups were less welcome" in fit
    assert "Can be trusted all 3 periods ahead: the number of people" in backtest
    assert "From 2024-01 on, the network is projected" in policy
    choice = load_results("policy").choice.iloc[0]
    assert choice["arm"] == "quota" and choice["value_low"] >= 0.3 and choice["rerank.target"] < 0.4
    assert len(pd.read_csv("backtest/backtest.csv").query("measure == 'mv'")) == 3
    for folder in ("audit", "fit", "backtest", "policy"):
        assert "<h1>" in Path(folder, "report.html").read_text("utf-8")

"""What was run, from the folder's own records. No code that they name is imported."""

from collections.abc import Iterator, Mapping
from typing import Any

from simulation.config.overrides import flattened
from simulation.experiment.results import Results
from simulation.history.account import account_lines
from simulation.views.report.wording import counted, listed, span
from simulation.views.style import spelled

Facts = Iterator[tuple[str, list[str]]]

_MOST_INPUTS = 10
_OF_READING = ("kind", "header", "quotes", "encoding", "columns", "feature_columns")
_NETWORKS = {
    "bba": "Made up by the Bernoulli-Barabási-Albert model, in which newcomers favour the well "
    "connected, and choose their own group with a set chance",
    "replay": "Snapshots of a real network",
    "ratings": "Users' ratings of items",
}


def of_a_study(results: Results, settings: Mapping[str, Any]) -> Facts:
    table, arms = results.metrics, settings.get("arms") or {"default": {}}
    networks = [_kind((arm or {}).get("network"), settings.get("network")) for arm in arms.values()]
    yield "Network", [f"{_NETWORKS.get(kind, kind)}." for kind in dict.fromkeys(networks) if kind]
    yield "Data", _inputs(results)
    if len(table):
        sizes = [size for size in ("nodes", "edges", "users", "items") if size in table]
        nouns = {"nodes": "people", "edges": "links"}
        ranges = (span(f"{n:,}" for n in table[size].agg(["min", "max"])) for size in sizes)
        if "user_group" in table:
            ranges = (f"{table[size].max():,}" for size in sizes)
        yield "Size", [listed(f"{n} {nouns.get(s, s)}" for n, s in zip(ranges, sizes, strict=True))]
        yield "Steps", [span(f"{n + 1:,}" for n in _last_steps(results))]
        yield "Recommenders", [listed(table["recommender"].unique(), most=30)]
        yield "List lengths", [f"{listed(table['k'].unique())}; this page shows the longest"]
    for key, heading in {"rerank": "Re-ranking", "feedback": "Feedback"}.items():
        yield heading, [_described(settings[key])] if settings.get(key) else []
    if len(arms) > 1:
        yield "Arms", [_arm(name, arm, settings.get("baseline")) for name, arm in arms.items()]
    sweep = results.manifest.get("sweep", {})
    yield "Sweep", [f"{key}: {listed(map(spelled, values))}" for key, values in sweep.items()]
    seeds = results.manifest["seeds"]
    yield "Replicates", [f"{seeds['replicates']:,}, from seed {seeds['seed']}"]


def of_an_audit(results: Results) -> Facts:
    yield "Data", _inputs(results)
    yield "List lengths", [f"{listed(results.metrics['k'].unique())}; the findings use the longest"]


def failures(results: Results) -> list[str]:
    lines = [
        ", ".join(f"{k} {v}" for k, v in run.items() if k not in ("error", "traceback"))
        + f": {run['error']}"
        for run in results.failed[:10]
    ]
    more = len(results.failed) - len(lines)
    return lines + [f"And {counted(more, 'other')}, in manifest.json."] * (more > 0)


def _last_steps(results: Results) -> list[int]:
    last = results.metrics.groupby(results.keys, dropna=False)["step"].max()
    return [last.min(), last.max()]


def _inputs(results: Results) -> list[str]:
    inputs = list(results.manifest["inputs"].items())[:_MOST_INPUTS]
    return [line.strip() for name, read in inputs for _, line in account_lines(name, read)]


def _kind(*components: Any) -> str:
    """Of the first that has one."""
    kinds = (each.get("kind") if isinstance(each, Mapping) else each for each in components)
    return next(filter(None, kinds), "")


def _described(component: Any) -> str:
    if not isinstance(component, Mapping):
        return spelled(component)
    settings = {key: value for key, value in component.items() if key not in _OF_READING}
    if isinstance(pool := settings.get("node_pool"), Mapping):
        settings["node_pool"] = pool.get("dataset") or "a replay"
    settings = flattened({key: _schedule(value) for key, value in settings.items()})
    told = [f"{key} {spelled(value)}" for key, value in settings.items() if value is not None]
    kind = component.get("kind")
    return f"{kind} ({listed(told, 8)})" if kind and told else kind or listed(told, 8)


def _schedule(value: Any) -> Any:
    is_linear = isinstance(value, Mapping) and value.keys() == {"start", "end"}
    return f"from {value['start']} to {value['end']}" if is_linear else value


def _arm(name: str, changes: Mapping[str, Any] | None, baseline: str | None) -> str:
    told = [
        f"no {key}" if value is None else f"{key} {_described(value)}"
        for key, value in (changes or {}).items()
    ]
    return f"{name}{' (the baseline)' * (name == baseline)}: {'; '.join(told) or 'as above'}"

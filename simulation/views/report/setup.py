"""What was run, from the folder's own records. No code that they name is imported."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from simulation.data.load_report import load_report_lines
from simulation.scenario.overrides import flattened
from simulation.study.results import Results, failure_line
from simulation.views.labels import counted, listed, spelled
from simulation.views.quantities import span

Facts = Iterator[tuple[str, list[str]]]

_MOST_INPUTS = 10
_OF_READING = ("kind", "header", "quotes", "encoding", "columns", "feature_columns")
# Settings that do nothing at these values.
_IDLE = {"start": 0, "triadic_closure": 0, "rate": 1, "cross_group_rate": 1, "stranger_rate": 1}
_IDLE |= dict.fromkeys(("at_least", "rewire", "repeat_declined", "largest_component", "placebo"), 0)
_CHANGES = ("relabel", "rewire", "project")
_OWN_NETWORK = "A network model of the study's own"
_NETWORKS = {
    "bba": "Simulated by the Bernoulli-Barabási-Albert model, in which newcomers favour the "
    "well connected, and choose their own group with a set chance",
    "dpah": "Simulated by the DPAH model, in which active people follow those who have many "
    "followers, with a set preference for their own group",
    "replay": "Snapshots of a real network",
    "ratings": "Users' ratings of items",
}


def of_a_study(results: Results, settings: Mapping[str, Any]) -> Facts:
    table, arms = results.metrics, settings.get("arms") or {"default": {}}
    networks = [_kind((arm or {}).get("network"), settings.get("network")) for arm in arms.values()]
    sweep, on_ratings = results.manifest.get("sweep", {}), results.schema.kind == "ratings"
    shared = {
        key: _unswept(key, settings.get(key), sweep) for key in ("network", "rerank", "feedback")
    }
    kinds = [f"{_NETWORKS.get(kind, _OWN_NETWORK)}." for kind in dict.fromkeys(networks) if kind]
    told = shared["network"]
    if _kind(told) in ("", "replay", "ratings"):  # the data tells of all but what was changed
        told = {key: told.get(key) for key in _CHANGES} if isinstance(told, Mapping) else {}
    yield "Network", kinds + list(filter(None, [_described(told)]))
    yield "Data", what_was_read(results.manifest)
    if len(table):
        sizes = [size for size in ("nodes", "edges", "users", "items") if size in table]
        nouns = {"nodes": "people", "edges": "links"}
        ranges = (span(f"{n:,}" for n in table[size].agg(["min", "max"])) for size in sizes)
        if on_ratings:
            ranges = (f"{table[size].max():,}" for size in sizes)
        yield "Size", [listed(f"{n} {nouns.get(s, s)}" for n, s in zip(ranges, sizes, strict=True))]
        yield "Steps", [span(f"{n + 1:,}" for n in _last_steps(results))]
        yield "Recommenders", [listed(table["recommender"].unique(), most=30)]
        yield "List lengths", [listed(table["k"].unique())]
    for key, heading in {"rerank": "Re-ranking", "feedback": "Feedback"}.items():
        yield heading, [_described(shared[key])] if shared[key] else []
    if len(arms) > 1:
        yield "Arms", [_arm(name, arm, settings.get("baseline")) for name, arm in arms.items()]
    yield "Sweep", [f"{key}: {listed(map(spelled, values))}" for key, values in sweep.items()]
    seeds = results.manifest["seeds"]
    yield "Replicates", [f"{seeds['replicates']:,}, from seed {seeds['seed']}"]


def of_an_audit(results: Results) -> Facts:
    yield "Data", what_was_read(results.manifest)
    yield "List lengths", [listed(results.metrics["k"].unique())]


def failures(results: Results) -> list[str]:
    lines = list(map(failure_line, results.failed[:10]))
    more = len(results.failed) - len(lines)
    return lines + [f"And {counted(more, 'other')}, in manifest.json."] * (more > 0)


def without_folders(settings: Any) -> Any:
    """The page may be mailed, so it names files but not where they are."""
    if isinstance(settings, Mapping):
        kept = (key for key in settings if key not in ("data_path", "python_path", "folder"))
        return {key: without_folders(settings[key]) for key in kept}
    if isinstance(settings, list):
        return list(map(without_folders, settings))
    is_path = isinstance(settings, str) and PurePath(settings).is_absolute()
    return PurePath(settings).name if is_path else settings


def _unswept(name: str, component: Any, sweep: Mapping[str, Any]) -> Any:
    """Without the values that were written, but that the sweep replaces."""
    if name in sweep or f"{name}.kind" in sweep:
        return None
    if not isinstance(component, Mapping):
        return component
    return {key: _unswept(f"{name}.{key}", value, sweep) for key, value in component.items()}


def _last_steps(results: Results) -> list[int]:
    last = results.metrics.groupby(results.keys, dropna=False)["step"].max()
    return [last.min(), last.max()]


def what_was_read(manifest: Mapping[str, Any]) -> list[str]:
    inputs = list(manifest["inputs"].items())[:_MOST_INPUTS]
    return [line.strip() for name, read in inputs for _, line in load_report_lines(name, read)]


def _kind(*components: Any) -> str:
    """Of the first that has one."""
    kinds = (each.get("kind") if isinstance(each, Mapping) else each for each in components)
    return next(filter(None, kinds), "")


def _described(component: Any) -> str:
    if isinstance(component, list):
        named = (each.get("name") if isinstance(each, Mapping) else None for each in component)
        return listed(name or _kind(each) for name, each in zip(named, component, strict=True))
    if not isinstance(component, Mapping):
        return _spelled(_schedule(component))
    settings = {key: value for key, value in component.items() if key not in _OF_READING}
    if isinstance(pool := settings.get("node_pool"), Mapping):
        settings["node_pool"] = pool.get("dataset") or "a replay"
    settings = flattened({key: _schedule(value) for key, value in settings.items()})
    kind = component.get("kind")
    told = [
        f"{key} {_spelled(value)}"
        for key, value in settings.items()
        if value is not None and not (kind and key in _IDLE and value == _IDLE[key])
    ]
    return f"{kind} ({listed(told)})" if kind and told else kind or listed(told)


def _spelled(value: Any) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else spelled(value)


def _schedule(value: Any) -> Any:
    is_linear = isinstance(value, Mapping) and value.keys() == {"start", "end"}
    return f"from {value['start']} to {value['end']}" if is_linear else value


def _arm(name: str, changes: Mapping[str, Any] | None, baseline: str | None) -> str:
    told = [
        f"no {key}" if value is None else f"{key} {_described(value)}"
        for key, value in (changes or {}).items()
    ]
    return f"{name}{' (the baseline)' * (name == baseline)}: {'; '.join(told) or 'as above'}"

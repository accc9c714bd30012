"""The measures of lists that were made anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from metrics import Observation
from metrics.by_group import COLUMNS as GROUP_COLUMNS
from metrics.by_group import OFFER_COUNTS, by_group
from metrics.catalog import OF_THE_NETWORK
from models import Candidates, Graph, Ints, ListedCandidates, TwoHopCandidates
from simulation import limits
from simulation.data import pairs
from simulation.data.load_report import log_load_report, summed
from simulation.data.rows import refuse_if_unusable
from simulation.data.served.lists import Served, served
from simulation.data.served.networks import Networks, PartNetwork
from simulation.data.served.order import Order, read_entries
from simulation.data.served.settings import AuditSettings
from simulation.data.served.slices import Slices
from simulation.errors import InputError
from simulation.loop.schema import AUDIT
from simulation.scenario.code_changes import code_digests
from simulation.scenario.measures import ChosenMeasures
from simulation.scenario.user_code import importing_from
from simulation.study.derived import derived_files, write_derived
from simulation.study.results import Results
from simulation.study.storage.claims import claim
from simulation.study.storage.csv_tables import text_columns
from simulation.study.storage.fingerprint import Fingerprint
from simulation.validation import construct

_USUAL_K = (5, 10, 20, 50, 100)
_NEED_EDGES = {
    *OF_THE_NETWORK,
    *("vd_random", "rvd_random", "vd_excess", "rvd_excess", "tvd_random", "tvd_excess"),
    *("delta_gap", "mv_degree", "mv_degree_p"),
} - {"nodes", "mr", "group_count"}


def audit(
    lists: Any,
    people: Any,
    edges: Any = None,
    *,
    k: int | Sequence[int] | None = None,
    by: str | Sequence[str] | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    per_group: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """The measures of some lists, with a row for each k and each value of the columns `by`.

    The tables are DataFrames or files: `lists` of user, item and rank or score; `people` of id and
    group; `edges` of source and target. `settings` are such as `minority` and `measures`. With
    `out`, the result and its figures are also written to that folder. With `per_group`, it is the
    table of `groups.csv` that is returned.
    """
    given = {"lists": lists, "people": people, "edges": edges, "k": k, "by": by, **settings}
    done = Audit(construct(AuditSettings, given))
    if out is not None:
        write_audit(done, out, overwrite)
    return done.groups if per_group else done.metrics


class Audit:
    def __init__(self, settings: AuditSettings) -> None:
        with importing_from([Path.cwd()]):
            self.settings, self.measures = settings, ChosenMeasures(settings.measures, settings.by)
            if not settings.edges and self.measures.has_pagerank:
                raise InputError("PageRank's need edges", "measures")
            columns = tuple(n for n in AUDIT.columns if settings.edges or n not in _NEED_EDGES)
            self.schema = replace(AUDIT, columns=columns).with_measures(self.measures.all)
            if twice := {*self.schema.names, *GROUP_COLUMNS} & {*settings.by}:
                raise InputError(f"cannot be {min(twice)!r}, which is a measure's name", "by")
            self._read_and_measure(settings)

    def _read_and_measure(self, settings: AuditSettings) -> None:
        networks = Networks(settings)
        table = read_entries(settings, networks.listed)
        if absent := next((column for column in settings.by if column not in table), None):
            raise table.lacks(absent)
        if not len(table):
            raise table.error("has no rows")
        order, slices = Order(table, settings), Slices(table, settings.by)
        if len(keys := slices.all()) > limits.SLICES:
            raise InputError(f"makes {len(keys):,} parts; the limit is {limits.SLICES:,}", "by")

        placed = [order.places(slices.rows(key), key) for key in keys]
        self.k = sorted(set(settings.k)) or _default_k(pd.concat(each for each, _ in placed))

        rows, group_rows, load_reports, shares = [], list[dict[str, Any]](), [], []
        for key, (own_places, tied) in zip(keys, placed, strict=True):
            network, own = networks.of(key), slices.rows(key)
            lists = served(table.subset(own), order.users.iloc[own], own_places, network.ids)
            neighbours = vstack([network.graph.adjacency, network.neighbours_of(lists.outsiders)])
            load_reports.append(
                lists.load_report | _oddities(lists, neighbours) | {"entries_tied": tied}
            )
            if own_places.isna().all():
                continue  # no row of this part is an entry
            for observation in self._observations(lists, network, neighbours):
                part: dict[str, Any] = key | {"k": observation.k}
                rows.append(part | self.schema.measure(observation))
                group_rows += (part | row for row in by_group(observation))
            shares.append(_minority_by_place(lists, network.graph, self.k[-1]))
        self.inputs = {"people": summed(networks.people_reports), "lists": summed(load_reports)}
        refuse_if_unusable(table, self.inputs["lists"], network.ids)
        self.metrics = _with_whole_numbers(pd.DataFrame(rows), settings.by)
        unknown = [
            "hit_rate",
            *OFFER_COUNTS,
            *["visibility_random", "degree"] * (not settings.edges),
        ]
        self.groups = _with_whole_numbers(
            pd.DataFrame(group_rows).drop(columns=unknown), settings.by
        )
        self.minority_by_rank = np.array(shares) if network.graph.groups.protected else None
        """The minority's share of the entries at each rank, with a row per value of `by`."""

        self.inputs |= {"edges": networks.links_report()} if settings.edges else {}
        self.inputs["people"] |= networks.groups
        for name, source in settings.sources().items():
            self.inputs[name]["sha256"] = source.digest
            log_load_report(source.name(name), self.inputs[name])

    def _observations(
        self, lists: Served, network: PartNetwork, neighbours: csr_array
    ) -> Iterator[Observation]:
        graph, users = network.graph, np.arange(neighbours.shape[0])
        if (slots := len(users) * self.k[-1]) > limits.LIST_SLOTS:
            raise InputError(
                f"would measure {slots:,} places; the limit is {limits.LIST_SLOTS:,}", "k"
            )
        counts = _candidate_counts(graph, neighbours[graph.size :], self.settings.candidates)
        shared = dict(network.measured)
        for k in self.k:
            top = lists.top(k, graph.size)
            yield Observation(graph, top, users, neighbours, counts, shared=shared)
        network.measured.update({key: each for key, each in shared.items() if not key[1]})


def write_audit(audit: Audit, out: str | PathLike[str] | None, overwrite: bool) -> Path:
    settings, own = audit.settings.description(), audit.measures
    settings["measures"] = own.description
    parts = {f"the setting {key}": value for key, value in settings.items()}
    with importing_from([Path.cwd()]):
        wanted = Fingerprint.of(parts | code_digests(own.users_code), audit.settings.files())
    path = Path("results", f"audit-{wanted}") if out is None else Path(out).expanduser()
    files = ["metrics.csv", "groups.csv", *derived_files(audit.schema)]
    with claim(path, wanted, files, overwrite) as folder:
        folder.update_manifest(
            name="audit",
            status="running",
            audit=settings,
            files=files,
            text_columns=text_columns(audit.metrics[list(audit.settings.by)]),
            inputs=audit.inputs,
            failed_runs=[],
            **wanted.entries() | audit.schema.entries(),
        )
        folder.write_table("metrics.csv", audit.metrics)
        folder.write_table("groups.csv", audit.groups)
        results = Results(folder.path, folder.manifest, audit.metrics, None)
        write_derived(folder, results, audit.minority_by_rank)
        folder.update_manifest(status="complete")
        folder.discard_work()
    return path


def _default_k(places: pd.Series) -> list[int]:
    longest = min(_USUAL_K[-1], np.nan_to_num(places.max()) + 1)
    return [*(k for k in _USUAL_K if k < longest), int(longest)]


def _candidate_counts(graph: Graph, of_outsiders: csr_array, which: str) -> Ints:
    """By group: for the people, and then for the users of no group, who have these neighbours.

    Someone who has no candidate and yet was served a list could have been given anyone.
    """
    pools: list[Candidates] = [Candidates.among(graph), Candidates(of_outsiders)]
    if which == "two_hop":
        reached = (of_outsiders @ graph.adjacency).sign()
        pools = [TwoHopCandidates(graph), ListedCandidates(reached > of_outsiders)]
    counts = np.concatenate([pool.count(graph.groups) for pool in pools])
    anyone = np.tile(graph.groups.sizes, (len(counts), 1))
    anyone[np.arange(graph.size), graph.groups.codes] -= 1
    return np.where(counts.any(axis=1, keepdims=True), counts, anyone)


def _oddities(lists: Served, neighbours: csr_array) -> dict[str, Any]:
    """Entries that fairloop's own lists never have. They are measured as they were served."""
    entries = pairs.directed(lists.users, lists.items)
    links = pairs.directed(*neighbours.tocoo().coords)
    counts = {
        "name their own user": int((lists.users == lists.items).sum()),
        "repeat an item of their list": len(entries) - len(pairs.union(entries)),
        "name someone already linked to their user": int(pairs.contains(links, entries).sum()),
    }
    first = np.diff(lists.users, prepend=-1) != 0
    expected = np.where(first, 0, np.roll(lists.places, 1) + 1)
    counts["follow a gap in their list's ranks"] = int((lists.places > expected).sum())
    return {"lists": int(first.sum()), "entries_that": {what: n for what, n in counts.items() if n}}


def _minority_by_place(lists: Served, graph: Graph, k: int) -> np.ndarray:
    entries = np.bincount(lists.places, minlength=k)[:k]
    n_minority = np.bincount(lists.places, graph.minority[lists.items], k)[:k]
    return n_minority / np.where(entries, entries, np.nan)


def _with_whole_numbers(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Week 7 is a number again, while `007` stays text."""
    whole = [c for c in columns if table[c].str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all()]
    return table.astype(dict.fromkeys(whole, "int64"))

"""What a table of results holds, so that no view has to guess it from the columns."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from metrics.basics import Measures
from metrics.catalog import (
    BUILT_IN,
    NETWORK_PROPERTIES,
    OF_ACCURACY,
    OF_THE_MINORITY,
    OF_THE_NETWORK,
    OF_VISIBILITY,
)
from metrics.measure import Measure as Measure
from metrics.measure import Observation as Observation
from metrics.measure import measured
from simulation.errors import InputError, suggestion

if TYPE_CHECKING:
    import pandas as pd

KEY_COLUMNS = ["arm", "recommender", "replicate", "step", "time", "k"]
COSTS = ("accepted", "recall")
"""What a policy may give up. These are always judged over the whole run."""
PROJECTED = "projected"
"""One more key column, in a study that projects."""
_OF_REAL_NETWORKS = ("mv_degree_p",)
_VIEWS = ("summary", "effects", "sweep")
_FOR_ANY_GROUPS = ("tvd", "impact_ratio")
_COUNTERPARTS = {"vd": "tvd", "vd_excess": "tvd_excess", "mv": "impact_ratio"}


@dataclass(frozen=True)
class Schema:
    """One kind of results: its measures by name, and those that each view leads with."""

    kind: str
    columns: tuple[str, ...]
    """The built-in measures that it records, in order."""
    summary: tuple[str, ...]
    """Those that are shown as they end up."""
    of_feedback: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    """Columns that split a step's row. Their value `all` is everyone's."""
    effects: tuple[str, ...] = ()
    sweep: tuple[str, ...] = ()
    correlated: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """Of the network, and of the lists."""
    main: str = "vd"
    extra: dict[str, Measure] = field(default_factory=dict)
    """Those that `measures:` names. Every view shows them too."""

    def __getitem__(self, name: str) -> Measure:
        return self.extra.get(name) or BUILT_IN[name]

    @property
    def names(self) -> list[str]:
        return [*self.columns, *self.extra]

    def measure(self, observation: Observation) -> Measures:
        """Every measure, in order. A user's own get a copy, which they cannot spoil for others."""
        values = measured(observation, map(self.__getitem__, self.columns))
        for name, each in self.extra.items():
            values |= measured(observation if name in BUILT_IN else _copy(observation), [each])
        return values

    def with_measures(
        self, extra: Iterable[Measure], has_feedback: bool = False, has_replay: bool = False
    ) -> Self:
        """As one study has it."""
        columns = self.columns + _OF_REAL_NETWORKS * has_replay + self.of_feedback * has_feedback
        return replace(self, columns=columns, extra={each.name: each for each in extra})

    def suiting(self, table: pd.DataFrame) -> Self:
        """With the measures for any number of groups in its views, if some rows need those."""
        if not has_many_groups(table):
            return self
        if table["mr"].notna().all():  # so the minority's own stay
            shown = {view: (*getattr(self, view), *_FOR_ANY_GROUPS) for view in _VIEWS}
            return replace(self, **shown)  # type: ignore[arg-type]
        of_network, of_lists = map(_for_any_groups, self.correlated)
        shown = {view: _for_any_groups(getattr(self, view)) for view in _VIEWS}
        return replace(self, **shown, correlated=(of_network, of_lists), main="tvd")  # type: ignore[arg-type]

    def entries(self) -> dict[str, Any]:
        """For the manifest."""
        described = {name: self[name].description() for name in self.names}
        return {"kind": self.kind, "measures": described, "extra_measures": list(self.extra)}

    def side(self, of: str, names: Iterable[str]) -> list[str]:
        """Those of some columns that describe the `network`, or the `lists`."""
        return [name for name in BUILT_IN | self.extra if name in names and self[name].of == of]

    def headline(self, table: pd.DataFrame, k: int | None = None) -> pd.DataFrame:
        """The rows for all users at one k, by default the largest."""
        is_for_all = (table[list(self.parts)] == "all").all(axis="columns")
        return table[is_for_all & (table["k"] == (k or table["k"].max()))]

    def refuse_unknown(self, table: pd.DataFrame, names: Iterable[str]) -> None:
        known = [name for name in table if name in BUILT_IN or name in self.extra]
        for name in names:
            if name not in known:
                raise InputError(f"no measure is called {name!r}; {suggestion(name, known)}")


def has_many_groups(table: pd.DataFrame) -> bool:
    """Whether some rows of metrics are of anything but a minority and a majority."""
    if "group_count" not in table:
        return False
    return bool((table["group_count"] > 2).any() or table["mr"].isna().any())


def _for_any_groups(names: tuple[str, ...]) -> tuple[str, ...]:
    counterparts = (_COUNTERPARTS.get(name, name) for name in names)
    return tuple(name for name in counterparts if name not in OF_THE_MINORITY)


def _copy(observation: Observation) -> Observation:
    graph = observation.graph
    return deepcopy(observation, {id(graph): graph.copy(), id(observation.shared): {}})


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_OF_POPULARITY = _names("exposure_gini coverage delta_gap")
_OF_LISTS = (*OF_VISIBILITY, *OF_ACCURACY, *_OF_POPULARITY)
PEOPLE = Schema(
    "people",
    (*OF_THE_NETWORK, "future_links", "cold_users", *_OF_LISTS, "kept", "short_lists"),
    summary=_names("mr hr reciprocity degree_gini vd vd_excess mv mv_degree delta_gap"),
    of_feedback=_names(
        "offered accepted new_links offered_minority accepted_minority exhausted "
        "offered_across offered_strangers"
    ),
    effects=_names("accepted recall offered_minority vd mv hr delta_gap exposure_gini"),
    sweep=_names("vd vd_excess rvd mv same_group exposure_gini"),
    correlated=(NETWORK_PROPERTIES, _names("vd vd_excess")),
)
RATINGS = Schema(
    "ratings",
    _names(
        "users items ratings popularity_gini delta_gap list_popularity profile_popularity "
        "exposure_gini coverage recall ndcg kept short_lists mae mae_listed listed_held_out"
    ),
    summary=_names("delta_gap mae mae_listed coverage exposure_gini"),
    of_feedback=_names("offered accepted exhausted"),
    parts=("user_group",),
    effects=_names("accepted recall delta_gap coverage"),
    sweep=_names("delta_gap exposure_gini coverage kept"),
    correlated=(_names("ratings popularity_gini profile_popularity"), _names("delta_gap coverage")),
    main="delta_gap",
)
AUDIT = Schema(
    "audit",
    (*OF_THE_NETWORK, "lists", *OF_VISIBILITY, *_OF_POPULARITY, "short_lists", *_OF_REAL_NETWORKS),
    summary=_names("lists mr mv mv_degree exposure vd vd_excess rvd mrrd exposure_gini delta_gap"),
    sweep=_names("mv exposure vd rvd same_group exposure_gini"),
)
SCHEMAS = {schema.kind: schema for schema in (PEOPLE, RATINGS, AUDIT)}


def schema_of(manifest: dict[str, Any]) -> Schema:
    """From the manifest's descriptions, and so without a user's code."""
    before_kinds = "audit" if "audit" in manifest else "people"
    before_kinds = "ratings" if "popularity.parquet" in manifest["files"] else before_kinds
    extra = (Measure(name=n, **manifest["measures"][n]) for n in manifest.get("extra_measures", ()))
    return SCHEMAS[manifest.get("kind", before_kinds)].with_measures(extra)

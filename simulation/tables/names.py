"""Gender, estimated from given names with the data of nomquamgender (Van Buskirk et al., MIT)."""

import json
import math
from importlib import metadata
from pathlib import Path

import pandas as pd

from simulation.errors import InputError

_PACKAGES = ("nomquamgender", "anyascii")
_MOST_DOUBT = 0.1
"""nomquamgender's default: a name counts if nine in ten of its bearers are of one gender."""


def names_version() -> str:
    try:
        return ", ".join(f"{name} {metadata.version(name)}" for name in _PACKAGES)
    except metadata.PackageNotFoundError:
        raise InputError(
            "gender from names needs fairloop's `names` extra: in a clone, pip install '.[names]'. "
            "Or give your own labels, as a `people` table with the columns id and group"
        ) from None


def gender_of(names: pd.Series) -> pd.Series:
    """`female`, `male`, or "" for a name that is unknown or borne by both."""
    names_version()
    from anyascii import anyascii

    # Only the package's data is used, because its code imports unidecode, which is under the GPL.
    data = metadata.distribution("nomquamgender").locate_file("nomquamgender/name_data.json")
    known = json.loads(Path(str(data)).read_bytes())

    def classified(name: str) -> str:
        name = anyascii(name).lower().strip()
        family, comma, given = name.partition(",")
        if comma and given.strip(" .") not in ("jr", "sr", "ii", "iii", "phd", "md"):
            name = given.strip()
        entry = known.get(name) or known.get((name.split() or [family])[0])
        female = entry[2] if entry else math.nan
        if not 0.5 - abs(0.5 - female) <= _MOST_DOUBT:
            return ""
        return "female" if female >= 0.5 else "male"

    return names.map({name: classified(name) for name in names.unique()}).astype("str")

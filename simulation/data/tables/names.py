"""Gender, estimated from given names with the data of nomquamgender (Van Buskirk et al., MIT)."""

import json
import math
import re
from importlib import metadata
from itertools import dropwhile
from pathlib import Path

import pandas as pd

from simulation.data.tables.cells import TEXT, without_placeholders
from simulation.errors import InputError

_PACKAGES = ("nomquamgender", "anyascii")
_TITLE = re.compile(
    r"(capt|col|dame|dr|fr|hon|lady|lord|lt|miss|mrs?|ms|mx|prof(essor)?|rev|sir)\.?"
)
_SUFFIX = re.compile(r"cfa|cpa|esq|ii|iii|iv|jd|jr|mba|md|mph|msc|phd|rn|sr")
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
        words = _given_name_first(anyascii(name))
        entry = known.get(" ".join(words)) or known.get(words[0]) if words else None
        female = entry[2] if entry else math.nan
        if not 0.5 - abs(0.5 - female) <= _MOST_DOUBT:
            return ""
        return "female" if female >= 0.5 else "male"

    names = without_placeholders(names)
    return names.map({name: classified(name) for name in names.unique()}).astype(TEXT)


def _given_name_first(name: str) -> list[str]:
    """The words of "Dr Susan Lee", "Lee, Susan" or "Susan Lee, MBA", from the given name on."""
    before, after, *_ = (part.split() for part in f"{name},".split(","))
    letters = "".join(after[:1]).replace(".", "")
    if len(before) > 1 and _SUFFIX.fullmatch(letters.lower()):
        after = []
    elif letters.isupper() and not name.isupper():
        return []  # initials, or letters of some other degree
    return list(dropwhile(_TITLE.fullmatch, map(str.lower, after or before)))

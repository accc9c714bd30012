"""The Figure that all of fairloop's are: it shows itself, and saves with fonts that travel."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, IOBase
from os import PathLike
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from simulation.errors import log

_TRUE_TYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}
"""Publishers refuse Matplotlib's usual Type 3 fonts."""
_MISSING_GLYPH = re.compile(r"Glyph (\d+) .*missing from|Matplotlib currently does not support")
_told: set[str] = set()


class Canvas(Figure):
    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages writes its fonts later, so it must draw by the settings that hold then.
        is_whole_file = isinstance(fname, str | PathLike | IOBase)
        with rc_context(_TRUE_TYPE if is_whole_file else {}), _telling_of_missing_glyphs():
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """Matplotlib's own figures show in a notebook only once pyplot is in use."""
        self.savefig(picture := BytesIO(), format="png", dpi=96)
        return picture.getvalue()


@contextmanager
def _telling_of_missing_glyphs() -> Iterator[None]:
    """One line in the log, in place of a warning for each letter of each figure."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _MISSING_GLYPH.pattern)
        yield
    letters = set()
    for each in caught:
        if found := _MISSING_GLYPH.match(str(each.message)):
            letters |= {chr(int(found[1]))} if found[1] else set()
        else:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    if letters - _told:
        _told.update(letters)
        log.warning(
            f"The figures' font lacks {' '.join(sorted(letters)[:8])}, so PNG and PDF files show "
            "boxes there; the report and SVG files do not. Matplotlib's `font.family` sets another"
        )

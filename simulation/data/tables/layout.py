"""The settings that say how a table is written."""

import codecs
from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StrictStr

from models.settings import Configurable, Label, Whole
from simulation.errors import InputError, suggestion

TIME_FORMATS = ("day_first", "month_first", "unix", "unix_ms", "spreadsheet")


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("should be an encoding, such as cp1252 or utf-16") from None


def _time_format(text: str) -> str:
    if "%" not in text and text not in TIME_FORMATS:
        raise ValueError(
            f"should be a pattern such as '%d/%m/%y'; or {suggestion(text, TIME_FORMATS)}"
        )
    return text


class Layout(Configurable):
    """What a file cannot always say for itself."""

    columns: dict[str, StrictStr | Whole | list[StrictStr | Whole] | None] | None = None
    """The file's name or position for each of fairloop's columns; None ignores the column."""
    layout: Literal["pairs", "lists", "matrix"] | None = None
    """What a row of `edges` or `lists` holds: two people, one and all of theirs, or a matrix's."""
    row_ids: Literal["from_0", "from_1", "people"] | None = None
    """Whom the rows of a matrix without labels stand for."""
    header: bool = True
    delimiter: Annotated[str, Field(min_length=1, max_length=1)] | Literal["::"] | None = None
    quotes: bool = True
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    sheet: Label | None = None
    decimal: Literal[".", ","] | None = None
    time_format: Annotated[str, AfterValidator(_time_format)] | None = None

    def layout_settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in LAYOUT_KEYS}

    def codec(self) -> str:
        """`encoding`, with or without a byte-order mark."""
        return "utf-8-sig" if self.encoding == "utf-8" else self.encoding

    def encoding_error(self) -> InputError:
        return InputError(
            f"is not {self.encoding} text. Say what it is with `encoding`, such as "
            "`encoding: cp1252` for Excel's CSV in Western Europe, or `encoding: utf-16`"
        )


LAYOUT_KEYS = [field.name for field in fields(Layout)]

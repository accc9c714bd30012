"""The length of a replay's periods, and ways to name one of them."""

import math
import re
from datetime import date, datetime
from numbers import Real
from typing import Annotated, Any

from pydantic import PlainValidator

from simulation.errors import suggestion

FREQUENCIES = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
"""pandas' name for each calendar unit."""
PERIOD_COUNT = re.compile(r"(\d+) periods?")

_EVERY = re.compile(rf"(?:([1-9]\d*) )?({'|'.join(FREQUENCIES)})s?")


def unit_and_length(every: str | float) -> tuple[str | None, float]:
    """`2 weeks` is ("week", 2), and a plain number has no unit."""
    if not isinstance(every, str):
        return None, every
    if not (match := _EVERY.fullmatch(every)):
        raise ValueError(
            "should be a number, or a period such as `month` or `2 weeks`; "
            + suggestion(every, FREQUENCIES)
        )
    return match[2], int(match[1] or 1)


def _every(value: Any) -> str | float:
    if isinstance(value, Real) and not isinstance(value, bool):
        if not 0 < float(value) < math.inf:
            raise ValueError("should be more than 0")
        return int(float(value)) if float(value).is_integer() else float(value)
    unit_and_length(str(value))
    return str(value)


def _moment(value: Any) -> int | str:
    if isinstance(value, datetime) and value.time() != datetime.min.time():
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer():
        return int(float(value))
    text = str(value)
    if not (PERIOD_COUNT.fullmatch(text) or re.fullmatch(r"-?\d+(\.\d+)?", text)):
        try:
            datetime.fromisoformat(text + "-01" * (len(text) == len("2006-06")))
        except ValueError:
            raise ValueError("should be a number of periods, or a date such as 2006-06") from None
    return text


Every = Annotated[str | float, PlainValidator(_every)]
Moment = Annotated[int | str, PlainValidator(_moment)]

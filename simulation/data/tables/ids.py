"""Ids: text that names someone, also where a program has written it as a number."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from models import Bools, Ints
from simulation.data.tables.cells import TEXT, BadCell, as_text, from_arrow

NOBODY = -1

_SCIENTIFIC = r"-?[0-9]([.,][0-9]+)?[eE]\+[0-9][0-9]"
_ZERO_FRACTION = r"^(0|-?[1-9][0-9]*)[.,](00?|0000+)$"
"""Not three zeros, which could be thousands."""
_WHOLE = r"0|-?[1-9][0-9]*"


def as_ids(column: pd.Series) -> pd.Series:
    text = as_text(column)
    doubtful = text[text.str.fullmatch(rf"{_SCIENTIFIC}|-?[0-9]{{16,}}[.,]0+")]
    if rounded := [each for each in doubtful.unique() if _may_be_rounded(each)]:
        raise BadCell(
            text.isin(rounded), "which is a long id rounded as a number. Save the ids as text"
        )
    return text


def sorted_ids(ids: pd.Series) -> pd.Series:
    """Distinct and in the order of their text, so that the order of rows changes nothing."""
    distinct = pc.unique(pa.array(ids[ids != ""]))
    return from_arrow(distinct.take(pc.sort_indices(distinct)))


def places_of(text: pd.Series, among: pd.Series) -> Ints:
    """Each cell's place among some distinct ones, or NOBODY."""
    return np.asarray(pc.index_in(pa.array(text), pa.array(among)).fill_null(NOBODY)).copy()


def is_among(text: pd.Series, among: pd.Series) -> Bools:
    """pandas' `isin` takes a second for every 200,000 of `among`."""
    return places_of(text, among) != NOBODY


def positions(ids: pd.Series, among: pd.Series) -> Ints:
    """Each id's place among some distinct ids, or NOBODY.

    One that is not there as it is written may be there as the same number: `1e+05` as `100000`.
    """
    found = places_of(ids, among)
    if len(lost := np.flatnonzero(found == NOBODY)):
        codes, strangers = pd.factorize(ids.iloc[lost])
        numbers = plain_numbers(pd.Series(strangers, dtype=TEXT))
        if numbers.str.fullmatch(_WHOLE).any():
            found[lost] = places_of(numbers, plain_numbers(among))[codes]
    return found


def plain_numbers(ids: pd.Series) -> pd.Series:
    """With pandas' `2.0` as `2`, and R's `1e+05` as `100000`."""
    plain = pc.replace_substring_regex(pa.array(ids), _ZERO_FRACTION, r"\1")
    ids = from_arrow(plain).set_axis(ids.index)
    if (scientific := ids.str.fullmatch(_SCIENTIFIC)).any():
        spelled = {each: _in_full(each) for each in ids[scientific].unique()}
        ids = ids.mask(scientific, ids[scientific].map(spelled)).astype(TEXT)
    return ids


def one_spelling(ids: pd.Series) -> pd.Series:
    """For ids that no table lists: if all are whole numbers, `2` and `2.0` are one."""
    codes, distinct = pd.factorize(ids)
    plain = plain_numbers(pd.Series(distinct, dtype=TEXT))
    if plain.is_unique or not plain.str.fullmatch(f"({_WHOLE})?").all():
        return ids
    return plain.take(codes).set_axis(ids.index)


def _in_full(scientific: str) -> str:
    number = Decimal(scientific.replace(",", "."))
    return str(int(number)) if number == int(number) else scientific


def _may_be_rounded(number: str) -> bool:
    if not re.fullmatch(_SCIENTIFIC, number):
        return abs(int(re.split("[.,]", number)[0])) >= 2**53
    mantissa, _, exponent = number.lstrip("-").lower().partition("e+")
    has_every_digit = len(mantissa[2:]) >= int(exponent)
    # R writes this form only where it is exact and shorter. Excel writes an E, and rounds.
    is_from_r = "e" in number and len(number.lstrip("-")) <= int(exponent)
    return int(exponent) >= 15 or "E" in number or not (has_every_digit or is_from_r)

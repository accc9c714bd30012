"""Errors that are the input's fault, worded for whoever wrote it; and the log."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

log = logging.getLogger("fairloop")

_LONGEST_MESSAGE = 1_200


class InputError(ValueError):
    """A scenario, option, data file or results folder that cannot be used as it is."""

    def __init__(self, problem: str, path: str = "") -> None:
        problem, path = brief(problem), brief(path)
        super().__init__(problem, path)
        self.problem, self.path = problem, path

    def __str__(self) -> str:
        return f"{self.path}: {self.problem}" if self.path else self.problem


def brief(text: str) -> str:
    """Without its middle, if it quotes far too much."""
    half = _LONGEST_MESSAGE // 2
    return text if len(text) <= _LONGEST_MESSAGE + 5 else f"{text[:half]} ... {text[-half:]}"


@contextmanager
def within(key: str) -> Iterator[None]:
    """Put a key in front of the path of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, f"{key}.{error.path}" if error.path else key) from None


@contextmanager
def as_input_error(key: str = "") -> Iterator[None]:
    """For checks in `models`, which knows no InputError."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error), key) from None


def did_you_mean(given: object, choices: Iterable[str]) -> str:
    """A sentence's end that offers the nearest choice; empty if none is near."""
    nearest = _nearest(given, {choice: choice for choice in choices})
    return "" if nearest is None else f"; did you mean {nearest!r}?"


def suggestion(given: object, choices: Iterable[str], dotted: bool = True) -> str:
    """The nearest valid choice, or else all of them.

    With `dotted`, a dot makes a choice a path, so that `holdout` is near `network.holdout`.
    """
    last_parts = {choice: choice.rpartition(".")[2] if dotted else choice for choice in choices}
    if (nearest := _nearest(given, last_parts)) is not None:
        return f"did you mean {nearest!r}?"
    plain = [choice for choice, part in last_parts.items() if choice == part]
    return "choose from " + ", ".join(plain) if plain else "there are none"


def _nearest(given: object, spellings: dict[str, str]) -> str | None:
    choices = {spelling.lower(): choice for choice, spelling in reversed(spellings.items())}
    return next((choices[s] for s in get_close_matches(str(given)[:200].lower(), choices, 1)), None)


def refuse_unknown_keys(given: Mapping[Any, Any], known: Iterable[str]) -> None:
    known = list(known)
    for key in given:
        if key not in known:
            raise InputError(f"unknown key; {suggestion(key, known)}", str(key))

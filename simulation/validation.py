"""Calling a constructor with a user's settings, and wording its objections."""

import inspect
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError
from pydantic_core import ErrorDetails

from models.settings import written_init
from simulation.errors import InputError, did_you_mean, refuse_unknown_keys


def as_list(value: Any) -> list[Any]:
    """One of something may be written without brackets."""
    return list(value) if isinstance(value, list | tuple | range) else [value]


Listed = BeforeValidator(lambda value: [] if value is None else as_list(value))
"""For a setting that takes any number of values."""


def checked_name(name: Any) -> str:
    """Names end up in paths, plots and spreadsheets, where a leading `=` would be a formula."""
    plain = isinstance(name, str | int | float) and not isinstance(name, bool)
    if not plain or not re.fullmatch(r"[^\W_][\w .,+%()=-]{0,99}", str(name)):
        raise InputError(
            f"{name!r} cannot be a name: start with a letter or digit, "
            "and use at most 100 letters, digits, spaces and _ . , + - % ( ) ="
        )
    return str(name)


Name = Annotated[str, BeforeValidator(checked_name)]


def parameters_of(cls: type) -> list[inspect.Parameter]:
    if init := written_init(cls):
        return list(inspect.signature(init).parameters.values())[1:]
    return list(inspect.signature(cls).parameters.values())


def construct[T](cls: type[T], settings: Mapping[str, Any]) -> T:
    """`cls(**settings)`, raising an InputError that names the key at fault."""
    parameters = parameters_of(cls)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        refuse_unknown_keys(settings, [parameter.name for parameter in parameters])
    try:
        return cls(**settings)
    except ValidationError as error:
        raise _first_problem(error.errors(), settings) from None
    except InputError:
        raise
    except Exception as error:  # from a user's own constructor
        raise InputError(f"{cls.__name__} raised {type(error).__name__}: {error}") from error


def nested(cls: type) -> BeforeValidator:
    """For a setting whose value is a mapping of a class's own settings."""

    def made(given: Any) -> Any:
        if not isinstance(given, Mapping | cls | None):
            keys = ", ".join(each.name for each in parameters_of(cls))
            raise InputError(f"should be a mapping, with some of {keys} (got {given!r})")
        return construct(cls, given) if isinstance(given, Mapping) else given

    return BeforeValidator(made)


def _first_problem(errors: list[ErrorDetails], settings: Mapping[str, Any]) -> InputError:
    first, path = errors[0], _path(errors[0], settings)
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return InputError(cause.problem, ".".join(filter(None, [path, cause.path])))
    if first["type"] == "unexpected_keyword_argument":
        return InputError("unknown key", path)
    if first["type"].startswith("missing"):
        return InputError("required", path)
    # A setting that may take several forms fails once for each.
    alike = [error for error in errors if _path(error, settings) == path]
    wants = dict.fromkeys(
        re.sub(r"^(Input|Value error,) |, unable to .*|, got a .*", "", e["msg"]) for e in alike
    )
    problem = ", or ".join(wants).replace(", or should be", ", or")
    if path:
        problem += f" (got {first['input']!r})"
    literals = [each["ctx"]["expected"] for each in alike if each["type"] == "literal_error"]
    choices = re.findall("'(.*?)'", " ".join(literals))
    return InputError(problem + did_you_mean(first["input"], choices), path)


def _path(error: ErrorDetails, settings: Any) -> str:
    """The keys that lead to an error, without the names that pydantic gives to a union's forms."""
    keys = []
    for key in error["loc"]:
        in_mapping = isinstance(settings, Mapping) and key in settings
        if in_mapping or (isinstance(settings, list | tuple) and isinstance(key, int)):
            keys.append(key)
            settings = settings[key]
    if error["type"].startswith("missing") or error["type"] == "unexpected_keyword_argument":
        keys += [key for key in error["loc"][-1:] if keys[-1:] != [key]]
    return ".".join(map(str, keys))

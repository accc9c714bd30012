"""YAML 1.2, in which `no` is text and `1e-3` a number, and a repeated key is an error."""

from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import Reader

from simulation import limits
from simulation.errors import InputError

_TOO_LARGE = f"is over {limits.YAML_BYTES / 1e6:g} MB, the limit for a scenario"
_BYTES_PER_VALUE = 4


def parse_yaml(text: str | bytes, origin: str) -> Any:
    reader = YAML(typ="safe", pure=True)
    too_deep = InputError(f"{origin} is nested more than {limits.YAML_DEPTH} levels deep")
    try:
        if (root := reader.compose(text)) is None:
            return None
        size, depth = _extent(root, {})
        if depth > limits.YAML_DEPTH:
            raise too_deep
        if size > limits.YAML_BYTES:
            raise InputError(f"{origin} {_TOO_LARGE}, with its aliases written out")
        return reader.constructor.construct_document(root)
    except RecursionError:  # also from an alias within itself
        raise too_deep from None
    except InputError:
        raise
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = str(error.problem).partition(" with value")[0]
        raise InputError(f"{origin}{line}: {problem}") from None
    except (YAMLError, ValueError, TypeError) as error:
        raise InputError(f"{origin} is not YAML in UTF-8: {str(error).splitlines()[0]}") from None


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > limits.YAML_BYTES:
            raise InputError(f"{path} {_TOO_LARGE}")
        return parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def yaml_opening(path: Path) -> str:
    """The first lines of a file that `read_yaml` has read, comments and all."""
    return Reader(path.read_bytes()).prefix(1_000).removeprefix("\N{BYTE ORDER MARK}")


def to_yaml(data: Any) -> str:
    writer, text = YAML(typ="safe", pure=True), StringIO()
    writer.default_flow_style = False
    writer.representer.sort_base_mapping_type_on_output = False
    writer.representer.ignore_aliases = lambda data: True
    writer.dump(data, text)
    return text.getvalue()


def _extent(node: Node, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """Its size and depth if it were written without aliases, which are visited once."""
    if isinstance(node, ScalarNode):
        return len(node.value) + _BYTES_PER_VALUE, 0
    if id(node) not in known:
        inner = chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value
        sizes, depths = zip((_BYTES_PER_VALUE, 0), *(_extent(n, known) for n in inner), strict=True)
        known[id(node)] = sum(sizes), max(depths) + 1
    return known[id(node)]

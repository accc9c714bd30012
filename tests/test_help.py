"""What `help()` and a notebook's `?` need of everything that users import."""

import inspect
import pydoc

import pytest

import metrics
import models
import simulation


@pytest.mark.parametrize("package", [simulation, models, metrics], ids=lambda each: each.__name__)
def test_every_public_signature_can_be_read(package):
    """Unquoted, a type that is imported only for mypy would raise a NameError here."""
    for name in package.__all__:
        if not (inspect.isclass(given := getattr(package, name)) or inspect.isfunction(given)):
            continue
        assert name in pydoc.render_doc(given, renderer=pydoc.plaintext)
        for function in filter(inspect.isfunction, [given, *vars(given).values()]):
            assert str(inspect.signature(function)).startswith("(")

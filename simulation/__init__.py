"""fairloop: recommendation fairness in social networks over time."""

import lazy_loader

from simulation.own_code import refuse_hidden_packages

refuse_hidden_packages()

# The names of __init__.pyi load on first use, so that `--help` and errors do not wait for Mesa.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

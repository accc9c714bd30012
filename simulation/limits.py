"""Sizes beyond which input is refused before any work."""

PEOPLE = 10_000_000
LINKS = 200_000_000
LIST_LENGTH = 5_000
LIST_SLOTS = 1_000_000_000
"""People times `list_length`."""
GROUPS = 100
STEPS = 10_000
REPLICATES = 10_000
SWEEP_POINTS = 10_000
VARIANTS = 50_000
"""Sweep points times arms."""
RUNS = 1_000_000

ROWS = 100_000_000
"""Of a table; and the pairs of people, or of a person and a feature, that a table implies."""
CELL_LENGTH = 1_000_000
NAME_LENGTH = 1_000
"""In characters, of an id, a group or a part's name."""
EVENT_SIZE = 10_000
"""The people at one event, who make 50 million links."""
SLICES = 100_000
"""The parts that an audit keeps apart."""
FILE_BYTES = 5 * 10**9
XML_BYTES = 10**9
"""Workbooks and graph files, which are read whole. Both sizes are after unpacking."""
PERIODS = 50_000
"""From a replay's first time to its last. Times PEOPLE squared, it must fit 63 bits."""

YAML_BYTES = 5 * 10**6
YAML_DEPTH = 50
"""Of a scenario file. Its size also counts with every alias written out."""

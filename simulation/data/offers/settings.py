"""What to calibrate on."""

from simulation.data.settings import TableSettings
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.source import TableSource, refuse_unknown_columns
from simulation.errors import InputError

OF_OFFERS = ("user", "item", "rank", "accepted")
_OTHER_COLUMNS = ("time", "id", "group", "source", "target", "weight", "type")


class LogSettings(GroupSettings, TableSettings):
    offers: TableSource
    people: TableSource
    edges: TableSource | None = None
    directed: bool | None = None
    """By default as `edges` declares, and else false."""

    def __post_init__(self) -> None:
        if self.directed and not self.edges:
            raise InputError("needs edges", "directed")
        if series := next((key for key, each in self.sources().items() if each.is_series), None):
            raise InputError("should be one table or graph", series)
        known = [*OF_OFFERS, *_OTHER_COLUMNS, *self.columns_to_read()]
        refuse_unknown_columns(self, self.sources(), known)

"""The real data that a scenario has read."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simulation.data.load_report import log_load_report
from simulation.data.tables.source import file_digest
from simulation.errors import InputError
from simulation.scenario.arm import Arm
from simulation.scenario.sweep import spelled

_MOST_LOGGED = 10


class Inputs:
    def __init__(self, variants: Iterable[Arm]) -> None:
        self.load_reports: dict[str, Any] = {}
        """By data set or table: its checksums, and what was read and left out."""
        self.files: dict[Path, str] = {}
        """The user's own, with their checksums as they were read."""
        self._is_logged, seen = False, set()
        for arm in variants:
            self.files |= arm.network.files()
            for name, read in arm.network.inputs().items():
                if (content := json.dumps(read)) not in seen:
                    seen.add(content)
                    where = ", ".join(filter(None, [f"arm {arm.name}", spelled(arm.point)]))
                    title = f"{name} ({where})" if name in self.load_reports else name
                    self.load_reports[title] = read
        self._refuse_changing_minority()

    def have_changed(self) -> bool:
        return any(file_digest(path) != digest for path, digest in self.files.items())

    def log(self) -> None:
        """Say what was read and left out, once."""
        if self._is_logged:
            return
        self._is_logged = True
        for name, read in list(self.load_reports.items())[:_MOST_LOGGED]:
            log_load_report(name, read)

    def _refuse_changing_minority(self) -> None:
        """Runs that end at different times could each find another group the smaller."""
        unnamed = (read for read in self.load_reports.values() if read.get("minority_by_size"))
        by_size = {(read["minority"], read["majority"]) for read in unnamed}
        if flipped := sorted(groups for groups in by_size if groups[::-1] in by_size):
            one, other = flipped[0]
            raise InputError(
                f"required, because {one!r} is the smaller group in some runs "
                f"and {other!r} in others",
                "network.minority",
            )

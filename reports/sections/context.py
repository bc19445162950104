"""What every section of a report is made from."""

import re
from dataclasses import dataclass, field

from ...analysis import Comparison
from ..plots.drawing import Look


@dataclass
class Context:
    comparison: Comparison
    groups: list[str]  # the columns to break the ranks down by
    digits: int | None
    look: Look
    _names: set[str] = field(default_factory=set)

    def file_name(self, *parts: str) -> str:
        """Safe on any file system, and unique, whatever users call their groups."""
        stem = name = re.sub(r"[^a-z0-9]+", "-", " ".join(parts).lower()).strip("-")[:80]
        while name in self._names:
            name = f"{stem}-{len(self._names) + len(name)}"
        self._names.add(name)
        return name

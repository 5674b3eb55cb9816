"""Semantic models and metrics as they were read, before they are checked."""

from dataclasses import dataclass, field
from typing import Any

from text2sql.base.entries import Entry

Json = dict[str, Any]

HIDDEN = "_input"
"""Ends the name of a metric, measure or dimension that only serves another."""


@dataclass
class Definition:
    data: Json
    entry: Entry
    is_written_by_hand: bool = True
    """Its keys are then checked, since a misspelt `filter` would silently change a number."""
    owner: "Definition | None" = None
    """The semantic model under which a metric is written, in dbt's latest form."""

    @property
    def name(self) -> str:
        return str(self.data.get("name", ""))

    def parts(self, kind: str) -> list[Json]:
        """Its entities, dimensions or measures. Malformed ones are left for the checks to report."""
        items = self.data.get(kind)
        return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


@dataclass
class Definitions:
    models: list[Definition] = field(default_factory=list)
    metrics: list[Definition] = field(default_factory=list)
    data_sources: list[Definition] = field(default_factory=list)
    time_spines: list[Json] = field(default_factory=list)

"""A data source's settings, from the keys of nodes under which agent.yml keeps them."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from text2sql.base.entries import UNSET, validated
from text2sql.base.frozen import Frozen
from text2sql.config.scope import Scope
from text2sql.dates.calendar import Calendar
from text2sql.source.settings import DocumentSettings, ExampleSettings, MetricSettings, QuerySettings, SourceSettings

T = TypeVar("T", bound=Frozen)


class ScopedSettings(SourceSettings):
    """Each is read on first use, so that a `${VARIABLE}` is needed only by a run that uses it.

    For the sake of one `node`, its own keys count too, if its settings inherit them.
    """

    def __init__(self, scope: Scope, node: str | None = None) -> None:
        self._scope, self._node = scope, node

    @cached_property
    def calendar(self) -> Calendar:
        return self._read(Calendar, "date_parser")

    @cached_property
    def limits(self) -> QuerySettings:
        return self._read(QuerySettings, "execute_sql")

    @cached_property
    def examples(self) -> Path | None:
        return self._read(ExampleSettings, "schema_linking").examples

    @cached_property
    def metrics(self) -> Path | None:
        return self._read(MetricSettings, "search_metrics").path

    @cached_property
    def documents(self) -> Path | None:
        return self._read(DocumentSettings, "doc_search").path

    def _read(self, kind: type[T], under: str) -> T:
        fields = self._scope.fields_of(under)
        if self._node and issubclass(self._scope.kind_of(self._node, UNSET).Settings, kind):
            fields |= self._scope.fields_of(self._node)
        own = {key: entry for key, entry in fields.items() if key in kind.model_fields}
        return validated(kind, own, f"nodes.{under}", UNSET)

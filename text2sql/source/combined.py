"""A caller's view of a database, with files of their own beside it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from text2sql.dates.calendar import Calendar
from text2sql.db.several.database import RESERVED, SeveralSources
from text2sql.source.settings import Options, QuerySettings, SourceSettings
from text2sql.source.source import open_source
from text2sql.source.view import View
from text2sql.sql.catalog import Table

WITHOUT_DEFINITIONS = (
    "The team's metrics and verified examples may bear on this question, and are not used beside an upload. "
    "Ask without the file to use them."
)


class _Settings(SourceSettings):
    """Examples and metrics are written for the database's own dialect and names, so they do not carry over."""

    def __init__(self, inner: SourceSettings) -> None:
        self._inner = inner

    @property
    def calendar(self) -> Calendar:
        return self._inner.calendar

    @property
    def limits(self) -> QuerySettings:
        return self._inner.limits

    @property
    def documents(self) -> Path | None:
        return self._inner.documents


class CombinedView(View):
    """The database is read only through the caller's own view, so their rights hold."""

    def __init__(self, base: View, name: str, files: Sequence[tuple[str, View]]) -> None:
        members: dict[str, View] = {}
        for wanted, view in [(name, base), *files]:
            schema = re.sub(r"\W+", "_", wanted).lower()
            while schema in members or schema in RESERVED:
                schema += "_2"
            members[schema] = view
        self._base, self._schema = base, next(iter(members))
        own = base.source.options
        options = Options(share_values=base.shares_values, max_rows_moved=own.max_rows_moved, allow_scans=base.may_scan)
        super().__init__(open_source(SeveralSources(members, options), options, _Settings(base.source.settings)))
        self.scope = base.scope

    def with_settings(self, settings: SourceSettings) -> Self:
        return super().with_settings(_Settings(settings))

    def warnings_about(self, question: str) -> list[str]:
        base = self._base
        has_definitions = base.may_name_a_metric(question) or base.examples().similar(question, base.known_catalog, 1)
        return [*super().warnings_about(question), *([WITHOUT_DEFINITIONS] if has_definitions else [])]

    def is_limited(self, table: Table) -> bool:
        own = self._base.known_catalog.table(table.name.replace("__", ".", 1)) or self._base.known_catalog.table(
            table.name
        )
        return table.schema_name == self._schema and own is not None and self._base.is_limited(own)

    def may_show(self, sql: str, said: str = "") -> bool:
        """Of a query from under other rights, that cannot be told across sources."""
        return not self.scope

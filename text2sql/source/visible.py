"""The part of a source's catalog that a policy lets be seen, and all that was worked out from that part."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from text2sql.base.events import Listener, ignore
from text2sql.errors import QueryError
from text2sql.knowledge.log.log import QueryLog
from text2sql.source.changes import DataCaches
from text2sql.source.settings import Policy
from text2sql.source.source import DataSource
from text2sql.sql.access import Access
from text2sql.sql.catalog import Catalog

T = TypeVar("T")


@dataclass(frozen=True)
class Snapshot:
    version: object
    catalog: Catalog
    log: QueryLog | None
    access: Access | None
    """None if nothing is hidden."""
    data: DataCaches
    caches: dict[object, Any] = field(default_factory=dict)


class Visible:
    def __init__(self, source: DataSource, policy: Policy) -> None:
        self._source, self._policy = source, policy
        self._snapshot: Snapshot | None = None
        self._lock = threading.RLock()

    @property
    def hides_anything(self) -> bool:
        return bool(self._policy.allow or self._policy.hide)

    def current(self, listener: Listener = ignore) -> Snapshot:
        """A source that has changed gets a new one, with empty caches."""
        if (known := self._snapshot) and known.version == self._source.version:
            return known
        with self._lock:
            version = self._source.version
            if self._snapshot is None or self._snapshot.version != version:
                self._snapshot = self._read(version, listener)
            return self._snapshot

    def last_read(self) -> Snapshot:
        return self._snapshot or self.current()

    def cached(self, catalog: Catalog, make: Callable[[Catalog], T], follows_data: bool = False) -> T:
        snapshot = self.last_read()
        if catalog is not snapshot.catalog:  # It changed under a run that still works with the earlier one.
            return make(catalog)
        caches = snapshot.data.caches if follows_data else snapshot.caches
        if make not in caches:
            caches.setdefault(make, make(catalog))
        kept: T = caches[make]
        return kept

    def _read(self, version: object, listener: Listener) -> Snapshot:
        database = self._source.database
        if not self.hides_anything:
            return Snapshot(
                version, *self._source.with_knowledge(database.catalog, listener), None, DataCaches(database)
            )
        try:
            functions = database.own_functions()
        except QueryError as error:
            raise database.unreadable(error) from None
        access = Access(database.catalog, self._policy.allow, self._policy.hide, functions)
        catalog, log = self._source.with_knowledge(access.catalog, listener)
        # A warning about the notes may name what is hidden.
        return Snapshot(version, catalog.with_tables(catalog, only=True), log, access, DataCaches(database))

"""The part of a source's catalog that a policy lets be seen, and all that was worked out from that part."""

import logging
import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from text2sql.base.events import Listener, ignore
from text2sql.db.result import Result
from text2sql.errors import BrokenRole, ConfigError, QueryError, ScanNotAllowed
from text2sql.knowledge.log.log import QueryLog
from text2sql.source.changes import DataCaches
from text2sql.source.quoting import Quoting
from text2sql.source.settings import Policy
from text2sql.source.source import DataSource
from text2sql.sql.access import Access, Grant, Rights
from text2sql.sql.catalog import Catalog, Table

T = TypeVar("T")

SECONDS_A_VALUE = 5.0
ABOUT_A_LOST_TABLE = re.compile(r"cannot be read and was left out|\ALeft out")
QUOTED_CELLS = re.compile(r"""(?s)(?<!\w)['"].*['"](?=[ ,.])|(?<=left out: ).*|(?<=here on: ).*|(?<=footnote: ).*""")
BROKEN_ROLE = "One of your roles does not fit this database. Tell an admin, who finds the cause in the log."
OWN_ROWS = "Tables show only the rows that this person may see, so add no filter for who they are."


@dataclass(frozen=True)
class Snapshot:
    version: object
    catalog: Catalog
    log: QueryLog | None
    access: Access | None
    """None if nothing is hidden."""
    data: DataCaches
    quoting: Quoting | None = None
    caches: dict[object, Any] = field(default_factory=dict)


class Visible:
    def __init__(self, source: DataSource, policy: Policy, rights: Rights | None) -> None:
        self._source, self._policy, self._rights = source, policy, rights
        self._snapshot: Snapshot | None = None
        self._lock = threading.RLock()

    @property
    def hides_anything(self) -> bool:
        return bool(self._policy.allow or self._policy.hide or self._rights)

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
        whole = database.catalog
        try:
            access = Access(whole, Grant(self._policy.allow, self._policy.hide), self._rights, functions)
        except ConfigError as error:
            if self._rights is None:
                raise
            logging.getLogger("text2sql.server").error("A role does not fit %s: %s", database.name, error)
            raise BrokenRole(BROKEN_ROLE) from error

        def query(sql: str) -> Result:
            if database.is_billed and not self._source.options.allow_scans:
                raise ScanNotAllowed("This database charges for what is read.")
            return database.query(sql, 1, SECONDS_A_VALUE, None, access)

        quoting = Quoting(access, query)
        with database.kept_open():
            catalog, log = self._source.with_knowledge(
                access.catalog, listener, quoting.may_show if access.limits_rows else None
            )
        tables = (_without_listed_values(table) if access.is_limited(table) else table for table in catalog)
        warnings = _warnings_for((*whole.warnings, *catalog.warnings), access)
        catalog = catalog.with_tables(tables, warnings, [OWN_ROWS] if access.limits_rows else [], only=True)
        return Snapshot(version, catalog, log, access, DataCaches(database), quoting)


def _warnings_for(warnings: Iterable[str], access: Access) -> list[str]:
    """Those that name nothing hidden, without the cells that they quote. A lost table may be a hidden one."""
    shown = (one for one in warnings if not ABOUT_A_LOST_TABLE.search(one) and not access.names_hidden(one))
    return [QUOTED_CELLS.sub("…", warning) for warning in shown]


def _without_listed_values(table: Table) -> Table:
    """dbt lists the values of all rows. The profile will list those of the caller's."""
    return table.keeping_facts(lambda fact: not (fact.source == "dbt" and fact.quotes_values))

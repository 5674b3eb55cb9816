"""What one caller may see of a data source. Nodes, tools and front ends reach data through nothing else."""

import datetime as dt
import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from functools import cached_property
from typing import Self, TypeVar, cast

from text2sql.base.events import Listener, ignore
from text2sql.dates.calendar import Calendar
from text2sql.dates.reader import FoundDates, dates_in_question
from text2sql.db.database import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Database, RowStream, TableStats
from text2sql.db.result import Result
from text2sql.errors import ConfigError, QueryError, ScanNotAllowed
from text2sql.knowledge.documents import search_documents
from text2sql.knowledge.embeddings import Embedder
from text2sql.knowledge.examples import Example, Examples, read_examples
from text2sql.knowledge.glossary import definitions_for
from text2sql.knowledge.linked import LinkedSchema
from text2sql.knowledge.linking import SECONDS_FOR_PROFILE, Wishes, link_schema
from text2sql.knowledge.log.log import QueryLog
from text2sql.knowledge.passages import Passage
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.profile.showing import SECONDS_A_QUERY, with_facts
from text2sql.knowledge.reuse.filling import Reused, Reuser
from text2sql.knowledge.values import StoredValue, value_index
from text2sql.knowledge.worked.shapes import DECLINED, Shapes
from text2sql.language.words import words
from text2sql.metrics.metrics import Metrics
from text2sql.metrics.names import may_name_a_metric
from text2sql.source.lookup import LookedUp, Lookup
from text2sql.source.settings import Policy, QuerySettings, SourceSettings
from text2sql.source.source import DataSource
from text2sql.source.visible import Visible
from text2sql.source.withholding import without_values
from text2sql.sql.access import Access, Rights
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import describe

T = TypeVar("T")

MOST_QUOTED = 50
NO_CONSENT = (
    "This database charges for what is read, so only the answer's own query is run. "
    "To allow more, run `text2sql learn`, or set `allow_scans: true` in the namespace."
)


class View:
    """It owns its caches, so two views of one source share nothing that was read from the data.

    A method that reads the database or a file blocks. In a node, call it with `in_thread`.
    """

    def __init__(self, source: DataSource, policy: Policy | None = None, rights: Rights | None = None) -> None:
        """The policy is by default that of the source's namespace. A user's rights narrow it further."""
        self.source = source
        self._policy, self.rights = policy or source.options, rights
        self._visible = Visible(source, self._policy, rights)
        self._wider: View | None = None

    def narrowed_to(self, rights: Rights) -> "View":
        view = View(self.source, self._policy, rights)
        view._wider = self
        return view

    def with_settings(self, settings: SourceSettings) -> Self:
        """The same view, caches and all, at a place in a plan that has its own settings."""
        view = copy(self)
        view.source = self.source.with_settings(settings)
        return view

    # What may be seen.

    @property
    def name(self) -> str:
        """For messages. It holds no password."""
        return self.source.database.name

    @property
    def database(self) -> Database:
        return self.source.database

    @property
    def dialect(self) -> str:
        return self.source.database.dialect

    @property
    def catalog(self) -> Catalog:
        """It is read again once the database or its notes have changed."""
        return self._visible.current().catalog

    def read_catalog(self, listener: Listener) -> Catalog:
        """For the start of a run. It shows progress, and also finds out whether rows have changed."""
        snapshot = self._visible.current(listener)
        snapshot.data.refresh()
        return snapshot.catalog

    @property
    def known_catalog(self) -> Catalog:
        """As last read, which every run does first. It never waits, so it suits the event loop."""
        return self._visible.last_read().catalog

    @property
    def shares_values(self) -> bool:
        return self._policy.share_values and (self.rights is None or self.rights.share_values)

    @cached_property
    def scope(self) -> str:
        """The same for views that show the same tables, columns and rows. Empty if nothing is kept back."""
        if not self._visible.hides_anything:
            return ""
        return hashlib.sha256(ascii((self._policy.allow, self._policy.hide, self.rights)).encode()).hexdigest()[:32]

    @property
    def limits_rows(self) -> bool:
        access = self._access()
        return bool(access and access.limits_rows)

    def is_limited(self, table: Table) -> bool:
        """Whether it may have rows that the caller cannot see. It goes by the catalog as last read."""
        access = self._visible.last_read().access
        return bool(access and access.is_limited(table))

    def names_hidden(self, text: str, table: Table | None = None) -> bool:
        """Whether a text has the name of something hidden: a column of `table`, or without one any table or column."""
        access = self._access()
        return access is not None and access.names_hidden(text, table)

    def quotes_others(self, text: str, said: str = "") -> bool:
        """Whether a text holds a stored value that only other users can see, as far as values have been read."""
        quoting = self._visible.current().quoting
        if self._wider is None or quoting is None:
            return False
        whole, known = (f" {' '.join(words(one))} " for one in (text, said))
        found = value_index(self._wider).search(text, MOST_QUOTED)
        is_seen: dict[str, bool] = {}
        for one in (
            one for one in found if (value := f" {' '.join(words(one.value))} ") in whole and value not in known
        ):
            table = self.catalog.table(one.table)
            column = table.column(one.column) if table else None
            is_own = bool(table and column and (not self.is_limited(table) or quoting.holds(table, column, one.value)))
            is_seen[one.value] = is_own or is_seen.get(one.value, False)
        return not all(is_seen.values())

    def may_show(self, sql: str, said: str = "") -> bool:
        """Whether someone else's query names nothing hidden, and quotes no row that is not the caller's.

        `said` is a text that the caller is shown anyway.
        """
        quoting = self._visible.current().quoting
        return quoting is None or quoting.may_show(sql, said)

    def may_share(self, sql: str, said: str) -> bool:
        """Whether the caller may be given someone else's query to run."""
        return self.may_show(sql, said) and not self.quotes_others(sql, said)

    def for_prompt(self, item: T) -> T:
        """The one filter before any prompt: `item` without cell values, if those are kept from models."""
        return item if self.shares_values else cast(T, without_values(item))

    @property
    def identity(self) -> object:
        options = self.source.options.replace(**self._policy.model_dump(include=set(Policy.model_fields)))
        shared = self.source.database.identity, options
        return (*shared, self.rights) if self.rights else shared

    def cached(self, catalog: Catalog, make: Callable[[Catalog], T]) -> T:
        """What `make` gives for the catalog. It is made once, and again when the catalog has changed."""
        return self._visible.cached(catalog, make)

    def cached_until_data_changes(self, catalog: Catalog, make: Callable[[Catalog], T]) -> T:
        """As `cached`, for what is read from the rows."""
        return self._visible.cached(catalog, make, follows_data=True)

    @property
    def exact_columns(self) -> bool:
        """Whether answers leave out helpful columns that were not asked for."""
        return self.source.options.exact_columns

    @property
    def may_scan(self) -> bool:
        """Whether to run queries that nobody asked for. On an engine that is billed, that takes consent."""
        source = self.source
        return not source.database.is_billed or source.options.allow_scans or Profile.of(self).was_learnt

    def table_stats(self) -> Mapping[str, TableStats]:
        """The size of a whole table is not the caller's to know, and a rule may depend on any other table."""
        snapshot = self._visible.last_read()
        stats = snapshot.data.stats
        limited = [table.full_name for table in snapshot.catalog if self.is_limited(table)] if self.rights else []
        if not limited:
            return stats
        of_all = hashlib.sha256(ascii(sorted((name, one.stamp) for name, one in stats.items())).encode()).hexdigest()
        return {**stats, **dict.fromkeys(limited, TableStats(None, of_all))}

    # Queries. Each passes the guard, is kept to what may be seen, and raises QueryError.

    @property
    def limits(self) -> QuerySettings:
        return self.source.settings.limits

    def query(
        self,
        sql: str,
        max_rows: int | None = DEFAULT_MAX_ROWS,
        timeout: float = DEFAULT_TIMEOUT,
        cancelled: threading.Event | None = None,
    ) -> Result:
        """For a look at the data on the way to an answer."""
        if not self.may_scan:
            raise ScanNotAllowed(NO_CONSENT)
        return self.query_as_asked(sql, max_rows, timeout, cancelled)

    def query_as_asked(
        self,
        sql: str,
        max_rows: int | None = DEFAULT_MAX_ROWS,
        timeout: float = DEFAULT_TIMEOUT,
        cancelled: threading.Event | None = None,
    ) -> Result:
        """For the query whose result the person asked for."""
        return self.source.database.query(sql, max_rows, timeout, cancelled, self._access())

    def stream(
        self, sql: str, timeout: float, cancelled: threading.Event | None = None
    ) -> AbstractContextManager[RowStream]:
        return self.source.database.stream(sql, timeout, cancelled, self._access())

    def prepare(self, sql: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.source.database.prepare(sql, timeout, self._access())

    def guard(self, sql: str) -> str:
        return self.source.database.guard(sql, self._access())

    def kept_open(self) -> AbstractContextManager[object]:
        return self.source.database.kept_open()

    # Knowledge.

    def link_schema(
        self,
        text: str,
        max_tokens: int,
        *,
        max_tables: int | None = None,
        max_values: int = 10,
        samples: bool = True,
        raw: bool = False,
        profiled: bool = False,
        spare_tokens: int = 0,
        listener: Listener = ignore,
    ) -> LinkedSchema:
        """The tables and stored values that a text needs. A schema that fits, with the spare, is kept whole."""
        wishes = Wishes(
            max_tokens, max_tables, max_values, samples, raw, profiled and samples and not raw, spare_tokens
        )
        return link_schema(self, self.query_log, text, wishes, listener)

    def likeliest_tables(self, text: str, count: int) -> list[str]:
        """By full name, with any that lie between them."""
        from text2sql.knowledge.schema.choice import choose

        return [one.table.full_name for one in choose(self, self.query_log, text, count, ignore, 0).tables]

    def with_worked_examples(self, linked: LinkedSchema) -> LinkedSchema:
        """Those that the engine accepts."""
        made = Shapes(linked.tables, self.dialect, self.exact_columns).examples()
        known = self.cached(self.known_catalog, _accepted_queries)

        def runs(sql: str) -> bool:
            if sql not in known:
                try:
                    self.prepare(sql, SECONDS_A_QUERY)
                    known[sql] = True
                except QueryError:
                    known[sql] = False
            return known[sql]

        with self.kept_open():
            return linked.replace(
                worked_examples=tuple(one for one in made if one.sql.startswith(DECLINED) or runs(one.sql))
            )

    def describe_table(self, table: Table, profiled: bool) -> str:
        """As a prompt shows it."""
        if profiled:
            Profile.of(self).read_tables(self, [table], SECONDS_FOR_PROFILE, SECONDS_A_QUERY)
            (table,) = with_facts(self, [table], SECONDS_A_QUERY)
        return describe(self.for_prompt(table), self.known_catalog)

    @property
    def query_log(self) -> QueryLog | None:
        return self._visible.last_read().log

    def search_values(self, text: str, limit: int) -> list[StoredValue]:
        """Stored values like this text. There are none if values are kept from models."""
        return value_index(self).search(text, limit, loose=True)

    @property
    def calendar(self) -> Calendar:
        return self.source.settings.calendar

    def read_dates(self, text: str, today: dt.date) -> FoundDates:
        return dates_in_question(text, today, self.calendar)

    def examples(self) -> Examples:
        """Those that the caller may be shown."""
        path = self.source.settings.examples
        examples = read_examples(path) if path and path.exists() else []
        if not (examples and self._visible.hides_anything):
            return Examples(examples)
        known = self.cached(self.catalog, _shown_examples)
        for one in set(examples) - known.keys():
            known[one] = self.may_show(one.sql) and not self.quotes_others(f"{one.question} {one.evidence} {one.sql}")
        return Examples(one for one in examples if known[one])

    def reuse_example(self, question: str, evidence: str, today: dt.date) -> Reused | None:
        """A verified query for this question, if an example differs from it in no more than its parameters."""
        known = self.examples()
        return Reuser(self, self.calendar, today).answer(question, evidence, known) if known else None

    def look_up(self, terms: Sequence[str]) -> LookedUp:
        metrics = self.metrics().by_name if self.has_metrics else {}
        return Lookup(self, metrics, self.source.settings.documents).answer(terms)

    @property
    def has_documents(self) -> bool:
        return self.source.settings.documents is not None

    def definitions_for(self, question: str) -> list[Passage]:
        path = self.source.settings.documents
        return definitions_for(question, path) if path else []

    def search_documents(
        self, text: str, limit: int, embedder: Embedder | None, listener: Listener = ignore
    ) -> list[Passage]:
        path = self.source.settings.documents
        return search_documents(path, text, limit, embedder, listener) if path else []

    @property
    def has_metrics(self) -> bool:
        return self.source.settings.metrics is not None

    def warnings_about(self, question: str) -> list[str]:
        return list(self.known_catalog.warnings)

    def may_name_a_metric(self, question: str) -> bool:
        path = self.source.settings.metrics
        return path is not None and may_name_a_metric(question, path)

    def metrics(self) -> Metrics:
        if not (path := self.source.settings.metrics):
            raise ConfigError("This database has no metric definitions. Name them with --metrics or in the namespace.")
        return Metrics(path, self, self.calendar)

    def _access(self) -> Access | None:
        return self._visible.current().access if self._visible.hides_anything else None


def _accepted_queries(catalog: Catalog) -> dict[str, bool]:
    return {}


def _shown_examples(catalog: Catalog) -> dict[Example, bool]:
    return {}

import math
import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar

import duckdb
from sqlglot import exp

from text2sql.db.database import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Cursor, Database, TableStats
from text2sql.db.duckdb import run_select, single_select
from text2sql.db.options import DatabaseOptions
from text2sql.db.result import Result, SourceQuery
from text2sql.db.several.members import Member, Remote, remotes_of
from text2sql.db.several.planning import CannotPlan, Part, Plan, Planner
from text2sql.db.several.translation import Translator
from text2sql.db.several.workspace import Workspace
from text2sql.errors import ConfigError, DatabaseUnavailable, QueryError, QueryNotAllowed, QueryTimeout
from text2sql.sql.access import Access
from text2sql.sql.catalog import Catalog, CatalogOfSources, Table
from text2sql.sql.describe import exact, standard
from text2sql.sql.outline import outline_query

RESERVED = ("main", "memory", "temp", "system", "information_schema", "pg_catalog")

_ran: ContextVar[list[SourceQuery] | None] = ContextVar("text2sql_ran", default=None)


class SeveralSources(Database):
    dialect = "duckdb"
    driver_errors = (duckdb.Error,)
    default_schema = ""

    def __init__(self, members: Mapping[str, Member], options: DatabaseOptions) -> None:
        super().__init__(" + ".join(member.database.name for member in members.values()), None, options)
        for name in members:
            if name.lower() in RESERVED or not re.fullmatch(r"\w+", name):
                raise ConfigError(f"A source cannot be called '{name}'. Give it another name under `sources:`.")
        self.members = members
        self._remotes: dict[str, Remote] = {}
        self._sizes: dict[str, float] = {}

    def query(
        self,
        sql: str,
        max_rows: int | None = DEFAULT_MAX_ROWS,
        timeout: float = DEFAULT_TIMEOUT,
        cancelled: threading.Event | None = None,
        access: Access | None = None,
    ) -> Result:
        ran: list[SourceQuery] = []
        token = _ran.set(ran)
        try:
            result = super().query(sql, max_rows, timeout, cancelled, access)
            # What a source was sent has the rule in it, and its count may include rows that the rule left out.
            return result if access and access.limits_rows else result.replace(ran_on=tuple(ran))
        finally:
            _ran.reset(token)

    @property
    def identity(self) -> str:
        return repr({name: one.identity for name, one in self.members.items()})

    @property
    def is_billed(self) -> bool:
        return any(member.database.is_billed for member in self.members.values())

    @property
    def readings(self) -> dict[str, str]:
        read = {name: member.database.readings for name, member in self.members.items()}
        return {
            one.shown.full_name: read[one.source].get(one.table.full_name) or self.members[one.source].database.name
            for one in self._remotes.values()
        }

    def table_stats(self) -> dict[str, TableStats]:
        stats = super().table_stats()
        for name, member in self.members.items():
            with suppress(QueryError):  # The account may not read them.
                own = member.database.table_stats()
                known = (one for one in self._remotes.values() if one.source == name and one.table.full_name in own)
                stats |= {one.shown.full_name: own[one.table.full_name] for one in known}
        return stats

    def write_privileges(self) -> list[str]:
        return [f"of {name} {what}" for name, one in self.members.items() for what in one.database.write_privileges()]

    def _version(self) -> object:
        return [member.catalog for member in self.members.values()]

    def _read_catalog(self) -> Catalog:
        warnings: list[str] = []
        rules = [rule for member in self.members.values() for rule in member.catalog.rules]
        self._sizes = {}
        return CatalogOfSources(self._read_tables(warnings), self.dialect, warnings, "", rules)

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        remotes = [one for name, member in self.members.items() for one in remotes_of(name, member)]
        self._remotes = {one.shown.full_name.lower(): one for one in remotes}
        warnings += [warning for member in self.members.values() for warning in member.catalog.warnings]
        warnings += [
            f"{one.shown.full_name}.{own.name} holds text among its numbers, so across sources it is compared as text."
            for one in remotes
            for own, shown in zip(one.table.columns, one.shown.columns, strict=True)
            if one.dialect == "sqlite" and own.is_number and shown.is_text
        ]
        return [one.shown for one in remotes]

    def _connect(self, timeout: float) -> Workspace:
        return Workspace(timeout)

    def _admit(self, connection: Workspace, sql: str, max_rows: int | None) -> None:
        connection.max_rows = max_rows

    def _prepare(self, connection: Workspace, sql: str) -> None:
        self._declare(connection, sql)
        connection.duck.sql(single_select(connection.duck, sql))

    def _execute(self, connection: Workspace, sql: str) -> Cursor:
        named = self._declare(connection, sql)
        if not (plan := self._plan(connection, sql)):
            for remote in named:
                whole = standard(remote.reading, remote.dialect)
                self._move(connection, Part(exact(remote.shown), remote.source, whole, "", (remote.shown.full_name,)))
            return run_select(connection.duck, sql)
        for part in plan.parts:
            self._move(connection, part, plan.is_whole)
        return run_select(
            connection.duck, plan.rest, names=connection.duck.sql(single_select(connection.duck, sql)).columns
        )

    def _declare(self, workspace: Workspace, sql: str) -> list[Remote]:
        catalog, tree = self.catalog, outline_query(sql, self.dialect)
        nodes = list(tree.find_all(exp.Table)) if tree else []
        own_names = {cte.alias.lower() for cte in tree.find_all(exp.CTE)} if tree else set()
        for name in {node.name.lower() for node in nodes if not node.db} - own_names:
            if len(same := sorted(table.full_name for table in catalog if table.name.lower() == name)) > 1:
                raise QueryError(f"Several sources have a table {name}. Write {' or '.join(same)}.")
        tables = (catalog.table(node.name, node.db) for node in nodes)
        named = {table.full_name.lower(): table for table in tables if table}
        for table in named.values():
            workspace.declare(table, is_unique=catalog.table(table.name) is table)
        return [self._remotes[name] for name in named]

    def _plan(self, workspace: Workspace, sql: str) -> Plan | None:
        """With its tables made. None unless DuckDB reads the rest as giving the columns that the query gives."""
        wanted = workspace.duck.sql(single_select(workspace.duck, sql)).types
        translator = Translator(self._remotes, workspace.evaluate)
        with suppress(CannotPlan, duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException):
            plan = Planner(self.catalog, translator, workspace.binds, self._row_counts()).plan(sql)
            for part in plan.parts:
                columns = (f"c{n} {kind}" for n, kind in enumerate(workspace.duck.sql(part.in_duckdb).types))
                workspace.duck.execute(f"CREATE TEMP TABLE {part.name} ({', '.join(columns)})")
            found = workspace.duck.sql(plan.rest).types
            if found == wanted:
                return plan
            if len(found) == len(wanted):  # A sum of sums is wider than a sum.
                items = ", ".join(f"CAST(#{n} AS {kind})" for n, kind in enumerate(wanted, 1))
                return Plan(plan.parts, f"SELECT {items} FROM ({plan.rest})", plan.is_whole)
        return None

    def _row_counts(self) -> dict[str, float]:
        """A table whose size is not known may be large."""
        if not self._sizes:
            self._sizes = {name: math.inf if one.rows is None else one.rows for name, one in self.table_stats().items()}
        return self._sizes

    def _move(self, workspace: Workspace, part: Part, is_whole: bool = False) -> None:
        member, ran = self.members[part.source], _ran.get()
        room = self.options.max_rows_moved - workspace.rows_moved
        try:
            is_too_large = not is_whole and self._counts_more(workspace, part, room)
            rows = (
                0
                if is_too_large
                else workspace.fill(part.name, member, part.sql, workspace.max_rows if is_whole else room + 1)
            )
        except (DatabaseUnavailable, QueryTimeout, QueryNotAllowed):
            raise
        except QueryError as error:
            raise QueryError(f"In the source {part.source}: {error}") from error
        if is_too_large or (rows > room and not is_whole):
            raise QueryNotAllowed(
                f"Refused: the query would move more than {self.options.max_rows_moved:,} rows out of its sources, "
                f"most of them from {part.tables[0]}. Filter or add up its rows first, or raise `max_rows_moved`. "
                "For larger joins across sources, use Trino."
            )
        workspace.rows_moved += rows
        if ran is not None:
            ran.append(SourceQuery(source=part.source, sql=part.sql, rows=rows))

    def _counts_more(self, workspace: Workspace, part: Part, room: int) -> bool:
        """Counting is quicker than moving. It would double the work of adding up, and the bill."""
        member = self.members[part.source]
        is_large = any(room < self._row_counts()[name] < math.inf for name in part.tables)
        if (
            not is_large
            or member.database.is_billed
            or re.search(r"GROUP BY|DISTINCT|LIMIT|HAVING|\w\(", part.in_duckdb)
        ):
            return False
        counting = standard(
            f"SELECT count(*) FROM (SELECT 1 AS one FROM (the_part) AS a LIMIT {room + 1}) AS b", member.catalog.dialect
        )
        return workspace.count(member, counting.replace("the_part", part.sql)) > room

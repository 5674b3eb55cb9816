"""One caller's access to one catalog.

A table with hidden columns or a row rule is replaced by a subquery of the rest, so no `*`, whole-row value or join can
reach more. Whatever is not a visible table is refused, system catalogs too.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from sqlglot import exp

from text2sql.errors import QueryNotAllowed
from text2sql.language.words import words
from text2sql.sql.access.columns import Shown, narrowed, shown_by
from text2sql.sql.access.derived import has_name
from text2sql.sql.access.grants import Grant, Rights
from text2sql.sql.access.refusals import only_compares, refuse_ways_around
from text2sql.sql.access.rewriting import MARK, ROW, Use, name_of, rewritten, tables_in
from text2sql.sql.access.rows import Rows, Unprovable
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import quote
from text2sql.sql.outline import outline_query

ECHOED_QUERY = re.compile(r"(?s)\s*LINE \d+:.*")


class Access:
    def __init__(self, whole: Catalog, namespace: Grant, rights: Rights | None, functions: Iterable[str]) -> None:
        """`functions` are the database's own, which may read anything. Raises ConfigError."""
        self._whole, self._functions = whole, {name.lower() for name in functions}
        self.rights = rights or Rights((Grant(),))
        grants = self.rights.grants
        self._rows = Rows(whole, namespace, grants, dict(self.rights.attributes), self._functions)
        self._grants: dict[str, tuple[Grant, ...]] = {}
        """By table, those whose rows it has."""
        self._limited: set[str] = set()
        by_grant = {grant: shown_by(grant, whole, self._functions) for grant in grants}
        shown: Shown = {}
        for name, columns in shown_by(namespace, whole, self._functions).items():
            table = whole.table(name)
            if table and (own := columns & self._granted(table, by_grant)):
                shown[name] = own
        tables = (narrowed(table, shown) for table in whole if table.full_name in shown)
        self.catalog = whole.with_tables(tables, only=True)

    @property
    def limits_rows(self) -> bool:
        return bool(self._limited or self.rights.database_role)

    def is_limited(self, table: Table) -> bool:
        """Whether it may have rows that the caller cannot see."""
        return table.full_name in self._limited or bool(self.rights.database_role)

    @property
    def errors_may_quote_other_rows(self) -> bool:
        return bool(self._limited) and not self._rows.fence

    def names_hidden(self, text: str, table: Table | None = None) -> bool:
        """Without a table it goes by words, so that `Home phone` counts for `home_phone`."""
        if table and (whole := self._whole.table(table.full_name)):
            hidden = (column.name for column in whole.columns if not table.column(column.name))
            return any(has_name(text, name) for name in hidden)
        said = _phrase(text)
        return any(name in said for name in self._hidden_names)

    def confined(self, sql: str, tree: exp.Expr) -> str:
        """`sql` as it may run. Raises QueryError, in words that do not tell hidden from absent."""
        dialect = self._whole.dialect
        refuse_ways_around(tree, dialect, self._functions, self._has_hidden_columns)
        is_fenced = bool(self._limited) and not only_compares(tree, dialect)

        def read(visible: Table, use: Use) -> str | None:
            table = self._whole.table(visible.full_name) or visible
            is_cut = len(visible.columns) < len(table.columns)
            if not is_cut and table.full_name not in self._limited:
                return None
            if use.row_ids and (table.is_view or table.primary_key != visible.primary_key or _takes_all_columns(tree)):
                raise QueryNotAllowed(
                    f"Refused: {use.row_ids[0]} cannot be read here. Name the columns, and use a key."
                )
            names = [*(quote(one.name, dialect) for one in visible.columns), *(f"{id} AS {id}" for id in use.row_ids)]
            items = ", ".join(names)
            limited = self._rows.query(table, self._grants[table.full_name], items, use, is_fenced=is_fenced)
            source = ("ONLY " if use.only else "") + name_of(table, use, self._whole)
            return limited or f"SELECT {items} FROM {source} {ROW}{use.sample}"

        return rewritten(sql, tree, self.catalog, read)

    def column_names(self, sql: str, names: Sequence[str]) -> tuple[str, ...]:
        """An engine names a subquery's column for its text, which now has the rule in it."""
        ours = [position for position, name in enumerate(names) if MARK in name and name not in sql]
        tree = outline_query(sql, self._whole.dialect) if ours else None
        items = tree.selects if isinstance(tree, exp.Query) else []
        written = [item for item in items if not item.alias and any(tables_in(item))]
        restored = list(names)
        for number, position in enumerate(ours):
            is_known = len(written) == len(ours)
            restored[position] = written[number].sql(self._whole.dialect) if is_known else f"column{position + 1}"
        return tuple(restored)

    def told(self, message: str) -> str:
        """An engine's error, without the rewritten query."""
        lines = ECHOED_QUERY.sub("", message).splitlines()
        return "\n".join(line for line in lines if ROW not in line) or "The query failed."

    @cached_property
    def _hidden_names(self) -> set[str]:
        visible = {_phrase(name) for table in self.catalog for name in table.all_names}
        hidden = {_phrase(name) for table in self._whole for name in table.all_names} - visible
        return hidden | {_phrase(table.name) for table in self._whole if not self.catalog.table(table.full_name)}

    def _granted(self, table: Table, by_grant: dict[Grant, Shown]) -> set[str]:
        """Roles add up, but a column is never seen in rows for which no one role shows it."""
        rows: dict[Grant, str | None] = {}
        for grant, shown in by_grant.items():
            with suppress(Unprovable):
                if table.full_name in shown:
                    rows[grant] = self._rows.query(table, (grant,), "*", Use())
        grants = tuple(grant for grant in rows if rows[grant] is None) or tuple(rows)
        if not grants:
            return set()
        if table.is_view and rows[grants[0]] is not None and not self._rows.add_up_in(table, grants):
            return set()
        self._grants[table.full_name] = grants
        if rows[grants[0]] is not None:
            self._limited.add(table.full_name)
        columns = [by_grant[grant][table.full_name] for grant in grants]
        return set.union(*columns) if len({rows[grant] for grant in grants}) == 1 else set.intersection(*columns)

    def _has_hidden_columns(self, name: str) -> bool:
        named = (table for table in self._whole if table.name.lower() == name.lower())
        return any(len(getattr(self.catalog.table(t.full_name), "columns", ())) < len(t.columns) for t in named)


def _phrase(text: str) -> str:
    return f" {' '.join(words(text))} "


def _takes_all_columns(tree: exp.Expr) -> bool:
    has_star = any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
    return has_star or any(join.method for join in tree.find_all(exp.Join))

"""Whether someone else's query may be shown to a caller: a verified example, one from the log, or a shared one.

`WHERE customer = 'Acme'` tells of a row. It is shown only if the caller can see a row that has that value.
"""

import re
from collections.abc import Callable, Iterator

from sqlglot import exp

from text2sql.db.result import Result
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.knowledge.log.parts import OTHER_LITERALS
from text2sql.language.english.dates import IN_DATE_FORMATS
from text2sql.sql.access import Access
from text2sql.sql.bind import Binding, bind
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import exact, literal, standard

SAYS_NOTHING = re.compile(
    rf"(?i)[\W\d]{{0,3}}|\d{{4}}(-\d\d){{1,2}}([ T][\d:.]+)?%?"
    rf"|([\s:/,.+-]|%\w|\d{{1,3}}\b|\b({IN_DATE_FORMATS})\b){{1,40}}+"
)
"""A sign, a small number, a date, a date's format or a length of time."""
LONG_NUMBER = 5

Place = tuple[Table, Column]


class Quoting:
    def __init__(self, access: Access, query: Callable[[str], Result]) -> None:
        """`query` reads as the caller."""
        self._access, self._query = access, query
        self._known: dict[str, bool] = {}

    def may_show(self, sql: str, said: str = "") -> bool:
        """`said` is a text that the caller is shown anyway."""
        binding = bind(sql, self._access.catalog)
        if binding is None or binding.unknown_tables or binding.unknown_columns:
            return False
        if not any(source.table and self._access.is_limited(source.table) for source in binding.sources):
            return True
        places = {id(one.node): (one.table, one.column) for one in binding.references if one.table and one.column}
        for node, text in _values_in(binding):
            if text.strip("%").casefold() in said.casefold():
                continue
            holder = node.find_ancestor(exp.Predicate, exp.Case, exp.Select) or node
            compared = (
                [] if isinstance(holder, exp.Select) else [c for c in holder.find_all(exp.Column) if c is not node]
            )
            own = [places[id(column)] for column in compared if id(column) in places]
            if own and len(own) == len(compared) and not any(self._access.is_limited(table) for table, _ in own):
                continue
            if _may_be_a_cell(node, text, own) and not any(self.holds(*one, text) for one in own or places.values()):
                return False
        return True

    def holds(self, table: Table, column: Column, text: str) -> bool:
        test = f"lower(CAST({exact(column)} AS TEXT)) LIKE lower({literal(f'%{text}%')})"
        if column.is_number and re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            test = f"{exact(column)} = {text}"
        sql = standard(f"SELECT 1 AS one FROM {exact(table)} WHERE {test} LIMIT 1", self._access.catalog.dialect)
        if sql not in self._known:
            try:
                self._known[sql] = bool(self._query(sql).rows)
            except DatabaseUnavailable:
                return False
            except QueryError:
                self._known[sql] = False
        return self._known[sql]


def _values_in(binding: Binding) -> Iterator[tuple[exp.Expr, str]]:
    for node in binding.tree.find_all(exp.Literal, *OTHER_LITERALS):
        yield node, node.name
    for reference in binding.references:
        if not reference.known:  # SQLite reads an unknown "word" as text.
            yield reference.node, reference.node.name


def _may_be_a_cell(node: exp.Expr, text: str, compared: list[Place]) -> bool:
    """A threshold is none, and nor is a label such as `THEN 'large'`. A number is one if it picks a row by its key."""
    if node.is_number:
        is_key = any(column.name in _keys_of(table) for table, column in compared)
        return isinstance(node.parent, exp.EQ | exp.NEQ | exp.In) and (is_key or len(text) >= LONG_NUMBER)
    is_label = isinstance(node.parent, exp.Coalesce) or node.arg_key in ("true", "false", "default")
    return not SAYS_NOTHING.fullmatch(text) and not (is_label and not node.find_ancestor(exp.Predicate))


def _keys_of(table: Table) -> set[str]:
    return {*table.primary_key, *(name for key in table.foreign_keys for name in key.columns)}

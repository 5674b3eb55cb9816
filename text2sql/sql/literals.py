"""The filters that compare a stored column with text, and whether the column holds that text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from text2sql.sql.bind import Reference, Source
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import exact, literal
from text2sql.sql.probe import loosely
from text2sql.sql.query import Query

MAX_COLUMNS = 40


@dataclass
class TextFilter:
    """`column = 'text'`, `<>`, or one item of an IN list."""

    test: exp.Expr
    reference: Reference
    source: Source
    table: Table
    column: Column
    node: exp.Expr
    text: str

    @property
    def name(self) -> str:
        return f"{self.table.name}.{self.column.name}"

    @property
    def texts(self) -> list[exp.Expr]:
        return self.test.expressions if isinstance(self.test, exp.In) else [self.node]

    def compare_with(self, values: Sequence[exp.Expr]) -> None:
        if len(values) == 1 or isinstance(self.test, exp.In):
            self.node.replace(list(values) if len(values) > 1 else values[0])
        else:
            self.replace_test(exp.In(this=self.reference.node, expressions=list(values)))

    def replace_test(self, test: exp.Expr) -> None:
        self.test.replace(exp.Not(this=test) if isinstance(self.test, exp.NEQ) else test)


def unmatched(query: Query) -> Iterator[TextFilter]:
    """The filters whose text is provably not in their column."""
    return (one for one in text_filters(query) if holds(query, one.table, one.column, one.text) is False)


def text_filters(query: Query) -> Iterator[TextFilter]:
    for test in query.tree.find_all(exp.EQ, exp.NEQ, exp.In):
        left, others = test.this, test.expressions if isinstance(test, exp.In) else [test.expression]
        if not isinstance(test, exp.In) and query.text(left) is not None:
            left, others = others[0], [left]
        found = query.stored(left)
        if not (found and found.source and found.table and found.column):
            continue
        for node in others:
            text = query.text(node)
            if text and text.strip():
                yield TextFilter(test, found, found.source, found.table, found.column, node, text)


def holds(query: Query, table: Table, column: Column, text: str) -> bool | None:
    """The engine compares, so a collation or a number written as text counts."""
    if text in query.probe.profiled_texts(table, column):
        return True
    name, source = exact(column), exact(table)
    # A strict engine would fail to convert the text.
    if column.type.upper().startswith("ENUM") or (column.is_number and any(map(str.isalpha, text))):
        name = f"CAST({name} AS TEXT)"
    rows = query.look(f"SELECT 1 FROM {source} WHERE {name} = {literal(text)} LIMIT 1")
    return None if rows is None else bool(rows)


def spellings(query: Query, table: Table, column: Column, text: str) -> Sequence[str]:
    """The stored values that differ from `text` in case, accents or spacing, if at all."""
    if (values := query.probe.values(table, column)) is not None:
        return values.get(loosely(text), ())
    sql = f"SELECT DISTINCT CAST({exact(column)} AS TEXT) FROM {exact(table)} WHERE {_alike(column, text)}"
    return [row[0] for row in query.look(sql, 10) or ()]


def holders(query: Query, table: Table, text: str) -> list[Column]:
    """The columns of `table` that store `text`, however it is spelt."""
    columns = [column for column in table.columns if column.is_text or not column.type][:MAX_COLUMNS]
    query.probe.read_values(table, columns)
    known = {column: query.probe.values(table, column) for column in columns}
    large = [column for column in columns if known[column] is None]
    tests = (f"max(CASE WHEN {_alike(column, text)} THEN 1 ELSE 0 END)" for column in large)
    rows = query.look(f"SELECT {', '.join(tests)} FROM {exact(table)}") if large else None
    found = {column for column, is_held in zip(large, rows[0] if rows else (), strict=False) if is_held}
    return [column for column in columns if column in found or loosely(text) in (known[column] or ())]


def _alike(column: Column, text: str) -> str:
    return f"replace(lower(CAST({exact(column)} AS TEXT)), ' ', '') = replace(lower({literal(text)}), ' ', '')"

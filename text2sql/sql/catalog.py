"""What a database holds, as plain data."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, Self

from pydantic import Field

from text2sql.base.frozen import Frozen

MIXED_UNITS = "Its cells had different units"
"""How the comment on such a column of a data file begins."""
TITLE = re.compile("Its title is “[^”]*”[.] ?")
"""In the comment on a table of a data file. It was a cell, so it is withheld with the values."""


class Fact(Frozen):
    """Something that a new colleague would need to be told about a table or a column."""

    source: Literal["profile", "dbt", "log"]
    text: str
    """A short phrase for a prompt, such as "unix seconds" or "deprecated; use fct_orders"."""
    quotes_values: bool = False
    """It holds a cell, or a literal that may be one, so it is withheld with the values."""
    sql: str = ""
    """Of the log's usual filter or formula, with each column's table before it."""
    name: str = ""
    """Of such a formula."""


class _Described(Frozen):
    described_in: str = Field("", exclude=True, repr=False)
    """Where its comment was last changed, if not in the database."""

    def described(self, comment: str, where: str) -> Self:
        return self if comment == vars(self)["comment"] else self.replace(comment=comment, described_in=where)


class Column(_Described):
    name: str
    type: str = ""
    """As the engine names it. SQLite allows none."""
    comment: str = ""
    examples: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    shows_facts: bool = True
    """A note can turn them off."""
    formula: str = Field("", exclude=True, repr=False)
    """Of a generated column, on a server."""

    @property
    def is_integer(self) -> bool:
        return bool(re.match(r"(?i)(unsigned |u)?(tiny|small|medium|big ?|huge)?int(eger|\d+)?\b(?!\[)", self._kind))

    @property
    def is_number(self) -> bool:
        return self.is_integer or bool(re.match(r"(?i)real|floa|doub|(big)?num|dec", self._kind))

    @property
    def is_text(self) -> bool:
        is_nested = self.type.endswith("]") or re.match(r"(?i)(array|map|struct|tuple|row|nested)[<(]", self._kind)
        return bool(re.search(r"(?i)char|text|clob|string|^enum", self._kind)) and not is_nested

    @property
    def is_date(self) -> bool:
        return self._kind.lower().startswith(("date", "timestamp"))

    @property
    def _kind(self) -> str:
        """ClickHouse wraps a type, as in `LowCardinality(Nullable(String))`."""
        return self.type.removeprefix("LowCardinality(").removeprefix("Nullable(")


class ForeignKey(Frozen):
    columns: tuple[str, ...]
    table: str
    """The full name of the table that is referred to."""
    references: tuple[str, ...]
    is_inferred: bool = False


class Table(_Described):
    name: str
    schema_name: str = ""
    """Empty for the default schema."""
    columns: tuple[Column, ...] = ()
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    comment: str = ""
    is_view: bool = False
    ddl: str = ""
    definition: str = ""
    """A server's text of a view."""
    ancestors: tuple[str, ...] = Field((), exclude=True, repr=False)
    """By PostgreSQL's INHERITS, the tables through which its rows can be read too."""
    descendants: tuple[str, ...] = Field((), exclude=True, repr=False)
    reads_indirectly: tuple[str, ...] = Field((), exclude=True, repr=False)
    """Of a view: the tables whose rows it gets by way of one that is not in the catalog, such as a partition."""
    columns_left_out: int = 0
    facts: tuple[Fact, ...] = ()
    shows_facts: bool = True
    synonyms: tuple[str, ...] = ()
    """More words by which to find it, such as the names that past queries give to formulas on it."""
    standing: float = 0.0
    """From -1 to 1: how readily it is chosen among tables that are alike. A mart's is high, a stale copy's low."""

    @property
    def full_name(self) -> str:
        return f"{self.schema_name}.{self.name}" if self.schema_name else self.name

    @property
    def short_name(self) -> str:
        """Loaders that put many sources in one schema name their tables `source__table`."""
        return self.name.partition("__")[2] or self.name

    @property
    def group(self) -> str:
        return ".".join(filter(None, [self.schema_name, self.name.removesuffix(self.short_name).rstrip("_")]))

    @property
    def all_facts(self) -> list[Fact]:
        """Its own and its columns'."""
        return [*self.facts, *(fact for column in self.columns for fact in column.facts)]

    @property
    def all_names(self) -> list[str]:
        """Its own and its columns'."""
        return [self.name, *(column.name for column in self.columns)]

    def keeping_facts(self, keep: Callable[[Fact], bool]) -> "Table":
        columns = tuple(
            column.replace(facts=tuple(filter(keep, column.facts))) if column.facts else column
            for column in self.columns
        )
        return self.replace(columns=columns, facts=tuple(filter(keep, self.facts)))

    def without_values(self) -> "Table":
        table = self.keeping_facts(lambda fact: not fact.quotes_values).replace(comment=TITLE.sub("", self.comment))
        return table.replace(columns=tuple(one.replace(examples=()) if one.examples else one for one in table.columns))

    def column(self, name: str) -> Column | None:
        folded = name.lower()
        return next((column for column in self.columns if column.name.lower() == folded), None)


class Catalog:
    """Tables by full name, whatever the case."""

    def __init__(
        self,
        tables: Iterable[Table],
        dialect: str,
        warnings: Iterable[str] = (),
        default_schema: str = "main",
        rules: Iterable[str] = (),
    ) -> None:
        self._tables = {table.full_name.lower(): table for table in tables}
        self.dialect = dialect
        self.warnings = tuple(warnings)
        self.default_schema = default_schema
        self.rules = tuple(rules)
        """What the team wants of every query."""

    def __iter__(self) -> Iterator[Table]:
        return iter(self._tables.values())

    def __len__(self) -> int:
        return len(self._tables)

    def table(self, name: str, schema: str = "") -> Table | None:
        is_default = schema.lower() in ("", self.default_schema.lower())
        return self._tables.get((name if is_default else f"{schema}.{name}").lower())

    def with_tables(
        self, tables: Iterable[Table], warnings: Iterable[str] = (), rules: Iterable[str] = (), only: bool = False
    ) -> "Catalog":
        """With `only`, the earlier warnings go, since they may name the tables that are left out."""
        kept = () if only else self.warnings
        return type(self)(tables, self.dialect, (*kept, *warnings), self.default_schema, (*self.rules, *rules))


class CatalogOfSources(Catalog):
    """Each source is a schema. A table whose name is unique needs no schema."""

    def table(self, name: str, schema: str = "") -> Table | None:
        if found := super().table(name, schema):
            return found
        named = [] if schema else [table for table in self if table.name.lower() == name.lower()]
        return named[0] if len(named) == 1 else None

"""What a question can name, and a query in those terms."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlglot import exp

from text2sql.dates.calendar import DateRange
from text2sql.errors import Text2SQLError
from text2sql.language.english.dates import BEFORE_A_PHRASE

PLACEHOLDER = re.compile(r"\bcompiled_(\d+)_")
GRAINS = ("day", "week", "month", "quarter", "year")


class MetricError(Text2SQLError):
    """This query cannot be compiled from the definitions."""


@dataclass(frozen=True)
class TimeColumn:
    """The time dimension by which a metric is filtered and grouped."""

    model: str
    name: str
    expression: str
    has_rivals: bool
    """The semantic model has other time dimensions."""


@dataclass(frozen=True)
class Metric:
    name: str
    description: str
    phrases: tuple[str, ...]
    """Its name, label and synonyms."""
    is_additive: bool
    """The sum over any groups is its value for the whole."""
    is_total: bool
    """A sum or a count, so that "total" adds nothing to its name."""
    is_cumulative: bool
    models: frozenset[str]
    times: tuple[TimeColumn, ...] = ()
    formula: str = ""
    """As in "It is sum(amount), in sales."."""
    ratio: tuple[str, ...] = ()
    """The two metrics of which it is the plain ratio."""
    is_count: bool = False
    """It answers "how many", and not "how much"."""


@dataclass(frozen=True)
class Dimension:
    name: str
    """As the answer's column is named."""
    path: str
    """MetricFlow's name, with the entities that lead to it."""
    kind: str
    """categorical, time or entity."""
    phrases: tuple[str, ...] = ()
    description: str = ""
    model: str = ""
    expression: str = ""
    label: str = ""
    """Of an entity: the dimension that holds its name, if there is one."""


@dataclass(frozen=True)
class MetricQuery:
    metrics: tuple[str, ...]
    group_by: tuple[str, ...] = ()
    """Dimensions and grains."""
    filters: tuple[exp.Expr, ...] = ()
    """Conditions on dimensions and grains."""
    dates: DateRange | None = None
    descending: bool | None = None
    """Ranks by the first metric. Otherwise the rows are in the order of their groups."""
    limit: int | None = None
    keys: tuple[str, ...] = ()
    """Entities to group by without showing them, so that two shops of one name stay two rows."""


class Compiled(NamedTuple):
    sql: str
    queries: tuple[MetricQuery, ...] = ()
    """Empty for a model's own SQL on the real tables."""
    around: str = ""
    """The model's query on the virtual table, with a table named by `PLACEHOLDER` for each of `queries`."""
    sureness: float | None = None
    """The model's, of that query."""

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for query in self.queries for name in query.metrics))


class DimensionValues(NamedTuple):
    dimension: Dimension
    values: tuple[str, ...]

    def without_values(self) -> "DimensionValues":
        return self._replace(values=())


@dataclass
class Match:
    """What a question names."""

    metrics: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    """The dimensions and grains that the question names, other than to say where a value is from."""
    split_by: list[str] = field(default_factory=list)
    """Those of them that follow "by"."""
    named: list[str] = field(default_factory=list)
    """The metrics whose whole name, of several words, is in the question."""
    values: dict[str, list[str]] = field(default_factory=dict)
    dates: DateRange | None = None
    """The one range that holds for the whole question, if there is one."""
    partial_dates: DateRange | None = None
    """The one range, if it may be a name or hold for only a part, as in "last month's share of all-time revenue"."""
    keys: dict[str, str] = field(default_factory=dict)
    """For a group that stands for an entity, such as `shop_name` for "by shop", that entity."""
    query: MetricQuery | None = None
    """Set if no word of meaning is left over."""

    def without_dates(self, question: str) -> str:
        """The question less the phrase that `dates` was read from."""
        question = " ".join(question.split())
        return re.sub(BEFORE_A_PHRASE + re.escape(self.dates.text), "", question, count=1) if self.dates else question

    def without_values(self) -> "Match":
        return replace(self, values={}, query=None)

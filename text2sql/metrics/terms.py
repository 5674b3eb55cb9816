"""What a question can name, and a query in those terms."""

from dataclasses import dataclass

from sqlglot import exp

from text2sql.dates.calendar import DateRange
from text2sql.errors import Text2SQLError

GRAINS = ("day", "week", "month", "quarter", "year")


class MetricError(Text2SQLError):
    """This query cannot be compiled from the definitions."""


@dataclass(frozen=True)
class Metric:
    name: str
    description: str
    phrases: tuple[str, ...]
    """Its name, label and synonyms."""
    is_additive: bool
    """The sum over any groups is its value for the whole."""
    is_total: bool
    """A sum or a count, so that "total" or "how many" adds nothing to its name."""
    is_cumulative: bool
    models: frozenset[str]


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

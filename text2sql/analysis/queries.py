"""The SQL of an analysis. Each number that it reports is a cell of one of these queries."""

import datetime as dt
from dataclasses import dataclass, replace

from sqlglot import exp

from text2sql.analysis.change import Dimension, Measure, Member, Part, Period
from text2sql.metrics.terms import Compiled, MetricQuery
from text2sql.source.view import View
from text2sql.sql.describe import quote
from text2sql.sql.explanation import explain

AMOUNTS = """SELECT part AS {name}, earlier, later, later - earlier AS difference
FROM (
  SELECT part, SUM(amount_0) AS earlier, SUM(amount_1) AS later
  FROM ({both}) AS periods
  GROUP BY part
) AS parts
ORDER BY later - earlier {direction}, 1"""

# With w a part's share of the base, r its own ratio and R the whole's, each taken at the mean of the two periods:
# mix = (w1 - w0) * (r - R) and rate = w * (r1 - r0). Over all parts, mix and rate add up to R1 - R0.
RATIOS = """SELECT part AS {name}, earlier, later, earlier_share, later_share, mix, difference - mix AS rate, difference
FROM (
  SELECT part, earlier, later, earlier_share, later_share,
    (later_share - earlier_share) * (COALESCE((earlier + later) / 2, earlier, later, whole) - whole) AS mix,
    gain - (later_share - earlier_share) * whole AS difference
  FROM (
    SELECT part, amount_0 / NULLIF(base_0, 0) AS earlier, amount_1 / NULLIF(base_1, 0) AS later,
      base_0 / SUM(base_0) OVER () AS earlier_share, base_1 / SUM(base_1) OVER () AS later_share,
      amount_1 / SUM(base_1) OVER () - amount_0 / SUM(base_0) OVER () AS gain,
      (SUM(amount_0) OVER () / SUM(base_0) OVER () + SUM(amount_1) OVER () / SUM(base_1) OVER ()) / 2 AS whole
    FROM (
      SELECT part, 1e0 * SUM(amount_0) AS amount_0, 1e0 * SUM(amount_1) AS amount_1,
        1e0 * SUM(base_0) AS base_0, 1e0 * SUM(base_1) AS base_1
      FROM ({both}) AS periods
      GROUP BY part
    ) AS sums
  ) AS shares
) AS parts
ORDER BY difference {direction}, 1"""


@dataclass(frozen=True)
class Queries:
    """Its methods may block, and raise MetricError."""

    measure: Measure
    view: View
    today: dt.date
    within: Part | None = None

    def totals(self, earlier: Period, later: Period) -> str:
        number = "1e0 * amount / NULLIF(base, 0)" if self.measure.is_ratio else "COALESCE(amount, 0)"
        rows = [
            f"SELECT '{period.start}' AS first_day, '{period.end - dt.timedelta(1)}' AS last_day, "
            f"{number} AS {self._name(self.measure.name)}\nFROM ({self._amounts(period)}) AS period_{index}"
            for index, period in enumerate((earlier, later))
        ]
        return "\nUNION ALL\n".join(rows) + "\nORDER BY 1"

    def days(self, period: Period, dimension: Dimension | None = None) -> str:
        """Its columns: the day, the member if there is a dimension, the amount, and a ratio's base."""
        return self._amounts(period, dimension, by_day=True)

    def without_filters(self) -> "Queries":
        """To tell a number that has stopped from data that has."""
        rows = self.measure.rows
        if rows:
            select = exp.maybe_parse(rows, into=exp.Select, dialect=self.view.dialect)
            select.set("where", None)
            rows = select.sql(self.view.dialect)
        return replace(self, measure=self.measure.replace(values={}, rows=rows))

    def parts(self, earlier: Period, later: Period, dimension: Dimension, has_fallen: bool) -> str:
        """The largest contribution comes first."""
        names = ("amount", "base") if self.measure.is_ratio else ("amount",)
        halves = []
        for own, period in enumerate((earlier, later)):
            cells = [
                f"{f'COALESCE({name}, 0)' if index == own else 0} AS {name}_{index}"
                for name in names
                for index in (0, 1)
            ]
            halves.append(
                f"\nSELECT part, {', '.join(cells)}\nFROM ({self._amounts(period, dimension)}) AS period_{own}\n"
            )
        template = RATIOS if self.measure.is_ratio else AMOUNTS
        name = self._name(dimension.name)
        return template.format(name=name, both="UNION ALL".join(halves), direction="ASC" if has_fallen else "DESC")

    def explanation(self, period: Period) -> str:
        """Of the measure in one period."""
        if self.measure.metrics:
            query = self._metric_query(self.measure.metrics[:1], (), period)
            metrics = self.view.metrics()
            return metrics.explain(Compiled(metrics.compile(query, self.today), (query,)))
        select = self._on_tables(period)
        if self.measure.is_ratio:
            select.set(
                "expressions", [exp.Div(this=exp.paren(select.selects[0]), expression=exp.paren(select.selects[1]))]
            )
        return explain(select.sql(self.view.dialect), self.view.known_catalog).text

    def _amounts(self, period: Period, dimension: Dimension | None = None, by_day: bool = False) -> str:
        measure, dialect = self.measure, self.view.dialect
        labels = [*(["on_day"] if by_day else []), *(["part"] if dimension else []), "amount", "base"]
        if measure.metrics:
            groups = (*(["day"] if by_day else []), *([dimension.column] if dimension else []))
            metrics = measure.metrics[1:] or measure.metrics
            compiled = self.view.metrics().compile(self._metric_query(metrics, groups, period), self.today)
            items = [
                f"{quote(name, dialect)} AS {label}" for name, label in zip((*groups, *metrics), labels, strict=False)
            ]
            return f"SELECT {', '.join(items)} FROM (\n{compiled}\n) AS metric"
        select = self._on_tables(period, dimension)
        texts = [*([measure.day] if by_day else []), *([dimension.column] if dimension else [])]
        keys: list[exp.Expr] = [exp.maybe_parse(text, dialect=dialect) for text in texts]
        named = zip([*keys, *select.selects], labels, strict=False)
        select.set("expressions", [exp.alias_(item.copy(), label) for item, label in named])
        return (select.group_by(*keys) if keys else select).sql(dialect)

    def _on_tables(self, period: Period, dimension: Dimension | None = None) -> exp.Select:
        dialect, within = self.view.dialect, self.within
        select = exp.maybe_parse(self.measure.rows, into=exp.Select, dialect=dialect)
        for join in dict.fromkeys(
            [*(within.dimension.joins if within else ()), *(dimension.joins if dimension else ())]
        ):
            select = select.join(join, dialect=dialect)
        select = select.where(self._in_period(period), dialect=dialect)
        if within:
            select = select.where(_is(exp.maybe_parse(within.dimension.column, dialect=dialect), within.member))
        return select

    def _in_period(self, period: Period) -> str:
        prefix = "" if self.view.dialect == "sqlite" else "DATE "  # Trino compares no date with a text.
        time = self.measure.time
        return f"{time} >= {prefix}'{period.start}' AND {time} < {prefix}'{period.end}'"

    def _metric_query(self, metrics: tuple[str, ...], groups: tuple[str, ...], period: Period) -> MetricQuery:
        filters: list[exp.Expr] = [exp.column(name).isin(*own) for name, own in self.measure.values.items()]
        if self.within:
            filters.append(_is(exp.column(self.within.dimension.column), self.within.member))
        return MetricQuery(metrics, groups, tuple(filters), period.as_range())

    def _name(self, name: str) -> str:
        return quote(name.replace(" ", "_"), self.view.dialect)


def _is(column: exp.Expr, member: Member) -> exp.Expr:
    return column.is_(exp.null()) if member is None else column.eq(exp.convert(member))

"""What a reader must know about the dates of a metric query: which date it goes by, and where the data ends."""

import datetime as dt
from collections.abc import Iterator

from text2sql.dates.calendar import DateRange
from text2sql.db.reader import DataReader
from text2sql.errors import QueryError
from text2sql.language.english.metrics import ARRIVALS, MILESTONE
from text2sql.metrics.sources import ModelSource
from text2sql.metrics.terms import GRAINS, Metric, MetricQuery, TimeColumn

PROBE_SECONDS = 2.0


class Coverage:
    def __init__(self, db: DataReader, sources: dict[str, ModelSource]) -> None:
        self._db = db
        self._sources = sources
        self._ends: dict[TimeColumn, tuple[dt.date, dt.date]] = {}

    def caveats(self, query: MetricQuery, metric: Metric) -> Iterator[str]:
        if query.dates is None and not set(query.group_by) & set(GRAINS):
            return
        for time in metric.times:
            # Revenue last month plainly goes by the day of the sale. A customer's spend might go by their first order.
            if time.has_rivals or (MILESTONE.search(time.name) and not ARRIVALS.search(metric.name)):
                yield f"The dates of {metric.name} are those of {time.model}.{time.name}."
            if query.dates and not metric.is_cumulative and (gap := self._gap(time, query.dates)):
                yield f"The data of {metric.name} {gap}."

    def _gap(self, time: TimeColumn, dates: DateRange) -> str:
        """The known ends are read again before they are reported, since a server's data grows."""
        if time in self._ends and not _outside(dates, *self._ends[time]):
            return ""
        sql = f"SELECT min({time.expression}), max({time.expression}) FROM {self._sources[time.model].sql}"
        try:
            first, last = self._db.query(sql, 1, PROBE_SECONDS).rows[0]
            if last is None:
                return f"has no dates in {time.model}.{time.name}"
            self._ends[time] = dt.date.fromisoformat(str(first)[:10]), dt.date.fromisoformat(str(last)[:10])
        except (QueryError, ValueError):
            return ""
        return _outside(dates, *self._ends[time])


def _outside(dates: DateRange, first: dt.date, last: dt.date) -> str:
    if dates.start and last < dates.start:
        return f"ends on {last}, before the dates that were asked for ({dates})"
    if dates.end and first >= dates.end:
        return f"begins on {first}, after the dates that were asked for ({dates})"
    return ""

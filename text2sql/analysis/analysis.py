"""The steps of an analysis, for its nodes."""

import datetime as dt
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from text2sql.analysis.change import CannotAnalyse, Change, Dimension, Measure, Part, Period, Split
from text2sql.analysis.framing import measure_of_query
from text2sql.analysis.periods import choose_periods, covered
from text2sql.analysis.queries import Queries
from text2sql.analysis.question import WEEK, Claim, read_question
from text2sql.analysis.report import describe, label
from text2sql.analysis.splitting import adds_up, candidates, day_of, leading, number, read_parts
from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.dates.calendar import DateRange
from text2sql.db.result import Result
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.language.english.questions import AROUND_A_SUBJECT
from text2sql.language.words import spoken
from text2sql.metrics.terms import MetricError
from text2sql.run.attempt import Attempt
from text2sql.run.context import RunContext
from text2sql.run.sections import Section
from text2sql.run.state import State

T = TypeVar("T")

MAX_MEMBERS = 1000
LARGEST = 3
MAX_DAILY_ROWS = 200_000
ABOUT_THE_PERIOD = ("empty_result", "partial_period", "last_day", "bare_column", "cut_tie", "odd_result")
"""Findings about the parts of the model's query that the analysis replaces."""


class Analysis:
    def __init__(self, state: State, context: RunContext) -> None:
        self._state, self._context, self._view, self._today = state, context, context.view, state.task.today
        self._cancelled = threading.Event()

    async def of_metric(self) -> State | None:
        """With no model, if each word of the question is accounted for, and the metric is a total or a plain ratio."""
        return await self._in_thread(self._of_metric)

    async def of_query(self, attempt: Attempt, named: Sequence[DateRange], claim: str) -> State:
        """`named` and `claim` are what the model says of the question, if anything. Raises CannotAnalyse."""

        def work() -> State:
            said = read_question(self._state.task.question, self._today, self._view)
            own: Claim = "fell" if claim == "fell" else "rose" if claim == "rose" else said.claim
            if len(named) == 2 and (named[0].start or dt.date.min) > (named[1].start or dt.date.min):
                own = ""  # The claim is about the earlier period.
            return self._compared(measure_of_query(attempt.sql, self._view), named or said.periods, own, attempt)

        return await self._in_thread(work)

    def subject(self) -> str:
        """The question without its why, its verb and its dates, for a model that would try to answer those."""
        task = self._state.task
        rest = read_question(task.question, task.today, self._view).rest
        return " ".join(AROUND_A_SUBJECT.sub("", rest).split()) or task.question

    def branches(self, most: int, is_drill: bool) -> list[State]:
        """A state for each dimension by which to split the change, or its leading part."""
        change = self._state.get(Change)
        lead = leading(change.splits) if change and is_drill else None
        if not (change and change.is_as_claimed) or (is_drill and (not lead or lead.effect == "mix")):
            return []
        dimensions = list(change.measure.dimensions[:most])
        if lead:
            dimensions = [
                one.dimension for one in change.splits if not one.problem and one.dimension != lead.part.dimension
            ]
        return [self._state.with_data(change.replace(dimension=one, within=lead and lead.part)) for one in dimensions]

    async def split(self) -> State:
        """In one of the `branches`."""
        change = self._state.get(Change)
        if not (change and (dimension := change.dimension)):
            return self._state
        split, section = await self._in_thread(lambda: self._split(change, dimension))
        state = self._state.with_data(change.replace(splits=(*change.splits, split) if split else change.splits))
        return state.replace(sections=(*state.sections, section)) if section else state

    def report(self) -> State:
        """With its text, and with the sections that it speaks of first."""
        change = self._state.get(Change)
        if change is None:
            return self._state
        first, drills = ([one for one in change.splits if one.is_drill == is_drill] for is_drill in (False, True))
        lead, inner = leading(first), leading(drills)
        titles = [_title(lead.part.dimension, None)] if lead else []
        titles += [_title(inner.part.dimension, lead.part)] if lead and inner else []
        totals, *others = self._state.sections
        others.sort(key=lambda section: titles.index(section.title) if section.title in titles else len(titles))
        return self._state.replace(text=describe(change), sections=(totals, *others))

    async def _in_thread(self, work: Callable[[], T]) -> T:
        def start(cancelled: threading.Event) -> T:
            self._cancelled = cancelled
            with self._view.kept_open():
                return work()

        return await in_thread_until_cancelled(start)

    def _run(self, sql: str, max_rows: int) -> Result:
        seconds = min(self._view.limits.timeout, self._context.run.budget.seconds_left)
        return self._view.query(sql, max_rows, seconds, self._cancelled)

    def _of_metric(self) -> State | None:
        task = self._state.task
        if not self._view.has_metrics or task.evidence or not task.stands_alone:
            return None
        said, metrics = read_question(task.question, self._today, self._view), self._view.metrics()
        match, _ = metrics.match(said.rest, self._today)
        if not match.query or len(match.metrics) != 1 or match.groups or match.query.dates:
            return None
        metric = metrics.by_name[match.metrics[0]]
        parts = [metrics.by_name.get(name) for name in metric.ratio] or [metric]
        if not all(part and part.is_total and not part.is_cumulative for part in parts):
            return None
        found = metrics.dimensions([metric.name])
        fixed = [name for name, values in match.values.items() if len(values) == 1]
        names = [one.dimension.name for one in sorted(found, key=lambda one: not one.values)]
        measure = Measure(
            name=spoken(metric.name),
            is_ratio=bool(metric.ratio),
            dimensions=tuple(
                Dimension(name=spoken(name).removesuffix(" name"), column=name) for name in names if name not in fixed
            ),
            metrics=(metric.name, *metric.ratio),
            values=match.values,
        )
        return self._compared(measure, said.periods, said.claim, Attempt(sql="", origin="measure_change"))

    def _compared(self, measure: Measure, named: Sequence[DateRange], claim: Claim, written: Attempt) -> State:
        queries = Queries(measure, self._view, self._today)
        earlier, later = choose_periods(named, self._today, self._view.calendar)
        try:
            around = Period(
                start=earlier.start - (earlier.end - earlier.start), end=later.end + (later.end - later.start)
            )
            days, unfiltered = self._days(queries, around), queries.without_filters()
            all_days = days if unfiltered.measure == measure else self._days(unfiltered, around)
            earlier, later, remarks = covered(earlier, later, [day for day, _, _ in all_days], self._today)
            if days and days[-1][0] < min(all_days[-1][0], later.end - WEEK):
                remarks.append(f"The last day with a row that counts is {days[-1][0]}, although the data goes on.")
            totals = self._run(sql := queries.totals(earlier, later), 2)
            explanation = f"{queries.explanation(later)}\nIt does the same for {earlier}, and compares the two."
        except DatabaseUnavailable:
            raise
        except (QueryError, MetricError) as error:
            raise CannotAnalyse(f"The number could not be worked out for each day. {error}") from error
        except (ValueError, TypeError) as error:
            raise CannotAnalyse(
                "The query must give a day, written as a date, and a number.", can_be_rewritten=True
            ) from error
        if any(row[2] is None for row in totals.rows):
            raise CannotAnalyse("The ratio has no base in one of the periods, so there is nothing to compare.")
        change = Change(
            measure=measure,
            earlier=earlier,
            later=later,
            claim=claim,
            totals=(number(totals.rows[0][2]), number(totals.rows[1][2])),
            days=tuple(
                one for one in days if earlier.start <= one[0] < earlier.end or later.start <= one[0] < later.end
            ),
            remarks=tuple(remarks),
        )
        assumed = [] if named else ["No period was read from the question, so it is taken to be about last month."]
        assumed += [] if len(named) == 2 else [f"{later} is compared with {earlier}."]
        attempt = Attempt(
            sql=sql,
            origin=written.origin,
            metrics=measure.metrics[:1],
            is_trusted=True,
            result=totals,
            findings=tuple(one for one in written.findings if one.rule not in ABOUT_THE_PERIOD),
            remarks=written.remarks.replace(
                assumptions=(*assumed, *written.remarks.assumptions), clarify=None, parts=()
            ),
            explanation=explanation,
        )
        section = Section.of(f"{measure.name.capitalize()} in the two periods", sql, totals, explanation)
        state = self._state.superseded_by(attempt).with_data(change)
        return state.replace(sections=(section,), dates=(earlier.as_range(), later.as_range()))

    def _days(self, queries: Queries, period: Period) -> list[tuple[dt.date, float, float]]:
        """Those with data. A metric's other days are filled in with 0."""
        rows = self._run(queries.days(period), MAX_DAILY_ROWS).rows
        kept = (row for row in rows if any(row[1:]) or not queries.measure.metrics)
        return sorted((day_of(day), number(sums[0]), number(sums[-1])) for day, *sums in kept)

    def _split(self, change: Change, dimension: Dimension) -> tuple[Split | None, Section | None]:
        """Neither, for a dimension that has one member."""
        within, is_ratio = change.within, change.measure.is_ratio
        queries = Queries(change.measure, self._view, self._today, within)
        totals = (within.earlier or 0, within.later or 0) if within else change.totals
        split = Split(dimension=dimension, is_drill=bool(within), total=totals[1] - totals[0])
        try:
            result = self._run(
                sql := queries.parts(change.earlier, change.later, dimension, split.total < 0), MAX_MEMBERS
            )
            parts = read_parts(result.rows, dimension, is_ratio)
            if result.truncated:
                return split.replace(problem=f"there are more than {MAX_MEMBERS:,} values"), None
            if len(parts) < 2:
                return None, None
            if not adds_up(parts, totals, is_ratio):
                return split.replace(problem="the parts do not add up to the whole"), None
            found = list(candidates(parts, None, change))
            if found:  # Only then are the days needed.
                daily = [
                    self._run(queries.days(one, dimension), MAX_DAILY_ROWS) for one in (change.earlier, change.later)
                ]
                if any(one.truncated for one in daily):
                    return split.replace(problem="there are too many values and days"), None
                found = list(candidates(parts, [*daily[0].rows, *daily[1].rows], change))
        except DatabaseUnavailable:
            raise
        except (QueryError, MetricError) as error:
            return split.replace(problem=f"the query failed ({str(error).splitlines()[0][:200]})"), None
        how = "with the effect of its share (mix) and of its own ratio (rate)" if is_ratio else "and the difference"
        explanation = f"For each {dimension.name}: {change.measure.name} in {change.earlier} and {change.later}, {how}."
        section = Section.of(_title(dimension, within), sql, result, explanation)
        return split.replace(
            mix=sum(part.mix for part in parts), candidates=tuple(found), largest=tuple(parts[:LARGEST])
        ), section


def _title(dimension: Dimension, within: Part | None) -> str:
    return f"Within {label(within)}, by {dimension.name}" if within else f"By {dimension.name}"

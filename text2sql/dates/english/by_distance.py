"""English phrases that count from today: "last week", "three days ago"."""

import re

from text2sql.dates.calendar import DAY, Span, one_day, shift
from text2sql.dates.english.words import Match, ends_phrase, moved, named_day, rule, unit_of, weekday_in
from text2sql.dates.grammar import Context
from text2sql.dates.numbers import number
from text2sql.language.english.dates import BEFORE_ANY_WEEKDAY, BEFORE_THE_PERIOD, OFFSETS, UNIT, UNIT_LETTERS, WEEKDAYS


@rule(r"(?:the )?(?:day (?P<side>before|after) )?(?P<name><today>)\b")
def _today(match: Match, context: Context) -> Span | None:
    if match["name"].lower() == "now" and not context.is_expected:
        return None
    return one_day(
        named_day(match["name"], context) + DAY * {"before": -1, "after": 1, "": 0}[(match["side"] or "").lower()]
    )


@rule(r"(?P<the>the )?(?P<which><which>) (?:full |whole |complete )?(?P<unit><unit>)\b(?! of\b)")
def _this_last_next(match: Match, context: Context) -> Span:
    unit, which = unit_of(match["unit"]), match["which"].lower()
    if which == "past" and unit not in ("day", "weekend"):
        return context.calendar.trailing(unit, 1, context.today)
    return context.calendar.relative(unit, OFFSETS[which], context.today)


@rule(r"the (?P<unit><unit>) (?:before (?:the )?last|(?P<next>after (?:the )?next))\b")
def _before_last(match: Match, context: Context) -> Span:
    return context.calendar.period(unit_of(match["unit"]), context.today, 2 if match["next"] else -2)


@rule(r"the (?P<unit>weekend|week|month|quarter|year)\b")
def _the_week(match: Match, context: Context) -> Span | None:
    is_meant = ends_phrase(match) and BEFORE_THE_PERIOD.search(match.string[: match.start()][-10:])
    return context.calendar.period(match["unit"].lower(), context.today) if is_meant else None


@rule(
    r"(?:the )?(?P<which><which>|trailing|rolling|latest) (?P<n><n>)[ -]?"
    r"(?P<whole>(?:full|whole|complete) )?(?P<unit><unit>)s?\b(?! of\b)"
)
def _last_n(match: Match, context: Context) -> Span:
    calendar, unit, count = context.calendar, unit_of(match["unit"]), number(match["n"])
    ahead = OFFSETS.get(match["which"].lower(), -1) > 0
    if (
        match["whole"]
        or unit not in ("day", "week", "fortnight", "month", "year")
        or "calendar" in match["unit"].lower()
    ):
        first, last = (1, count) if ahead else (-count, -1)
        return Span(calendar.period(unit, context.today, first).start, calendar.period(unit, context.today, last).end)
    if ahead:
        return Span(context.today + DAY, shift(context.today + DAY, unit, count))
    return calendar.trailing(unit, count, context.today)


@rule(r"within the (?:next|coming|upcoming) (?P<amount><amount>)")
def _within(match: Match, context: Context) -> Span:
    return Span(context.today, moved(context.today, match["amount"], 1))


@rule(r"(?:ttm|ltm)\b")
def _twelve_months(match: Match, context: Context) -> Span:
    return context.calendar.trailing("month", 12, context.today)


@rule(
    r"(?P<amount><amount>) (?:(?P<back>ago|back)|later)\b",
    r"(?P<amount><amount>) (?:(?P<back>before)|after|from) (?P<from><today>)\b",
)
def _ago(match: Match, context: Context) -> Span | None:
    if match[0].lower().endswith("later") and not ends_phrase(match):
        return None
    origin = match.groupdict().get("from") or ""
    day = moved(named_day(origin, context), match["amount"], -1 if match["back"] else 1)
    units = re.findall(UNIT, match["amount"], re.IGNORECASE)
    # "Revenue two months ago" means that month. "Since two months ago" starts on one day.
    is_period = len(units) == 1 and match["back"] and not origin and not context.is_expected
    return context.calendar.period(unit_of(units[0]) if is_period else "day", day)


@rule(
    r"(?:this |the )?(?P<unit><unit>)[ -](?:to[ -]date|so far)\b",
    r"so far this (?P<unit><unit>)\b",
    r"earlier (?:this|in the) (?P<unit><unit>)\b",
    r"(?P<letter>f?y|[wmq])td\b",
)
def _to_date(match: Match, context: Context) -> Span:
    unit = unit_of(match.groupdict().get("unit") or UNIT_LETTERS[match["letter"].lower()])
    start = context.calendar.period(unit, context.today).start
    return (
        Span(start, context.today)
        if match[0].lower().startswith("earlier")
        else context.calendar.to_date(start, context.today)
    )


@rule(r"(?:the )?(?:(?:rest|remainder)(?: of)?|later(?: in)?) (?:the |this |my |current )*(?P<unit><unit>)\b")
def _rest_of(match: Match, context: Context) -> Span:
    return Span(context.today, context.calendar.period(unit_of(match["unit"]), context.today).end)


@rule(
    r"(?P<which><which>) (?:week,? (?:on )?)?(?P<weekday><weekday>)",
    r"(?P<weekday><weekday>),? (?:of )?(?P<which><which>) week\b",
)
def _weekday_of_week(match: Match, context: Context) -> Span:
    offset = OFFSETS[match["which"].lower()]
    if offset < 0 and "week" not in match[0].lower():
        return weekday_in(Span(context.today - 7 * DAY, context.today), match["weekday"])
    return weekday_in(context.calendar.period("week", context.today, offset), match["weekday"])


@rule(r"(?P<which><which>) week,? (?:between|from) (?P<first><weekday>)(?:<to>| and )(?P<last><weekday>)")
def _weekdays_of_week(match: Match, context: Context) -> Span:
    week = context.calendar.period("week", context.today, OFFSETS[match["which"].lower()])
    return Span(weekday_in(week, match["first"]).start, weekday_in(week, match["last"]).end)


@rule(r"(?P<weekday><weekday>)")
def _weekday(match: Match, context: Context) -> Span | None:
    before = match.string[: match.start()][-10:].lower()
    is_meant = match[0].lower() in WEEKDAYS and ends_phrase(match) and not BEFORE_ANY_WEEKDAY.search(before)
    week = Span(context.anchor - 6 * DAY, context.anchor, floats=True)
    return weekday_in(week, match["weekday"]) if is_meant or context.is_expected else None

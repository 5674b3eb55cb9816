"""English phrases that name a place in the calendar: "3 March", "Q2 2024"."""

import datetime as dt
import re
from dataclasses import replace

from text2sql.dates.calendar import DAY, Span, one_day, part_of, shift
from text2sql.dates.english.words import (
    Match,
    day_number,
    ends_phrase,
    has_cue,
    in_month,
    is_a_count,
    month_number,
    rule,
    weekday_in,
    year_in,
)
from text2sql.dates.grammar import Context
from text2sql.dates.numbers import number
from text2sql.language.english.dates import ANY_MONTH, MONTH, MONTH_NAMES, OFFSETS, PLURAL_NOUN, WEEKDAYS, YEAR
from text2sql.language.english.numbers import TENS


@rule(
    r"(?:<weekday>,? )?(?P<month><month>)(?:\.? ?|[-/])(?P<day><day>)(?:(?:,? |[-/,])(?P<year><year>))?",
    rf"(?:<weekday>,? )?(?P<day><day>)(?:\.? (?:of )?|[-/])?{ANY_MONTH}",
    r"(?P<day>\d\d?)[-/](?P<month><month>)[-/](?P<year>\d{4}|\d\d)\b",
    r"(?P<year><year>)[-/ ](?P<month><month>)[-/ ](?P<day>\d\d?)\b",
)
def _day_of_month(match: Match, context: Context) -> Span | None:
    is_bare = not re.search(r"(?i)\d(?:st|nd|rd|th)|\bof\b|\d{4}", match[0])
    if is_bare and (is_a_count(match.string, match.start(), match.end()) or not match["month"]):
        return None
    if is_bare and match["month"] == "may" and not has_cue(match, context):
        return None
    if match["day"].isdigit() and int(match["day"]) > 31:
        return None
    return in_month(match, context, lambda month: part_of(month, "day", day_number(match["day"])))


@rule(
    rf"(?:from |between )?(?P<first><day>)(?:<to>|(?P<and> and ))(?P<last><day>) (?:of |in )?{ANY_MONTH}",
    r"(?:from |between )?(?P<month><month>)\.? (?:between )?(?P<first><day>)(?:<to>|(?P<and> and ))(?P<last><day>)"
    r"(?! ?<month>|[/.]\d)(?:,? (?P<year><year>))?",
    r"(?:from |between )(?P<first><day>)(?:<to>|(?P<and> and ))"
    r"(?P<month><month>) (?P<last><day>)(?:,? (?P<year><year>))?",
)
def _days_of_month(match: Match, context: Context) -> Span | None:
    first, last = day_number(match["first"]), day_number(match["last"])
    if not first < last <= 31 or (match["and"] and "between" not in match[0].lower()):
        return None
    return in_month(
        match, context, lambda month: Span(part_of(month, "day", first).start, part_of(month, "day", last).end)
    )


@rule(r"(?:(?P<weekday><weekday>),? )?the (?P<day><nth>|<n>)")
def _the_nth(match: Match, context: Context) -> Span | None:
    is_ordinal, day = match["day"][-2:].lower() in ("st", "nd", "rd", "th"), number(match["day"])
    if not (ends_phrase(match) and (match["weekday"] or has_cue(match, context))) and not (
        context.is_expected and is_ordinal
    ):
        return None
    days = [context.anchor - DAY * back for back in range(62)]
    if match["weekday"]:  # The weekday tells the coming one from the last.
        days = [
            one
            for one in (*days, *(context.anchor + DAY * n for n in range(31)))
            if WEEKDAYS[one.weekday()][:3] == match["weekday"][:3].lower()
        ]
    return next((replace(one_day(one), floats=True) for one in days if one.day == day), None)


@rule(
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<a>\d\d?)(?P=mark)(?P<b>\d\d?)(?!\d)",
    r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?:(?P=mark)|,)(?P<short>\d{4}|\d\d)(?![\d]|[-/.]\d)",
    r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?!\d|[-/.]\d)",
)
def _in_digits(match: Match, context: Context) -> Span | None:
    parts, month, day = match.groupdict(), int(match["a"]), int(match["b"])
    if not parts.get("year") and (month > 12 or (context.calendar.day_first and day <= 12)):
        month, day = day, month
    if year := parts.get("year") or parts.get("short"):
        return one_day(dt.date(context.full_year(int(year)), month, day))
    follows_on = match.string[: match.start()][-4:].lower().endswith(" on ")
    is_meant = (ends_phrase(match) or context.is_expected) and (follows_on or match["mark"] == "/")
    if not is_meant or is_a_count(match.string, match.start(), match.end()) or month > 12:
        return None
    return context.latest(lambda year: one_day(dt.date(year, month, day)))


@rule(r"(?P<year><year>) ?[-/.] ?(?P<n>1[0-2]|0?[1-9])(?!\d|[-/.]\d)", r"(?P<n>1[0-2]|0?[1-9]) ?[-/] ?(?P<year><year>)")
def _month_in_digits(match: Match, context: Context) -> Span | None:
    if is_a_count(match.string, match.start(), match.end()) or ("." in match[0] and not ends_phrase(match)):
        return None
    return part_of(context.year(number(match["year"])), "month", int(match["n"]))


@rule(
    rf"(?:the month of )?{MONTH}",
    r"(?P<year><year>) ?,? (?P<month><month>)",
    r"(?P<month><month>)(?: ?, |-| )(?P<year><year>|'\d\d|[4-9]\d\b)",
)
def _month(match: Match, context: Context) -> Span | None:
    name = match["month"]
    if not year_in(match, context) and not context.is_expected:
        is_a_name = re.match(r" [A-Z][a-z]", match.string[match.end() : match.end() + 3])
        is_unclear = name.lower() == "may" or name.lower() not in MONTH_NAMES
        if is_a_name or (is_unclear and not (has_cue(match, context) and (name.istitle() or ends_phrase(match)))):
            return None
    is_the_verb = name == "may" and match.start("month") > match.start() and not ends_phrase(match)
    return None if is_the_verb else in_month(match, context)


@rule(r"(?P<which><which>) (?P<month><month>)")
def _last_march(match: Match, context: Context) -> Span | None:
    if match["month"] == "may" and not ends_phrase(match):
        return None
    offset, month = OFFSETS[match["which"].lower()], month_number(match["month"])
    is_another_year = (month - context.today.month) * offset <= 0
    return part_of(context.year(context.today.year + (offset if is_another_year else 0)), "month", month)


@rule(
    rf"(?P<kind>f?q|h)(?P<n>[1-4])(?:(?:,? (?:of |in )?|[-/])?{YEAR}|\b)",
    rf"{YEAR}(?:,? |[-/])?(?P<kind>q|h)(?P<n>[1-4])\b",
    rf"(?:the )?(?P<n><nth>) (?P<kind>(?:fiscal )?quarter|half)\b(?:,? (?:of |in )?{YEAR}| of the year)?",
    rf"(?:the )?(?P<n>last|final) (?P<kind>quarter|half|month) (?:of|in) {YEAR}",
    rf"{YEAR},? (?:the )?(?P<n><nth>) (?P<kind>quarter|half)\b",
)
def _quarter_or_half(match: Match, context: Context) -> Span | None:
    kind = match["kind"].lower()
    unit = {"h": "half", "half": "half", "month": "month"}.get(kind, "quarter")
    place = -1 if match["n"].lower() in ("last", "final") else number(match["n"])
    year_of = context.calendar.fiscal_year if kind[0] == "f" else context.year
    if year := year_in(match, context):
        return part_of(year_of(year.start.year) if match["year"] else year, unit, place)
    if unit == "half" and not ends_phrase(match):
        return None
    return context.latest(lambda year: part_of(year_of(year), unit, place))


def _nth_week(whole: Span, place: int, context: Context) -> Span:
    """A week belongs to the month or year that has its fourth day, as in ISO 8601."""
    week = context.calendar.period(
        "week", whole.end - 4 * DAY if place < 0 else whole.start + 3 * DAY, max(place - 1, 0)
    )
    if week.start + 3 * DAY >= whole.end:
        raise ValueError("no such week")
    return week


@rule(rf"(?:the )?(?P<n><nth>|last) (?P<part>week|day|<weekday>) (?:of |in )?{ANY_MONTH}")
def _part_of_month(match: Match, context: Context) -> Span:
    place, part = -1 if match["n"].lower() == "last" else number(match["n"]), match["part"].lower()

    def take(month: Span) -> Span:
        if part == "week":
            return _nth_week(month, place, context)
        if part == "day":
            return part_of(month, "day", place)
        found = weekday_in(part_of(month, "week", place), part)
        return part_of(month, "day", (found.start - month.start).days + 1)

    return in_month(match, context, take)


@rule(rf"(?:the )?(?P<n><nth>|last) week (?:of |in )?{YEAR}", rf"week (?P<n>\d\d?)\b(?:,? (?:of |in )?{YEAR})?")
def _week_of_year(match: Match, context: Context) -> Span:
    place = -1 if match["n"].lower() == "last" else number(match["n"])
    if year := year_in(match, context):
        return _nth_week(year, place, context)
    return context.latest(lambda year: _nth_week(context.year(year), place, context))


@rule(rf"(?:the )?(?P<end>first|last) (?P<n><n>) (?P<unit>day|week|month|quarter)s (?:of|in) (?:{YEAR})")
def _first_n_of_year(match: Match, context: Context) -> Span | None:
    year, unit, count = year_in(match, context), match["unit"].lower(), number(match["n"])
    assert year
    if match["end"].lower() == "first":
        return Span(year.start, shift(year.start, unit, count))
    return Span(shift(year.end, unit, -count), year.end)


@rule(r"(?P<fiscal>fy|fiscal(?: year)?|financial year) ?'?(?P<fiscal_year>\d{4}|\d\d)(?!\d)")
def _fiscal_year(match: Match, context: Context) -> Span | None:
    return year_in(match, context)


@rule(r"(?P<named>(?:the |calendar )?year )?(?P<year><year>)(?![a-z])")
def _bare_year(match: Match, context: Context) -> Span | None:
    year, after = number(match["year"]), match.string[match.end() : match.end() + 30]
    if not match["named"]:
        if is_a_count(match.string, match.start(), match.end()) or not 1900 <= year < 2100:
            return None
        is_recent = context.today.year - 10 <= year <= context.today.year + 1
        counts_things = PLURAL_NOUN.match(after) and year % 100 == 0
        if counts_things or not (is_recent or has_cue(match, context) or match["year"][0].isalpha()):
            return None
    return context.year(year)


@rule(r"(?P<n>1\d|2[01])(?:th|st) century\b")
def _century(match: Match, context: Context) -> Span:
    first = 100 * (int(match["n"]) - 1)
    return Span(dt.date(first, 1, 1), dt.date(first + 100, 1, 1))


@rule(
    r"(?:the |'|(?<=in ))+(?P<n>(?:19|20)?\d0)'?s\b",
    rf"the (?:nineteen )?(?P<tens>{'|'.join(t[:-1] for t in TENS)})ies\b",
)
def _decade(match: Match, context: Context) -> Span:
    parts = match.groupdict()
    year = int(parts["n"]) if parts.get("n") else 1900 + number(f"{parts['tens']}y")
    if year <= 100:  # "The 20s" are the latest that have begun.
        year += 2000 if 2000 + year <= context.today.year else 1900
    return context.calendar.period("decade", dt.date(year, 1, 1))

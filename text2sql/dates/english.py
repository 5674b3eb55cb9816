"""English phrases for one stretch of time."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace

from text2sql.dates.calendar import DAY, WEEKDAYS, Span, one_day, part_of, shift
from text2sql.dates.grammar import Context, Grammar
from text2sql.dates.numbers import NUMBER, ORDINAL, TENS, YEAR_IN_WORDS, number

Match = re.Match[str]

MONTH_NAMES = "january february march april may june july august september october november december".split()
OFFSETS = {"this": 0, "current": 0, "present": 0, "next": 1, "coming": 1, "upcoming": 1, "following": 1}
OFFSETS |= dict.fromkeys(["last", "previous", "prior", "preceding", "past"], -1)
UNIT = (
    r"(?:(?:fiscal|financial|calendar) )?(?:day|weekend|week|fortnight|month|quarter|half(?:[ -]year)?|year|decade)|fy"
)

english = Grammar(
    n=NUMBER,
    nth=ORDINAL,
    day=rf"(?:the )?(?:{ORDINAL}|{NUMBER})(?![:%]|[.,]\d{{3}}\b(?<!\d{{4}}))",
    month=rf"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTH_NAMES)}|sept)(?![a-z])",
    weekday=r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b",
    year=rf"(?:1\d|2[01])\d\d(?!\d|[.,]\d{{3}})|{YEAR_IN_WORDS}",
    unit=UNIT,
    which="|".join(OFFSETS),
    amount=rf"(?:(?:{NUMBER}|an?)[ -]?(?:{UNIT})s?\b(?:,? (?:and )?(?=\w+ ?(?:{UNIT})))?)+",
    today="today|now|tomorrow|tmrw|yesterday",
    to=r" ?[-–] ?| (?:to|until|till|through|thru) ",
)
rule = english.rule

# A month, or a year, which other phrases can take a part of.
MONTH = r"(?P<month><month>)\.?(?:,? (?:of |in )?(?:(?P<year><year>)|(?P<year_which><which>) year))?"
ANY_MONTH = rf"(?:{MONTH}|(?:the )?(?P<month_which><which>) month)"
YEAR = (
    r"(?:(?P<fiscal>fy|fiscal(?: year)?|financial year) ?'?(?P<fiscal_year>\d{4}|\d\d)(?!\d)|(?P<year><year>|'\d\d)"
    r"|(?:the )?(?P<year_which><which>) (?P<year_unit>(?:fiscal |financial )?year|fy))"
)

CUE = re.compile(r"\b(?:in|on|during|for|of|from|year|vs\.?|versus|than|to|and|with|or)\s+$", re.IGNORECASE)
ENDS = re.compile(r"\s*(?:$|[.,;:?!)](?!\d)|(?:by|per|for|in|at|from|and|vs|versus|with)\b)", re.IGNORECASE)
COUNTED_BEFORE = re.compile(
    r"(?:[$€£¥#=<>]|\d[.,]|\b(?:over|under|above|below|least|most|top|first|limit|exactly|about|id|no\.|number|code"
    r"|(?:more|less|fewer|greater|larger|smaller|higher|lower) than|exceed\w*|equals?(?: to)?|worth|costs?"
    r"|(?:price|amount|total|salary|capacity|weight|quantity|population|score)s?"
    r"(?: (?:is|are|was|of|between|from)){1,2}))\s*$",
    re.IGNORECASE,
)
COUNTED_AFTER = re.compile(
    r"\s*(?:[%$€£+]|or (?:more|less|fewer)|(?:dollar|euro|pound|yuan|usd|eur|gbp|unit|item|piece|point|row|time"
    r"|mile|met[er]{2}"
    r"|km|kg|lb|cc|ton|hour|minute|second|day|people|word|step|seat)s?\b)",
    re.IGNORECASE,
)


def is_a_count(text: str, start: int, end: int) -> bool:
    return bool(COUNTED_BEFORE.search(text, max(start - 40, 0), start) or COUNTED_AFTER.match(text, end))


def unit_of(text: str) -> str:
    text = text.lower().removeprefix("calendar ").replace("financial", "fiscal")
    text = "fiscal year" if text == "fy" else "half" if "half" in text else text
    return text if text.endswith(("year", "quarter")) else text.removeprefix("fiscal ")


def _has_cue(match: Match, context: Context) -> bool:
    return context.is_expected or bool(CUE.search(match.string, max(match.start() - 12, 0), match.start()))


def _ends(match: Match) -> bool:
    return bool(ENDS.match(match.string, match.end()))


def _month_number(name: str) -> int:
    return [month[:3] for month in MONTH_NAMES].index(name[:3].lower()) + 1


def _day_number(text: str) -> int:
    return number(text.lower().removeprefix("the "))


def _year(match: Match, context: Context) -> Span | None:
    parts = match.groupdict()
    if parts.get("fiscal_year"):
        return context.calendar.fiscal_year(context.full_year(int(parts["fiscal_year"])))
    if parts.get("year"):
        return context.year(context.full_year(number(parts["year"].lstrip("'"))))
    if parts.get("year_which"):
        unit = unit_of(parts.get("year_unit") or "year")
        return context.calendar.period(unit, context.today, OFFSETS[parts["year_which"].lower()])
    return None


def _in_month(match: Match, context: Context, part: Callable[[Span], Span] = lambda month: month) -> Span:
    if which := match.groupdict().get("month_which"):
        return part(context.calendar.period("month", context.today, OFFSETS[which.lower()]))

    def in_year(year: int) -> Span:
        return part(part_of(context.year(year), "month", _month_number(match["month"])))

    year = _year(match, context)
    return in_year(year.start.year) if year else context.latest(in_year)


def _moved(day: dt.date, amount: str, sign: int) -> dt.date:
    for count, unit in re.findall(rf"({NUMBER}|\ban?)[ -]?({UNIT})", amount, re.IGNORECASE):
        day = shift(day, unit_of(unit), sign * number(count))
    return day


def named_day(name: str, context: Context) -> dt.date:
    return context.today + DAY * {"yesterday": -1, "tomorrow": 1, "tmrw": 1}.get(name.lower(), 0)


def _weekday_in(week: Span, name: str) -> Span:
    wanted = [day[:3] for day in WEEKDAYS].index(name[:3].lower())
    return replace(one_day(week.start + DAY * ((wanted - week.start.weekday()) % 7)), floats=week.floats)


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
    is_meant = _ends(match) and re.search(
        r"(?i)(?:^|\b(?:for|during|over|start of|ning of) )$", match.string[: match.start()][-10:]
    )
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
    return Span(context.today, _moved(context.today, match["amount"], 1))


@rule(r"(?:ttm|ltm)\b")
def _twelve_months(match: Match, context: Context) -> Span:
    return context.calendar.trailing("month", 12, context.today)


@rule(
    r"(?P<amount><amount>) (?:(?P<back>ago|back)|later)\b",
    r"(?P<amount><amount>) (?:(?P<back>before)|after|from) (?P<from><today>)\b",
)
def _ago(match: Match, context: Context) -> Span | None:
    if match[0].lower().endswith("later") and not _ends(match):
        return None
    origin = match.groupdict().get("from") or ""
    day = _moved(named_day(origin, context), match["amount"], -1 if match["back"] else 1)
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
    letters = {"w": "week", "m": "month", "q": "quarter", "y": "year", "fy": "fy"}
    unit = unit_of(match.groupdict().get("unit") or letters[match["letter"].lower()])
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
        return _weekday_in(Span(context.today - 7 * DAY, context.today), match["weekday"])
    return _weekday_in(context.calendar.period("week", context.today, offset), match["weekday"])


@rule(r"(?P<which><which>) week,? (?:between|from) (?P<first><weekday>)(?:<to>| and )(?P<last><weekday>)")
def _weekdays_of_week(match: Match, context: Context) -> Span:
    week = context.calendar.period("week", context.today, OFFSETS[match["which"].lower()])
    return Span(_weekday_in(week, match["first"]).start, _weekday_in(week, match["last"]).end)


@rule(r"(?P<weekday><weekday>)")
def _weekday(match: Match, context: Context) -> Span | None:
    before = match.string[: match.start()][-10:].lower()
    is_meant = (
        match[0].lower() in WEEKDAYS
        and _ends(match)
        and not re.search(r"\b(?:a|each|every|black|cyber|good|two|three|\w+(?:st|nd|rd|th)) $", before)
    )
    week = Span(context.anchor - 6 * DAY, context.anchor, floats=True)
    return _weekday_in(week, match["weekday"]) if is_meant or context.is_expected else None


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
    if is_bare and match["month"] == "may" and not _has_cue(match, context):
        return None
    if match["day"].isdigit() and int(match["day"]) > 31:
        return None
    return _in_month(match, context, lambda month: part_of(month, "day", _day_number(match["day"])))


@rule(
    rf"(?:from |between )?(?P<first><day>)(?:<to>|(?P<and> and ))(?P<last><day>) (?:of |in )?{ANY_MONTH}",
    r"(?:from |between )?(?P<month><month>)\.? (?:between )?(?P<first><day>)(?:<to>|(?P<and> and ))(?P<last><day>)"
    r"(?! ?<month>|[/.]\d)(?:,? (?P<year><year>))?",
    r"(?:from |between )(?P<first><day>)(?:<to>|(?P<and> and ))"
    r"(?P<month><month>) (?P<last><day>)(?:,? (?P<year><year>))?",
)
def _days_of_month(match: Match, context: Context) -> Span | None:
    first, last = _day_number(match["first"]), _day_number(match["last"])
    if not first < last <= 31 or (match["and"] and "between" not in match[0].lower()):
        return None
    return _in_month(
        match, context, lambda month: Span(part_of(month, "day", first).start, part_of(month, "day", last).end)
    )


@rule(r"(?:(?P<weekday><weekday>),? )?the (?P<day><nth>|<n>)")
def _the_nth(match: Match, context: Context) -> Span | None:
    is_ordinal, day = match["day"][-2:].lower() in ("st", "nd", "rd", "th"), number(match["day"])
    if not (_ends(match) and (match["weekday"] or _has_cue(match, context))) and not (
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
    is_meant = (_ends(match) or context.is_expected) and (follows_on or match["mark"] == "/")
    if not is_meant or is_a_count(match.string, match.start(), match.end()) or month > 12:
        return None
    return context.latest(lambda year: one_day(dt.date(year, month, day)))


@rule(r"(?P<year><year>) ?[-/.] ?(?P<n>1[0-2]|0?[1-9])(?!\d|[-/.]\d)", r"(?P<n>1[0-2]|0?[1-9]) ?[-/] ?(?P<year><year>)")
def _month_in_digits(match: Match, context: Context) -> Span | None:
    if is_a_count(match.string, match.start(), match.end()) or ("." in match[0] and not _ends(match)):
        return None
    return part_of(context.year(number(match["year"])), "month", int(match["n"]))


@rule(
    rf"(?:the month of )?{MONTH}",
    r"(?P<year><year>) ?,? (?P<month><month>)",
    r"(?P<month><month>)(?: ?, |-| )(?P<year><year>|'\d\d|[4-9]\d\b)",
)
def _month(match: Match, context: Context) -> Span | None:
    name = match["month"]
    if not _year(match, context) and not context.is_expected:
        is_a_name = re.match(r" [A-Z][a-z]", match.string[match.end() : match.end() + 3])
        is_unclear = name.lower() == "may" or name.lower() not in MONTH_NAMES
        if is_a_name or (is_unclear and not (_has_cue(match, context) and (name.istitle() or _ends(match)))):
            return None
    is_the_verb = name == "may" and match.start("month") > match.start() and not _ends(match)
    return None if is_the_verb else _in_month(match, context)


@rule(r"(?P<which><which>) (?P<month><month>)")
def _last_march(match: Match, context: Context) -> Span | None:
    if match["month"] == "may" and not _ends(match):
        return None
    offset, month = OFFSETS[match["which"].lower()], _month_number(match["month"])
    is_another_year = (month - context.today.month) * offset <= 0
    return part_of(context.year(context.today.year + offset * is_another_year), "month", month)


@rule(
    rf"(?P<kind>f?q|h)(?P<n>[1-4])(?:(?:,? (?:of |in )?|[-/])?{YEAR}|\b)",
    rf"{YEAR}(?:,? |[-/])?(?P<kind>q|h)(?P<n>[1-4])\b",
    rf"(?:the )?(?P<n><nth>) (?P<kind>(?:fiscal )?quarter|half)\b(?:,? (?:of |in )?{YEAR}| of the year)?",
    rf"(?:the )?(?P<n>last|final) (?P<kind>quarter|half|month) (?:of|in) {YEAR}",
    rf"{YEAR},? (?:the )?(?P<n><nth>) (?P<kind>quarter|half)\b",
)
def _quarter_or_half(match: Match, context: Context) -> Span | None:
    kind = match["kind"].lower()
    unit = "half" if kind[0] == "h" else "month" if kind == "month" else "quarter"
    place = -1 if match["n"].lower() in ("last", "final") else number(match["n"])
    year_of = context.calendar.fiscal_year if kind[0] == "f" else context.year
    if year := _year(match, context):
        return part_of(year_of(year.start.year) if match["year"] else year, unit, place)
    if unit == "half" and not _ends(match):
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
        found = _weekday_in(part_of(month, "week", place), part)
        return part_of(month, "day", (found.start - month.start).days + 1)

    return _in_month(match, context, take)


@rule(rf"(?:the )?(?P<n><nth>|last) week (?:of |in )?{YEAR}", rf"week (?P<n>\d\d?)\b(?:,? (?:of |in )?{YEAR})?")
def _week_of_year(match: Match, context: Context) -> Span:
    place = -1 if match["n"].lower() == "last" else number(match["n"])
    if year := _year(match, context):
        return _nth_week(year, place, context)
    return context.latest(lambda year: _nth_week(context.year(year), place, context))


@rule(rf"(?:the )?(?P<end>first|last) (?P<n><n>) (?P<unit>day|week|month|quarter)s (?:of|in) (?:{YEAR})")
def _first_n_of_year(match: Match, context: Context) -> Span | None:
    year, unit, count = _year(match, context), match["unit"].lower(), number(match["n"])
    assert year
    if match["end"].lower() == "first":
        return Span(year.start, shift(year.start, unit, count))
    return Span(shift(year.end, unit, -count), year.end)


@rule(r"(?P<fiscal>fy|fiscal(?: year)?|financial year) ?'?(?P<fiscal_year>\d{4}|\d\d)(?!\d)")
def _fiscal_year(match: Match, context: Context) -> Span | None:
    return _year(match, context)


@rule(r"(?P<named>(?:the |calendar )?year )?(?P<year><year>)(?![a-z])")
def _bare_year(match: Match, context: Context) -> Span | None:
    year, after = number(match["year"]), match.string[match.end() : match.end() + 30]
    if not match["named"]:
        if is_a_count(match.string, match.start(), match.end()) or not 1900 <= year < 2100:
            return None
        is_recent = context.today.year - 10 <= year <= context.today.year + 1
        counts_things = re.match(r" (?!was\b|is\b|has\b|vs\b|versus\b|as\b)[a-z]+s\b", after) and year % 100 == 0
        if counts_things or not (is_recent or _has_cue(match, context) or match["year"][0].isalpha()):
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
    return context.calendar.period(
        "decade", dt.date(year if year > 100 else 1900 + year + 100 * (2000 + year <= context.today.year), 1, 1)
    )

"""The English words for time, which the phrases are made of."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace

from text2sql.dates.calendar import DAY, WEEKDAYS, Span, one_day, part_of, shift
from text2sql.dates.grammar import Context, Grammar
from text2sql.dates.numbers import NUMBER, ORDINAL, YEAR_IN_WORDS, number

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


def has_cue(match: Match, context: Context) -> bool:
    return context.is_expected or bool(CUE.search(match.string, max(match.start() - 12, 0), match.start()))


def ends_phrase(match: Match) -> bool:
    return bool(ENDS.match(match.string, match.end()))


def month_number(name: str) -> int:
    return [month[:3] for month in MONTH_NAMES].index(name[:3].lower()) + 1


def day_number(text: str) -> int:
    return number(text.lower().removeprefix("the "))


def year_in(match: Match, context: Context) -> Span | None:
    parts = match.groupdict()
    if parts.get("fiscal_year"):
        return context.calendar.fiscal_year(context.full_year(int(parts["fiscal_year"])))
    if parts.get("year"):
        return context.year(context.full_year(number(parts["year"].lstrip("'"))))
    if parts.get("year_which"):
        unit = unit_of(parts.get("year_unit") or "year")
        return context.calendar.period(unit, context.today, OFFSETS[parts["year_which"].lower()])
    return None


def in_month(match: Match, context: Context, part: Callable[[Span], Span] = lambda month: month) -> Span:
    if which := match.groupdict().get("month_which"):
        return part(context.calendar.period("month", context.today, OFFSETS[which.lower()]))

    def in_year(year: int) -> Span:
        return part(part_of(context.year(year), "month", month_number(match["month"])))

    year = year_in(match, context)
    return in_year(year.start.year) if year else context.latest(in_year)


def moved(day: dt.date, amount: str, sign: int) -> dt.date:
    for count, unit in re.findall(rf"({NUMBER}|\ban?)[ -]?({UNIT})", amount, re.IGNORECASE):
        day = shift(day, unit_of(unit), sign * number(count))
    return day


def named_day(name: str, context: Context) -> dt.date:
    return context.today + DAY * {"yesterday": -1, "tomorrow": 1, "tmrw": 1}.get(name.lower(), 0)


def weekday_in(week: Span, name: str) -> Span:
    wanted = [day[:3] for day in WEEKDAYS].index(name[:3].lower())
    return replace(one_day(week.start + DAY * ((wanted - week.start.weekday()) % 7)), floats=week.floats)

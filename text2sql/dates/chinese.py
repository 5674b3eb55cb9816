"""Chinese phrases for one stretch of time."""

import re

from text2sql.dates.calendar import DAY, Span, one_day, part_of, shift
from text2sql.dates.grammar import Context, Grammar
from text2sql.dates.numbers import number
from text2sql.language.chinese import OFFSETS, UNITS

Match = re.Match[str]


chinese = Grammar(n=r"\d{1,4}|[〇零一二两三四五六七八九十百]{1,5}", unit="|".join(sorted(UNITS, key=len, reverse=True)))
rule = chinese.rule

YEAR = (
    r"(?:(?P<year>\d{4}|[〇零一二三四五六七八九]{4}) ?(?:(?P<fiscal>财年)|年度?)|(?P<year_which>[今本去明前后])年)的?"
)


def _year(match: Match, context: Context) -> Span | None:
    if match["year"]:
        return (context.calendar.fiscal_year if match["fiscal"] else context.year)(number(match["year"]))
    return context.year(context.today.year + OFFSETS[match["year_which"]]) if match["year_which"] else None


@rule(YEAR.removesuffix("的?"))
def _whole_year(match: Match, context: Context) -> Span | None:
    return _year(match, context)


@rule(r"(?P<which>大前|[今昨前明后])(?P<unit>[天日])", r"(?P<which>上上|下下|[本这上下])一?个?(?P<unit><unit>)(?!均)")
def _this_last_next(match: Match, context: Context) -> Span:
    return context.calendar.relative(UNITS[match["unit"]], OFFSETS[match["which"]], context.today)


@rule(r"(?P<which>上上|[本这上下])?个?(?:周|星期|礼拜)(?P<day>[一二三四五六日天])(?!共|均|般)")
def _weekday(match: Match, context: Context) -> Span:
    week = context.calendar.period("week", context.today, OFFSETS[match["which"] or "本"])
    start = week.start if match["which"] else context.anchor - 6 * DAY
    return one_day(start + DAY * ((min("一二三四五六日天".index(match["day"]), 6) - start.weekday()) % 7))


@rule(r"(?:(?P<ahead>未来|接下来)|最近|过去|近|前)的? ?(?P<n><n>|半) ?个?(?P<unit><unit>)内?")
def _last_n(match: Match, context: Context) -> Span:
    unit = UNITS[match["unit"]]
    if match["n"] == "半":
        unit, count = ("month", 6) if unit == "year" else ("day", 15)
    else:
        count = number(match["n"])
    if match["ahead"]:
        return Span(context.today + DAY, shift(context.today + DAY, unit, count))
    if unit not in ("day", "week", "month", "year"):
        return Span(
            context.calendar.period(unit, context.today, -count).start,
            context.calendar.period(unit, context.today).start,
        )
    return context.calendar.trailing(unit, count, context.today)


@rule(
    r"(?P<n>\d{1,3}|[一二两三四五六七八九十]{1,3}) ?"
    r"(?:个(?P<months>月)|个?(?P<unit>天|周|星期|年))[以之]?(?P<side>[前后])"
)
def _ago(match: Match, context: Context) -> Span:
    unit = UNITS[match["months"] or match["unit"]]
    day = shift(context.today, unit, number(match["n"]) * (-1 if match["side"] == "前" else 1))
    return context.calendar.period("day" if context.is_expected else unit, day)


@rule(r"[本今]?(?P<unit>年|月|季度?)初(?:至今|以来|到现在|到今天)")
def _to_date(match: Match, context: Context) -> Span:
    return context.calendar.to_date(context.calendar.period(UNITS[match["unit"]], context.today).start, context.today)


@rule(
    rf"(?:{YEAR})? ?(?P<n><n>) ?(?P<kind>月)份?(?: ?(?P<day><n>) ?[日号])?",
    rf"(?:{YEAR})?第?(?P<n>[一二三四1-4])(?P<kind>季)度",
    rf"{YEAR} ?(?P<kind>q)(?P<n>[1-4])",
    rf"(?:{YEAR})?(?P<n>[上下])(?P<kind>半)年",
)
def _part_of_year(match: Match, context: Context) -> Span:
    unit = {"月": "month", "半": "half"}.get(match["kind"], "quarter")
    place = "上下".index(match["n"]) + 1 if unit == "half" else number(match["n"])

    def take(year: Span) -> Span:
        part = part_of(context.year(year.start.year) if unit == "month" else year, unit, place)
        return part_of(part, "day", number(day)) if (day := match.groupdict().get("day")) else part

    year = _year(match, context)
    return take(year) if year else context.latest(lambda year: take(context.year(year)))


@rule(r"(?:(?P<which>[本这上下])个?月)?(?P<day><n>)[日号]")
def _day(match: Match, context: Context) -> Span | None:
    if not match["which"] and not context.is_expected:
        return None
    month = context.calendar.period(
        "month", context.today if match["which"] else context.anchor, OFFSETS[match["which"] or "本"]
    )
    day = part_of(month, "day", number(match["day"]))
    return Span(day.start, day.end, "day", floats=not match["which"])


@rule("现在|目前")
def _now(match: Match, context: Context) -> Span | None:
    return one_day(context.today) if context.is_expected else None

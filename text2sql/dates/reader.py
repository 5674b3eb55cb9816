"""Finds the phrases about time in a text, and joins them into ranges: since, between, and comparisons."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from text2sql.dates.calendar import DAY, Calendar, DateRange, Span, shift
from text2sql.dates.chinese import chinese
from text2sql.dates.english import english, is_a_count, named_day, unit_of
from text2sql.dates.grammar import Context, a_period_earlier, the_period_before
from text2sql.dates.numbers import number
from text2sql.language import chinese as zh
from text2sql.language.detection import HAN, has_rules
from text2sql.language.english import dates as en

START = re.compile(r"(?<![A-Za-z\d])(?<!\d[-/.:])[A-Za-z\d']|[\u3007\u4e00-\u9fff]")
OPENER = english.pattern(f"{en.OPENER}|{zh.OPENER}")
TO = english.pattern(f"{en.TO}|{zh.TO}")
SIDE = english.pattern(f"{en.SIDE}|(?P<up_to>{zh.UP_TO})")
SUFFIX = english.pattern(
    f"(?P<to_date>{en.THEN_TO_DATE}|{zh.THEN_TO_DATE})|(?P<since>{en.THEN_SINCE}|{zh.THEN_SINCE})"
    f"|(?P<after>{zh.THEN_AFTER})|(?P<before>{zh.THEN_BEFORE})|(?P<until>{en.THEN_UNTIL})"
)
AROUND = english.pattern(en.AROUND)
DISTANCE = english.pattern(en.DISTANCE)
FROM_DAY = english.pattern(en.FROM_DAY)
SAME = english.pattern(f"{en.SAME_PERIOD}|{zh.SAME_PERIOD}|(?P<previous>{en.PREVIOUS_PERIOD}|{zh.PREVIOUS_PERIOD})")
PART = english.pattern(en.PART)
VAGUE_BEFORE = english.pattern(en.VAGUE_BEFORE)
VAGUE_AFTER = re.compile(zh.VAGUE_AFTER)
UNREAD = english.pattern(f"{en.UNREAD}|{zh.UNREAD}")
MAX_TEXT = 5000


@dataclass
class FoundDates:
    ranges: list[DateRange] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Phrases that are about time, but have no certain reading."""


@dataclass(frozen=True)
class _Found:
    end: int
    span: Span | None
    """None for a day that does not exist."""
    side: str = ""


def read_dates(text: str, today: dt.date, calendar: Calendar) -> FoundDates:
    text = " ".join(text[:MAX_TEXT].split())
    context, dates = Context(calendar, today, today), FoundDates()
    found = list(_phrases(text, context))
    for index, (start, phrase) in enumerate(found):
        span, words = phrase.span, text[start : phrase.end]
        if same := SAME.fullmatch(words):
            others = [*reversed(found[:index]), *found[index + 1 :]]
            span = _compared(same, next((other.span for _, other in others if other.span), None), context)
        before = found[index - 1][1].end if index else 0
        vague = None if phrase.side else VAGUE_BEFORE.search(text, max(start - 40, before), start)
        is_empty = span and span.start == span.end and not phrase.side
        if vague or VAGUE_AFTER.match(text, phrase.end) or not span or span.start > span.end or is_empty:
            dates.unread.append(text[vague.start() if vague else start : phrase.end])
        else:
            dates.ranges.append(_range(words, span, phrase.side))
    covered = " ".join([*(one.text for one in dates.ranges), *dates.unread])
    for match in UNREAD.finditer(text):
        if match[0] not in covered:  # As in "summer 2024", where the year alone would be a wrong answer.
            nearby = text[match.start() : match.end() + 14]
            dates.ranges = [one for one in dates.ranges if one.text not in nearby]
            dates.unread.append(match[0])
    return dates


def dates_in_question(question: str, today: dt.date, calendar: Calendar) -> FoundDates:
    """None in another language, where the "2025" of "seit März 2025" would pass for that year."""
    found = read_dates(question, today, calendar)
    rest = " ".join(question.split())
    for phrase in [*(one.text for one in found.ranges), *found.unread]:
        rest = rest.replace(phrase, " ")
    return found if not (found.ranges or found.unread) or has_rules(rest) else FoundDates()


def _range(text: str, span: Span, side: str) -> DateRange:
    sides = {
        "since": (span.start, None),
        "after": (span.end, None),
        "before": (None, span.start),
        "until": (None, span.end),
    }
    start, end = sides.get(side, (span.start, span.end))
    return DateRange(text=text, start=start, end=end)


def _phrases(text: str, context: Context) -> Iterator[tuple[int, _Found]]:
    position = 0
    while start := START.search(text, position):
        at = start.start()
        options = [
            read(text, at, context)
            for read in (_comparison, _between, _one_side, _distance, _around, _part, _with_suffix)
        ]
        if best := max(filter(None, options), key=lambda found: found.end, default=None):
            yield at, best
        position = best.end if best else start.end()


def _single(text: str, position: int, context: Context) -> _Found | None:
    # A grammar is compiled on first use, which is slow.
    for grammar in (chinese, english) if HAN.search(text, position) else (english,):
        for match, action in grammar.matches(text, position):
            try:
                if span := action(match, context):
                    return _Found(match.end(), span)
            except (ValueError, OverflowError):
                return _Found(match.end(), None)
    return None


def _with_suffix(text: str, position: int, context: Context) -> _Found | None:
    if re.match(zh.OPENER, text[position]):
        position += 1
    found = _single(text, position, context)
    if not (found and found.span and (suffix := SUFFIX.match(text, found.end))):
        return found
    if suffix["to_date"]:
        return _Found(suffix.end(), context.calendar.to_date(found.span.start, context.today))
    return _Found(suffix.end(), found.span, suffix.lastgroup or "")


def _one_side(text: str, position: int, context: Context) -> _Found | None:
    side = SIDE.match(text, position)
    if not side or not (found := _single(text, side.end(), replace(context, is_expected=True))):
        return None
    name = next((name for name in ("since", "after", "before") if side[name]), "until")
    if side["end"]:
        name = {"since": "after", "before": "until"}.get(name, name)
    elif en.START_OF.search(side[0]):
        name = {"after": "since", "until": "before"}.get(name, name)
    preceded_by_amount = en.AMOUNT_BEFORE.search(text[max(position - 8, 0) : position])
    return _Found(found.end, None if preceded_by_amount and name in ("before", "after") else found.span, name)


def _between(text: str, position: int, context: Context) -> _Found | None:
    """Both ends count. An end without a year takes it from the other."""
    opener, expecting = OPENER.match(text, position), replace(context, is_expected=True)
    at = opener.end() if opener else position
    first = _single(text, at, expecting)
    link = TO.match(text, first.end) if first else None
    opens_with_between = opener and opener[0].lower() == "between "
    if not (first and link) or (link["and"] and not opens_with_between):
        return None
    is_comparison = en.COMPARING.search(text[:position]) and not opener and link[0] == " to "
    last = _single(text, link.end(), expecting)
    if not last or is_comparison or is_a_count(text, position, last.end):
        return None
    if first.span and last.span and last.span.floats:
        anchors = (shift(first.span.start, unit, 1) - DAY for unit in ("week", "month", "year"))
        options = (_single(text, link.end(), replace(expecting, anchor=anchor)) for anchor in anchors)
        start = first.span.start
        last = next((one for one in options if one and one.span and one.span.start >= start), last)
    elif first.span and last.span and first.span.floats:
        first = _single(text, at, replace(expecting, anchor=last.span.end - DAY)) or first
    is_sound = first.span and last.span and first.span.start < last.span.end
    return _Found(last.end, Span(first.span.start, last.span.end) if is_sound and first.span and last.span else None)


def _around(text: str, position: int, context: Context) -> _Found | None:
    """As in "the week of March 3", or "two weeks starting tomorrow"."""
    lead = AROUND.match(text, position)
    day = _single(text, lead.end(), replace(context, is_expected=True)) if lead else None
    if not (lead and day and day.span and day.span.unit == "day"):
        return None
    if lead["unit"]:
        return _Found(day.end, context.calendar.period(lead["unit"].lower(), day.span.start))
    count, unit = (
        number(lead["n"] or lead["for_n"] or "a") or 1,
        unit_of(lead["length"] or lead["for_length"] or "week"),
    )
    return _Found(day.end, Span(day.span.start, shift(day.span.start, unit, count)))


def _part(text: str, position: int, context: Context) -> _Found | None:
    lead = PART.match(text, position)
    found = _single(text, lead.end(), replace(context, is_expected=True)) if lead else None
    if not (lead and found and (span := found.span) and span.unit in ("week", "month", "year")):
        return None
    bounds = en.PARTS[lead.lastgroup or ""][("week", "month", "year").index(span.unit)]
    start, end = (min(shift(span.start, "month" if span.unit == "year" else "day", n), span.end) for n in bounds)
    return _Found(found.end, Span(start, end))


def _distance(text: str, position: int, context: Context) -> _Found | None:
    """As in "more than 30 days ago"."""
    lead = DISTANCE.match(text, position)
    found = _single(text, lead.end(), replace(context, is_expected=True)) if lead else None
    if not (lead and found and found.span and (tail := FROM_DAY.search(text, lead.end(), found.end))):
        return None
    day, origin = found.span.start, named_day(tail["day"] or "", context)
    if lead["more"]:
        return _Found(found.end, Span(day, day), "before" if day < origin else "since")
    return _Found(found.end, Span(day + DAY, origin + DAY) if day < origin else Span(origin, day))


def _comparison(text: str, position: int, context: Context) -> _Found | None:
    same = SAME.match(text, position)
    return _Found(same.end(), None) if same else None


def _compared(same: re.Match[str], base: Span | None, context: Context) -> Span | None:
    if base is None and (named := en.SAME_UNIT.search(same[0])):
        base = context.calendar.period(named[1].lower(), context.today)
    if base is None:
        return None
    try:
        if same["previous"] or re.fullmatch(r"(?i)the (?!year)\w+ before", same[0]):
            return the_period_before(base)
        count = base.start.year - int(same["year"]) if same["year"] else number(same["n"] or "a")
        return a_period_earlier(base, unit_of(same["unit"] or "year"), count)
    except (ValueError, OverflowError):
        return None

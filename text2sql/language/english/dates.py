"""Words about time. In a pattern, `<name>` stands for that entry of VOCABULARY."""

import re

from text2sql.language.english.numbers import NUMBER, ORDINAL, YEAR_IN_WORDS

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH_NAMES = "january february march april may june july august september october november december".split()
OFFSETS = {"this": 0, "current": 0, "present": 0, "next": 1, "coming": 1, "upcoming": 1, "following": 1}
OFFSETS |= dict.fromkeys(["last", "previous", "prior", "preceding", "past"], -1)
UNIT = (
    r"(?:(?:fiscal|financial|calendar) )?(?:day|weekend|week|fortnight|month|quarter|half(?:[ -]year)?|year|decade)|fy"
)
DAYS_FROM_TODAY = {"yesterday": -1, "tomorrow": 1, "tmrw": 1}
UNIT_LETTERS = {"w": "week", "m": "month", "q": "quarter", "y": "year", "fy": "fy"}
"""As in YTD."""

VOCABULARY = {
    "n": NUMBER,
    "nth": ORDINAL,
    "day": rf"(?:the )?(?:{ORDINAL}|{NUMBER})(?![:%]|[.,]\d{{3}}\b(?<!\d{{4}}))",
    "month": rf"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTH_NAMES)}|sept)(?![a-z])",
    "weekday": r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b",
    "year": rf"(?:1\d|2[01])\d\d(?!\d|[.,]\d{{3}})|{YEAR_IN_WORDS}",
    "unit": UNIT,
    "which": "|".join(OFFSETS),
    "amount": rf"(?:(?:{NUMBER}|an?)[ -]?(?:{UNIT})s?\b(?:,? (?:and )?(?=\w+ ?(?:{UNIT})))?)+",
    "today": "today|now|tomorrow|tmrw|yesterday",
    "to": r" ?[-–] ?| (?:to|until|till|through|thru) ",
}

# A month, or a year, which other phrases can take a part of.
MONTH = r"(?P<month><month>)\.?(?:,? (?:of |in )?(?:(?P<year><year>)|(?P<year_which><which>) year))?"
ANY_MONTH = rf"(?:{MONTH}|(?:the )?(?P<month_which><which>) month)"
YEAR = (
    r"(?:(?P<fiscal>fy|fiscal(?: year)?|financial year) ?'?(?P<fiscal_year>\d{4}|\d\d)(?!\d)|(?P<year><year>|'\d\d)"
    r"|(?:the )?(?P<year_which><which>) (?P<year_unit>(?:fiscal |financial )?year|fy))"
)

CUE = re.compile(r"\b(?:in|on|during|for|of|from|year|vs\.?|versus|than|to|and|with|or)\s+$", re.IGNORECASE)
"""A date may well follow these."""
ENDS = re.compile(r"\s*(?:$|[.,;:?!)](?!\d)|(?:by|per|for|in|at|from|and|vs|versus|with)\b)", re.IGNORECASE)
"""A phrase about time may well end before these."""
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
"""Beside these, a number is an amount and no year."""
BEFORE_THE_PERIOD = re.compile(r"(?i)(?:^|\b(?:for|during|over|start of|ning of) )$")
"""After these, "the week" is this week."""
BEFORE_ANY_WEEKDAY = re.compile(r"\b(?:a|each|every|black|cyber|good|two|three|\w+(?:st|nd|rd|th)) $")
"""After these, "Friday" is not the last one."""
PLURAL_NOUN = re.compile(r" (?!was\b|is\b|has\b|vs\b|versus\b|as\b)[a-z]+s\b")
"""Before one, 2000 is a count."""
START_OF = re.compile("(?i)start of|beginning of")
AMOUNT_BEFORE = re.compile(r"(?i)\b(?:day|week|month|year)s? $")
COMPARING = re.compile(r"(?i)\bcompar\w+\b")
SAME_UNIT = re.compile(r"(?i)same (day|week|month|quarter)")

# The words that join phrases into a range, or make one the open end of a range.
OPENER = r"(?P<word>from|between) "
TO = r"<to>|(?P<and> and )"
SIDE = (
    r"(?:(?P<since>since|starting(?: from| in| on)?|on or after)|(?P<after>after)"
    r"|(?P<before>before|prior to|earlier than)"
    r"|(?P<until>until|till|through|up to|as of|on or before|by the end of)) "
    r"(?:the (?:start|beginning) of (?=.)|(?P<end>the end of ))?"
)
THEN_TO_DATE = r" (?:to[ -]date|so far)\b"
THEN_SINCE = r" (?:onwards?|(?:or|and) (?:later|after))\b"
THEN_UNTIL = r" (?:or|and) (?:earlier|before)\b"
SAME_PERIOD = (
    r"(?:the )?same (?:period|time|dates|<unit>) (?:(?:of |in )?(?:the )?(?:last|previous|prior) (?P<unit><unit>)"
    r"|(?P<n><n>|a) years? (?:ago|earlier|before)|(?:of |in )(?P<year>\d{4}))\b"
    r"|(?:the|a) year (?:before|earlier)\b(?! \w)|year[ -](?:over|on)[ -]year\b|yoy\b"
)
PREVIOUS_PERIOD = r"(?:the )?(?:previous|prior|preceding) period\b|the (?:period|<unit>) before\b(?! \w)"
AROUND = (
    r"(?:the )?(?:(?P<unit>week|month) of|w/c|(?P<n><n>|a|the)?\s?(?P<length><unit>)s? "
    r"(?:commencing|starting|beginning)(?: on| from)?) "
    r"|for (?P<for_n><n>|a) (?P<for_length><unit>)s?,? from "
)
DISTANCE = r"(?:(?P<more>more than|over)|less than|within) "
FROM_DAY = r"(?:ago|(?:from|before|after) (?P<day><today>))$"
# These change what a date means in a way that has no single reading. No range is better than half of one.
VAGUE_BEFORE = (
    r"\b(?:(?:early|late|mid)[ -]|(?:middle|end|beginning|start|half|part) of (?:the )?|around "
    r"|(?:<nth>|last|final)(?: <n>)? (?:<unit>|<weekday>)s? (?:of|in) |<amount> (?:before|after|from) )$"
)
PART = (
    r"(?:(?P<early>early)|(?P<late>late))(?: in)? |(?P<mid>mid)[ -]"
    r"|(?<!at )(?<!at the )(?:the )?(?:(?P<start>start|beginning)|(?P<middle>middle)|(?P<end>end)) of "
)
# Where each part lies, as the first day and the day after it in a week, a month, and months in a year.
PARTS = {
    "early": ((0, 3), (0, 15), (0, 6)),
    "start": ((0, 3), (0, 15), (0, 4)),
    "mid": ((1, 5), (9, 20), (4, 8)),
    "middle": ((1, 5), (9, 20), (4, 8)),
    "late": ((3, 7), (15, 31), (6, 12)),
    "end": ((3, 7), (15, 31), (8, 12)),
}
UNREAD = (
    r"\b(?:<which> (?:few|several|couple of|<n> (?:business|working)) \w+|(?:a )?(?:few|couple of) <unit>s ago"
    r"|<which> (?:spring|summer|autumn|fall|winter|season)|(?:spring|summer|autumn|fall|winter) (?:of )?<year>"
    r"|christmas|easter|thanksgiving|black friday|cyber monday|new year'?s? (?:eve|day))\b"
)
"""These are about time, but no rule knows which days they mean."""

RELATIVE = r"""
    \b(?:today|tonight|yesterday|tomorrow|ago|(?<!most\ )recent(?:ly)?|lately|upcoming|overdue|expired
    |so\ far|to[ -]date|[wmqy]td|since|how\ old|still|(?<=\bas\ )of
    |(?:last|this|next|past|previous|prior|coming|trailing|following)\s+(?:[\w-]+\s+){0,2}?
      (?:hour|day|night|week|weekend|fortnight|month|quarter|half|year|decade|fy|[qh]\d|spring|summer|autumn|fall|winter
      |(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|october
      |november|december)s?)\b"""
"""The meaning of a text with these may depend on today's date. It is a verbose pattern."""
BEFORE_A_PHRASE = r" ?(\b(in|for|during) )?(the )?"
"""What goes with a phrase about time when it is taken out of a question."""

IN_DATE_FORMATS = (
    r"y{2,4}|mm|dd|hh\d*|mi|ss|q|i[wy]+|mon|dow|epoch|now|start|of|localtime|unixepoch|utc|weekday"
    r"|(second|minute|hour|day|week|month|quarter|year)s?"
)
"""The words that SQL's date functions take as text."""

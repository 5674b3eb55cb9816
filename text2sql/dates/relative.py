"""Whether a text's meaning may depend on today's date."""

import re

RELATIVE = re.compile(
    r"""\b(?:today|tonight|yesterday|tomorrow|now|ago|current(?:ly)?|recent(?:ly)?|lately|upcoming|overdue|expired
    |so\ far|to[ -]date|[wmqy]td|since|how\ old|still|(?<=\bas\ )of
    |(?:last|this|next|past|previous|prior|coming|trailing|following)\s+(?:[\w-]+\s+){0,2}?
      (?:hour|day|night|week|weekend|fortnight|month|quarter|half|year|decade|fy|[qh]\d|spring|summer|autumn|fall|winter
      |(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|october
      |november|december)s?)\b
    |[今昨前明后去本这上下][天日年月周个季财星]|最近|近[\d一二两三四五六七八九十半]|过去|至今|以来|目前|现在|当[前月年天]""",
    re.IGNORECASE | re.VERBOSE,
)

"""What the wording of a question is taken to say about it."""

import re

_ENDS_REQUEST = "that|whose|with|who|which|where|has|have|had|is|are|was|were|of the|of all|in|for|from|did|does|do"
REQUEST = re.compile(
    r"(?i)\b(?:(?:what|who)(?:'s| is| are| was| were)?|which|list|show|give|find|return|tell)\b"
    rf"(?P<wanted>(?:(?!\b(?:{_ENDS_REQUEST})\b)[^.?!])*)"
)
"""`wanted` names the things to be shown: "city" in "Which city has the most orders?"."""
LIST_SEPARATOR = re.compile(r"(?i),\s*(?:and\b)?|\band\b")
ASKS_MORE = re.compile(
    r"(?i)\b(how (many|much)|along|as well|also|together|includ\w+|each|every|per|their|its|his|her|details|information"
    r"|and (what|which|who|when|where|the|a|an))\b"
)
"""The question may want more columns than its request names."""
AMOUNTS = frozenset("number count total sum average mean amount frequency maximum minimum".split())
"""A request with one of these wants a computed number."""

POINTS_AT_A_ROW = re.compile(
    r"(?i)\b(?:first|second|third|fourth|fifth|\d(?:st|nd|rd|th)|last one|top one|row|number \d)\b(?! names?\b)"
)
"""Only then does a small model see the last answer's rows, since it would copy them into any question."""

# About a change.
WHY = r"why(?: is it that)?|how come|what (?:caused|drove|explains|is behind|is driving)|explain"
FELL = (
    r"fall(?:s|en|ing)?|fell|drop(?:s|ped|ping)?|declin(?:e[sd]?|ing)|decreas(?:e[sd]?|ing)|(?:go|goes|gone|went) down"
    r"|dip(?:ped)?|shr[iau]nk|slump(?:ed)?|down|lower|(?:so )?low"
)
ROSE = (
    r"ris(?:e[sn]?|ing)|rose|increas(?:e[sd]?|ing)|gr[eo]w(?:s|n|ing)?|(?:go|goes|gone|went) up|jump(?:ed)?"
    r"|spiked?|up|higher|(?:so )?high"
)
CHANGED = r"chang(?:e[sd]?|ing)"
ABOUT_A_CHANGE = re.compile(
    rf"(?i)\b(?:{FELL}|{ROSE}|{CHANGED}|growth|before|previous|prior|earlier|yoy|mom|(?:year|month)[ -](?:on|over))\b"
)
ABOUT_WHO_CAME_BEFORE = re.compile(r"(?i)\b(?:new|first|existing|returning|repeat|churn(?:ed)?|retention|retained)\b")
LIKE_FOR_LIKE = re.compile(
    r"(?i)\b(?:same (?:days?|period|point|time)|like[ -]for[ -]like|to[ -]date|so far|[mqy]td)\b"
)
COMPARED = r"compared (?:to|with)|versus|vs\.?|against|than|relative to"
AROUND_A_SUBJECT = re.compile(
    r"(?i)\A\s*(?:did|has|have|is|are|was|were|does|do)\b|(?:\s+(?:in|during|for|so much))*[\s?.!]*\Z"
)
FROM_TO = re.compile(r"(?i)(?:from |between )?(?P<first>.+?) (?:to|and) (?P<second>.+)")

# About the data itself. Each pattern is for a whole question.
OVERVIEW = (
    r"what (?:kind of |sort of )?(?:data|tables|information) (?:is there|are there|do (?:we|you|i) have|is available"
    r"|are available|(?:is|are) in (?:here|(?:the|this) database))|what(?:'s| is) in (?:the|this) database"
    r"|what can i ask(?: about)?|describe (?:the|this) (?:data|database)"
)
MEANING = (
    r"what (?:does|do) (?P<term>.+) (?:mean|stand for)",
    r"how (?:is|are) (?P<term>.+) (?:defined|calculated|computed)",
    r"how do (?:we|you) (?:define|calculate|compute) (?P<term>.+)",
    r"what(?:'s| is) (?:the (?:definition|meaning) of|meant by) (?P<term>.+)",
    r"define (?P<term>.+)",
)
AROUND_A_TERM = re.compile(
    r"(?i)\A(?:(?:the|an?|our) )?(?:(?:column|field|table|metric|term) )?| (?:column|field|table|metric)\Z"
)

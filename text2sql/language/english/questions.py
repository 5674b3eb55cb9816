"""What the wording of a question is taken to say about it."""

import re

_OPENING = r"now|only|just|and|also|but|then|same|(?:what|how) about|by|per|for|in|without|excluding|sort(?:ed)?|add"
_POINTING = r"instead|those|these|them|the same|as well|that one|of that|break (?:it|that|this)"
FOLLOW_UP = re.compile(rf"(?i)\A\W*(?:{_OPENING})\b|\b(?:{_POINTING})\b")
"""The question builds on the one before it, as in "And in Lyon?" or "Sort those by name"."""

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

"""What the words around a query in a model's reply say about it."""

import re

RETRACTION = re.compile(
    r"""\b(?:wait(?=\s*[,.!:—-])|oops|hold\ on|scratch\ that|on\ second\ thought|my\ (?:mistake|bad|apologies)
    |I\ (?:forgot|missed|misread|overlooked|made\ an?\ (?:mistake|error)|apologi[sz]e|was\ wrong)
    |let\ me\ (?:fix|correct|redo|rewrite|revise)|correction
    |(?:that|this|it|above|query)(?:['’]s|\ is|\ was|\ would\ be)
      \ (?:wrong|incorrect|not\ (?:quite\ )?(?:right|correct))
    |(?:that|this|it|query)\ (?:will\ not|won['’]t|does\ not|doesn['’]t)\ (?:work|run|answer)
    |(?:that|this|it|query)\ (?:would\ |will\ )?(?:double[- ]counts?|overcounts?|fails?)
    |(?:but|however,?)\ (?:that|this|it)\ (?:query\ )?(?:misses|ignores|forgets|wrongly)
    |(?:but|however,?)\ (?:the\ question|you)\ ask(?:s|ed))\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""The query before was a mistake: "Wait, that is wrong"."""

CONCLUSION = re.compile(
    r"""\b(?:(?:final|corrected|correct|fixed|revised|complete|full|right)\ (?:sql|query|answer|version|statement)
    |(?:putting|put|bringing)\ (?:\w+\ ){1,2}together|the\ answer\ is)\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""The next query is the answer: "The final query is"."""

OFFER = re.compile(
    r"""\b(?:(?:if|in\ case|should)\ you(?:['’]d|['’]re)?\b|if\ (?:needed|desired|preferred|instead|only)
    |alternativ\w+|optional\w*|variant|variation|equivalent\w*|bonus|another\ (?:way|option|approach|version)
    |(?:can|could|may|might)\ also|(?:option|method|approach)\ [2-9B]|to\ (?:verify|double-check|confirm)
    |(?:want|like)\ [^.?!\n]*\?)""",
    re.IGNORECASE | re.VERBOSE,
)
"""The next query is an extra: "If you want one city only"."""

NEXT_STEP = re.compile(
    r"(?:^|[.!?]\s)\W*(?:now|then|next|finally|lastly|so|therefore|thus|actually|better|step \d|combin\w+)\b",
    re.IGNORECASE | re.MULTILINE,
)
"""The next query builds on the one before: "Now join the names"."""

SUGGESTION = re.compile(
    r"""\byou(?:\ (?:could|can|might|may|would)|['’]d)\b|\bfor\ (?:example|instance|reference|comparison)\b
    |(?:^|[.!?]\s)\W*(?:or|note|tip|similarly|likewise|also
      |to\ (?:also|only|just|see|list|check|limit|restrict|narrow)
      |for\ (?:just|only|one|a\ (?:single|specific|particular|given|breakdown)))\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
"""A weaker sign of an extra, which NEXT_STEP outweighs: "For one city only, you could use"."""

OTHER_SCHEMA = re.compile(
    r"(?i)\b(?:if|in case)\b[^.\n]*\b(?:column|table|field|schema|database|dialect|called|named|stored)\b"
)
"""The next query is for the case that the first does not fit: "If the column is called town"."""

THOUGHTS_START = r"\AHere(?: is|'s) my thought process:"
THOUGHTS_END = r"Here(?: is|'s) my response:"
"""Granite marks its thoughts with words."""

ASSUMES = re.compile(
    r"(?i)\b(?:assum(?:e[sd]?|ing)|interpret(?:ed|ing)?|(?:I|we) (?:took|take|treat(?:ed)?|read)|taken to mean)\b"
)
"""A sentence of a reply says what the question was taken to mean."""

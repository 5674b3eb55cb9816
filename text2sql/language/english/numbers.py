"""Numbers in words."""

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
CARDINALS = {word: value for value, word in enumerate(ONES)} | {word: 20 + 10 * n for n, word in enumerate(TENS)}
IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
ORDINALS = {f"{word}th": value for value, word in enumerate(ONES) if value and value not in IRREGULAR.values()}
ORDINALS |= IRREGULAR | {"twentieth": 20, "thirtieth": 30}
ARTICLES = {"a": 1, "an": 1}

_ONES, _TENS = "|".join(reversed(ONES)), "|".join(TENS)
_UNDER_100 = rf"(?:(?:{_TENS})(?:[ -](?:{'|'.join(ONES[1:10])}))?|{_ONES})\b"
NUMBER = rf"\d{{1,4}}(?!\d)|{_UNDER_100}"
ORDINAL = rf"\d\d?(?:st|nd|rd|th)\b|(?:(?:{_TENS})[ -])?(?:{'|'.join(ORDINALS)})\b"
YEAR_IN_WORDS = (
    rf"two thousand(?: (?:and )?{_UNDER_100})?"
    rf"|(?:nineteen|twenty)[ -](?:(?:zero|oh) |(?!(?:{'|'.join(ONES[:10])})\b)){_UNDER_100}"
)

"""Numbers in digits, in English words and in Chinese."""

import re

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
CARDINALS = {word: value for value, word in enumerate(ONES)} | {word: 20 + 10 * n for n, word in enumerate(TENS)}
IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
ORDINALS = {f"{word}th": value for value, word in enumerate(ONES) if value and value not in IRREGULAR.values()}
ORDINALS |= IRREGULAR | {"twentieth": 20, "thirtieth": 30}

_ONES, _TENS = "|".join(reversed(ONES)), "|".join(TENS)
_UNDER_100 = rf"(?:(?:{_TENS})(?:[ -](?:{'|'.join(ONES[1:10])}))?|{_ONES})\b"
NUMBER = rf"\d{{1,4}}(?!\d)|{_UNDER_100}"
ORDINAL = rf"\d\d?(?:st|nd|rd|th)\b|(?:(?:{_TENS})[ -])?(?:{'|'.join(ORDINALS)})\b"
YEAR_IN_WORDS = (
    rf"two thousand(?: (?:and )?{_UNDER_100})?"
    rf"|(?:nineteen|twenty)[ -](?:(?:zero|oh) |(?!(?:{'|'.join(ONES[:10])})\b)){_UNDER_100}"
)

CHINESE_DIGITS = {"〇": 0, "两": 2} | {digit: value for value, digit in enumerate("零一二三四五六七八九")}


def number(text: str) -> int:
    """For text that one of the patterns above matched, or "a"."""
    if digits := re.match(r"\d+", text):
        return int(digits[0])
    if not text.isascii():
        return _chinese(text)
    values = [(CARDINALS | ORDINALS | {"a": 1, "an": 1}).get(word, 0) for word in re.split(r"[ -]", text.lower())]
    if "thousand" in text.lower():
        return 1000 * values[0] + sum(values[1:])
    is_year = len(values) > 1 and values[0] in (19, 20) and not 0 < values[1] < 10
    return values[0] * 100 + sum(values[1:]) if is_year else sum(values)


def _chinese(text: str) -> int:
    if not set(text) & set("十百"):
        return int("".join(str(CHINESE_DIGITS[digit]) for digit in text))
    total = current = 0
    for digit in text:
        if digit in "十百":
            total, current = total + (current or 1) * (10 if digit == "十" else 100), 0
        else:
            current = CHINESE_DIGITS.get(digit, 0)
    return total + current

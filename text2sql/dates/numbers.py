"""Numbers in digits, in English words and in Chinese."""

import re

from text2sql.language import chinese
from text2sql.language.english.numbers import ARTICLES, CARDINALS, ORDINALS


def number(text: str) -> int:
    """For text that a pattern of numbers matched, or "a"."""
    if digits := re.match(r"\d+", text):
        return int(digits[0])
    if not text.isascii():
        return _chinese(text)
    values = [(CARDINALS | ORDINALS | ARTICLES).get(word, 0) for word in re.split(r"[ -]", text.lower())]
    if "thousand" in text.lower():
        return 1000 * values[0] + sum(values[1:])
    is_year = len(values) > 1 and values[0] in (19, 20) and not 0 < values[1] < 10
    return values[0] * 100 + sum(values[1:]) if is_year else sum(values)


def _chinese(text: str) -> int:
    if not set(text) & set("十百"):
        return int("".join(str(chinese.DIGITS[digit]) for digit in text))
    total = current = 0
    for digit in text:
        if digit in "十百":
            total, current = total + (current or 1) * (10 if digit == "十" else 100), 0
        else:
            current = chinese.DIGITS.get(digit, 0)
    return total + current

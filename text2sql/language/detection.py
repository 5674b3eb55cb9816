"""Whether our English and Chinese rules may read a text. If not, it is left to the model."""

import re

from text2sql.language import others
from text2sql.language.english.common import ONLY_ENGLISH
from text2sql.language.english.dictionary import is_listed

QUOTED = re.compile(r""""[^"]*"|`[^`]*`|(?<!\w)'[^']*'(?!\w)""")
LETTERS = re.compile(r"[^\W\d_]{2,}")
HAN, KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")


def is_english(text: str) -> bool:
    """Names and quoted words do not count. Nor is there a doubt about a text with no words."""
    said = LETTERS.findall(QUOTED.sub(" ", text))
    plain = [word.lower() for word in [*said[:1], *(word for word in said[1:] if not word[0].isupper())]]
    if any(word.lower() in others.ABOUT_TIME for word in said):
        return False
    english, foreign = (sum(word in known for word in plain) for known in (ONLY_ENGLISH, others.COMMON))
    if english or foreign:
        return english > foreign
    return 3 * sum(map(is_listed, plain)) >= 2 * len(plain)


def has_rules(text: str) -> bool:
    return (bool(HAN.search(text)) and not KANA.search(text)) or is_english(text)

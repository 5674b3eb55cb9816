"""Names, values and questions as comparable words."""

import re
import unicodedata

from text2sql.language.english.common import STOPWORDS, stem

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def folded(text: str) -> str:
    """Without case and accents."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
        text = unicodedata.normalize("NFC", text)
    return text.casefold()


def words(text: str) -> list[str]:
    """Folded. In a script without spaces, each character is a word."""
    return WORD.findall(folded(text))


def terms(text: str) -> list[str]:
    """What to search by: stems, with camelCase taken apart, and pairs of unspaced characters."""
    found = words(CAMEL.sub(" ", text))
    result = []
    for word, following in zip(found, [*found[1:], ""], strict=False):
        result.append(stem(word))
        if IS_UNSPACED.match(word) and IS_UNSPACED.match(following):
            result.append(word + following)
    return result


def search_terms(text: str) -> list[str]:
    """Without the words that tell nothing, and without single characters of an unspaced script."""
    plain = {stem(word) for word in STOPWORDS}
    return [term for term in terms(text) if term not in plain and not (len(term) == 1 and IS_UNSPACED.match(term))]


def spoken(name: str) -> str:
    """`UnitPrice` and `unit_price` are both "unit price"."""
    return " ".join(CAMEL.sub(" ", name).replace("_", " ").lower().split())

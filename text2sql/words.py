"""Names, values and questions as comparable words."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

STOPWORDS = frozenset(
    """a about above after all also an and any are as at average be been before below between both but by can count
    did different distinct do does each either every find first for from get give greater had has have he her
    highest his how i if in into is it its largest last least less list lowest many maximum me minimum more most
    much my name names no not number of on one only or order other our out over per please return s same she show
    so some sum tell than that the their them then there these they this those three to top total two under up us
    was we were what when where which while who whom whose will with without you""".split()
)


def folded(text: str) -> str:
    """Without case and accents."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
        text = unicodedata.normalize("NFC", text)
    return text.casefold()


def words(text: str) -> list[str]:
    """Folded. In a script without spaces, each character is a word."""
    return WORD.findall(folded(text))


def stem(word: str) -> str:
    """Enough to match a plural with its singular."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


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

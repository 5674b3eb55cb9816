"""The commonest words, and plurals."""

import re

STOPWORDS = frozenset(
    """a about above after all also an and any are as at average be been before below between both but by can count
    did different distinct do does each either every find first for from get give greater had has have he her
    highest his how i if in into is it its largest last least less list lowest many maximum me minimum more most
    much my name names no not number of on one only or order other our out over per please return s same she show
    so some sum tell than that the their them then there these they this those three to top total two under up us
    was we were what when where which while who whom whose will with without you""".split()
)
"""These tell nothing of a question's subject."""

ONLY_ENGLISH = frozenset(
    """the what how which who whose when where why many much were are does did with and by from each every last this
    that there their our have show list give find count number average most than between without of""".split()
)
"""The languages of `language.others` do not use these, or hardly."""

STOPWORDS_IN_NAMES = frozenset(
    "name first last total number order count average highest lowest maximum minimum top".split()
)
"""These do tell which column is meant, as in `first_name` or `order_total`."""


def stem(word: str) -> str:
    """Enough to match a plural with its singular."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def plural(noun: str) -> str:
    if not re.search("[a-rt-z]$", noun):
        return noun
    return re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural(noun)}"

"""Whether a name that does not exist is another way to write one that does."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from rapidfuzz.distance import OSA

from text2sql.language.english.dictionary import is_word
from text2sql.language.english.names import FILLER, LABELS, NEUTRAL
from text2sql.language.words import terms
from text2sql.sql.catalog import Table


@lru_cache(2**16)
def squashed(name: str) -> str:
    """Without case, separators and plurals."""
    return "".join(terms(name))


def same_column(written: str, table: Table) -> list[str]:
    """The columns that differ from `written` in separators, a plural, or the table's name in front."""
    own, wanted = squashed(table.short_name), squashed(written)
    return _first_match(
        [column.name for column in table.columns],
        lambda name: squashed(name) == wanted or name.lower().replace("_", "") == written.lower().replace("_", ""),
        lambda name: own + squashed(name) == wanted or squashed(name) == own + wanted,
    )


def similar(written: str, names: Iterable[str]) -> list[str]:
    """The names that `written` misspells, abbreviates or spells out, or whose first words it leaves off."""
    own = terms(written)
    return _first_match(
        list(names),
        lambda name: squashed(name) == "".join(own),
        lambda name: len(terms(name)) == 1 and _is_slip(written.lower(), name.lower()),
        lambda name: _word_by_word(own, terms(name)),
        lambda name: _is_part(own, terms(name)),
    )


def may_mean_another_thing(written: str, real: str) -> bool:
    """`county` may, where the real name is `country`. `contry` cannot."""
    return squashed(written) != squashed(real) and any(map(is_word, set(terms(written)) - set(terms(real))))


def label_of(table: Table) -> str | None:
    """The column by which people know a row."""
    return next((name for label in LABELS for name in same_column(label, table)), None)


def _first_match(names: list[str], *tests: Callable[[str], bool]) -> list[str]:
    return next((found for test in tests if (found := list(filter(test, names)))), [])


def _is_slip(written: str, real: str) -> bool:
    """`cost` is no slip for `cast`, nor `q1` for `q2`."""
    if [c for c in written if c.isdigit()] != [c for c in real if c.isdigit()] or written[:1] != real[:1]:
        return False
    size = max(len(written), len(real))
    if size <= 4 and len(written) == len(real) and sorted(written) != sorted(real):
        return False
    return size > 3 and OSA.distance(written, real) <= (2 if size > 8 else 1)


def _word_by_word(written: list[str], real: list[str]) -> bool:
    if len(written) != len(real) or len(real) < 2:
        return False
    differing = [(a, b) for a, b in zip(written, real, strict=True) if a != b]
    if len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    is_abbreviated = len(short) >= 3 and short.isalpha() and long.startswith(short)
    return is_abbreviated or _is_slip(*differing[0])


def _is_part(written: list[str], real: list[str]) -> bool:
    """`price` may be `unit_price`. But `payment` is no `payment_method`, and `amount` no `discount_amount`."""
    while len(real) > 1 and real[-1] in FILLER and real[-1] not in written:
        real = real[:-1]
    if not set(real) - set(written) <= NEUTRAL:
        return False
    rest = iter(real)
    return bool(written) and written[-1:] == real[-1:] and written != ["id"] and all(word in rest for word in written)

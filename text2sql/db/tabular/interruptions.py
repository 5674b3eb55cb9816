"""Lines between the rows of a table that are none of its rows. Each function gives their numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from text2sql.db.tabular.grids import Line
from text2sql.db.tabular.headers import COMMENT_SIGNS, DAY_OR_MONTH, is_datum, is_word

PAGE = re.compile(r"\D+(\d+)(?: ?(?:/|[^\W\d]{1,4} ) ?(\d+))?")
"""Page 1 of 3, Seite 1/3, Page 1."""
RULE = re.compile(r"[-=_]{3,}")


def page_headings(lines: Sequence[Line]) -> set[int]:
    """They count up from 1, are otherwise the same, hold no amount, and have a page between them.

    `Week 1` may head a section, so without `of N` one needs a title beside it, and the header again below it.
    """
    found: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for (number, cells), (_, below) in pairwise([*lines, (0, [])]):
        page = None if any(map(_is_an_amount, cells)) else next(filter(None, map(PAGE.fullmatch, cells[::-1])), None)
        if page and (page[2] or page[0] != next(filter(None, cells))):
            same = (cell for cell in (cells if page[2] else cells + below) if cell != page[0])
            found[(page[2] or "", *same)].append((number, int(page[1])))
    return {
        number
        for (last, *_), own in found.items()
        if len(own) == int(last or len(own)) > 1
        and all(page == at for at, (_, page) in enumerate(own, 1))
        and all(below - above > 2 for (above, _), (below, _) in pairwise(own))
        for number, _ in own
    }


def _is_an_amount(cell: str) -> bool:
    return is_datum(cell) and not DAY_OR_MONTH.match(cell)


def rules(lines: Sequence[Line]) -> set[int]:
    return {number for number, cells in lines if all(map(RULE.fullmatch, filter(None, cells)))}


def column_numbers(body: Sequence[Line]) -> set[int]:
    """Forms count their columns below the header, those of words too."""
    if len(body) < 2:
        return set()
    (number, cells), (_, below) = body[:2]
    counts = len(cells) > 2 and cells == [str(n) for n in range(1, len(cells) + 1)]
    return {number} if counts and any(map(is_word, below)) else set()


def comments(titles: Sequence[Line], body: Sequence[Line]) -> set[int]:
    """If the file starts with one. A row such as `#1,20` has a number, and is none."""
    if not any(cells[0].startswith(COMMENT_SIGNS) for _, cells in titles):
        return set()
    found = {n for n, cells in body if cells[0].startswith(COMMENT_SIGNS) and all(map(is_word, filter(None, cells)))}
    return found if 2 * len(found) < len(body) else set()

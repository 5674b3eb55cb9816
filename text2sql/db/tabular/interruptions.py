"""Lines between the rows of a table that are none of its rows. Each function gives their numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from text2sql.db.tabular.grids import Line
from text2sql.db.tabular.headers import COMMENT_SIGNS, DAY_OR_MONTH, is_datum, is_word

PAGE = re.compile(r"\D+(\d+) ?(?:/|[^\W\d]{1,4} ) ?(\d+)")
"""Page 1 of 3, Seite 1/3."""


def page_headings(lines: Sequence[Line]) -> set[int]:
    """They count from 1 of N to N of N, are otherwise the same, hold no amount, and have a page between them."""
    found: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for number, cells in lines:
        page = next(filter(None, map(PAGE.fullmatch, cells)), None)
        if page and not any(is_datum(cell) and not DAY_OR_MONTH.match(cell) for cell in cells):
            found[(page[2], *(cell for cell in cells if cell != page[0]))].append((number, int(page[1])))
    return {
        number
        for (last, *_), own in found.items()
        if len(own) == int(last) > 1
        and all(page == at for at, (_, page) in enumerate(own, 1))
        and all(below - above > 2 for (above, _), (below, _) in pairwise(own))
        for number, _ in own
    }


def comments(titles: Sequence[Line], body: Sequence[Line]) -> set[int]:
    """If the file starts with one. A row such as `#1,20` has a number, and is none."""
    if not any(cells[0].startswith(COMMENT_SIGNS) for _, cells in titles):
        return set()
    found = {n for n, cells in body if cells[0].startswith(COMMENT_SIGNS) and all(map(is_word, filter(None, cells)))}
    return found if 2 * len(found) < len(body) else set()

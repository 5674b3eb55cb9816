"""Whether two results give the same answer."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from text2sql.db.result import Row, to_text

TOLERANCE = 1e-6


def same_rows(first: Sequence[Row], second: Sequence[Row], ordered: bool = False) -> bool:
    """Rows stay aligned, columns may come in any order, and fractions may differ by a millionth."""
    if len(first) != len(second):
        return False
    if not first:
        return True
    if len(first[0]) != len(second[0]):
        return False
    label = _labeller([*first, *second])
    return equal_in_some_column_order(
        [tuple(map(label, row)) for row in first], [tuple(map(label, row)) for row in second], ordered
    )


def equal_in_some_column_order(first: Sequence[Row], second: Sequence[Row], ordered: bool) -> bool:
    """For two results of one shape, with hashable cells that compare exactly."""
    shape: Callable[[Any], object] = list if ordered else Counter
    left, right = list(zip(*first, strict=True)), list(zip(*second, strict=True))
    right_shapes = [shape(column) for column in right]
    options = [[index for index, other in enumerate(right_shapes) if other == own] for own in map(shape, left)]

    def extend(chosen: list[int]) -> Iterator[list[int]]:
        wanted = shape(zip(*left[: len(chosen) + 1], strict=True))
        tried = set()
        for index in options[len(chosen)]:
            if index not in chosen and right[index] not in tried:  # Identical columns are interchangeable.
                tried.add(right[index])
                if shape(zip(*(right[i] for i in [*chosen, index]), strict=True)) == wanted:
                    yield [*chosen, index]

    stack: list[list[int]] = [[]]
    while stack and all(options):
        if len(chosen := stack.pop()) == len(left):
            return True
        stack += extend(chosen)
    return False


def _labeller(rows: Sequence[Row]) -> Callable[[Any], Hashable]:
    """Gives close numbers one label. Rounding would not do: two close numbers can round apart."""
    labels: dict[Any, Any] = {}
    anchor: Any = None
    whole: Any = None
    for number in sorted({cell for row in rows for cell in row if _is_number(cell)}):
        is_whole = number == int(number)
        close = anchor is not None and math.isclose(anchor, number, rel_tol=TOLERANCE, abs_tol=1e-9)
        if not close or (is_whole and whole is not None):  # Counts and ids that differ are different.
            anchor, whole = number, None
        if is_whole:
            whole = number
        labels[number] = anchor

    def label_of(cell: Any) -> Any:
        if _is_number(cell):
            return labels[cell]
        return None if cell is None else to_text(cell)

    return label_of


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float | Decimal) and math.isfinite(cell)

"""Tells totals, subtotals, averages and footnotes from the rows of a table."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from text2sql.db.tabular.headers import DAY_OR_MONTH, is_word
from text2sql.language.sheets import AVERAGE, TOTAL, UNSPACED_TOTAL

NAMES_A_TOTAL = re.compile(rf"(?i)\b(?=[^\W\d])({TOTAL})\b|{UNSPACED_TOTAL}")
IS_A_TOTAL = re.compile(rf"(?i)({TOTAL}|{UNSPACED_TOTAL})\s*:?")
NAMES_AN_AVERAGE = re.compile(rf"(?i)\b({AVERAGE})\b")
MAX_FOOTER = 5
MANY_ROWS = 5
"""So many do not add up to the next by chance. Nor do three, to a number of three significant digits."""


@dataclass
class Row:
    line: int
    cells: Sequence[str | None]
    numbers: Sequence[float | None]
    """Of the columns that hold amounts."""
    count: int = 1
    """In a long table, one row stands for all those in the middle."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def text(self) -> str:
        return " ".join(self.filled)


@dataclass
class Verdict:
    left_out: list[Row] = field(default_factory=list)
    doubted: list[Row] = field(default_factory=list)


class _Sums:
    def __init__(self, width: int) -> None:
        self.values, self.count = [0.0] * width, 0

    def add(self, row: Row) -> None:
        self.values = [total + (number or 0) for total, number in zip(self.values, row.numbers, strict=True)]
        self.count += row.count

    def matches(self, row: Row, as_mean: bool = False) -> list[bool]:
        """For each amount of the row."""
        share, slack = (1 / max(self.count, 1), 0.051) if as_mean else (1, 0.011)
        pairs = zip(self.values, row.numbers, strict=True)
        return [
            math.isclose(total * share, number, rel_tol=1e-9, abs_tol=min(slack, abs(number) / 200))
            for total, number in pairs
            if number
        ]


def judge(rows: Sequence[Row], setting: str | None) -> Verdict:
    """`setting` is that of `totals`."""
    end = len(rows)
    while end > max(len(rows) - MAX_FOOTER, 1) and _is_a_remark(rows[end - 1]):
        end -= 1
    body, remarks = rows[:end], rows[end:]
    verdict = Verdict()
    if body and setting != "keep":
        verdict = _Judge(body, is_strict=setting is None).verdict()
        if verdict.doubted and not _adds_up(verdict, body):  # Subtotals bear each other out.
            bolder = _Judge(body, is_strict=False).verdict()
            found = bolder.left_out
            are_enough = len(found) > 2 or (len(found) == 2 and not any(all(row.cells) for row in found))
            verdict = bolder if are_enough and found[-1] is body[-1] else verdict
        _add_totals_on_top(verdict, body, is_strict=setting is None)
        _add_footer(verdict, body)
    if remarks and (remarks[0].line > body[-1].line + 1 or body[-1] in verdict.left_out):
        verdict.left_out += remarks
    return verdict


def _adds_up(verdict: Verdict, body: Sequence[Row]) -> bool:
    """The last row is the sum of all that are kept, so the doubted ones are data."""
    gone, sums = {row.line for row in verdict.left_out}, _Sums(len(body[0].numbers))
    for row in (row for row in body if row.line not in gone):
        sums.add(row)
    return body[-1].line in gone and any(sums.matches(body[-1]))


def _add_totals_on_top(verdict: Verdict, body: Sequence[Row], is_strict: bool) -> None:
    """As in a pivot table. Read from below, they are totals like any other."""
    gone = {row.line for row in verdict.left_out}
    rows = [row for row in body if row.line not in gone]
    if len(rows) < 3 or not _may_head(rows[0], rows[1:]):
        return
    heads = _Judge(rows[::-1], is_strict=False).verdict().left_out[::-1]
    if not heads or heads[0] is not rows[0]:
        return
    are_several = len(heads) > 1 and all(any(abs(one or 0) >= 10 for one in row.numbers) for row in heads)
    verdict.doubted = [row for row in verdict.doubted if row not in heads]
    if not is_strict or are_several or rows[0] in _Judge(rows[::-1], is_strict=True).verdict().left_out:
        verdict.left_out += heads
    else:
        verdict.doubted += heads


def _add_footer(verdict: Verdict, body: Sequence[Row]) -> None:
    """Tax, a balance or the highest value: rows at the end that are no sum, and are parted from the data."""
    gone = {row.line for row in verdict.left_out}
    for start in range(max(len(body) - MAX_FOOTER, 2), len(body)):
        above = body[start - 1]
        follows_a_total, is_apart = above.line in gone, body[start].line > above.line + 1 and above.count == 1
        if not (follows_a_total or is_apart):
            continue
        data, footer = ([row for row in rows if row.line not in gone] for rows in (body[:start], body[start:]))
        if len(data) < 2 or not footer:
            continue
        usual = _Judge(data, is_strict=True)
        others = [row for row in footer if not usual.has_a_misplaced_word(row)]
        if all(follows_a_total and (usual.lacks_a_label(row) or _is_extreme(row, data)) for row in others):
            verdict.left_out = sorted([*verdict.left_out, *footer], key=lambda row: row.line)
            verdict.doubted = [row for row in verdict.doubted if row not in footer]
            return
        is_doubtful = follows_a_total or all(map(usual.lacks_a_label, footer))
        if is_doubtful and body[-1].line not in gone and len(footer) < len(data):
            verdict.doubted += [row for row in footer if row not in verdict.doubted]


def _is_extreme(row: Row, data: Sequence[Row]) -> bool:
    """Each of its amounts is the highest of its column, or each is the lowest."""
    pairs = [
        (number, [one.numbers[at] or 0 for one in data if one.count == 1 and one.numbers[at] is not None])
        for at, number in enumerate(row.numbers)
        if number is not None
    ]
    is_rare = len(pairs) * len(data) >= MANY_ROWS
    return is_rare and any(all(own and number == pick(own) for number, own in pairs) for pick in (max, min))


def _may_head(first: Row, below: Sequence[Row]) -> bool:
    """A quick test. Each level of subtotals below it counts the rows once more. Small numbers fit by chance."""
    fits = {
        (at, number): any(
            abs(total / number - round(total / number)) < 1e-3 and round(total / number) in (1, 2, 3)
            for total in filter(math.isfinite, accumulate(row.numbers[at] or 0 for row in below))
        )
        for at, number in enumerate(first.numbers)
        if number and math.isfinite(number)
    }
    return bool(fits) and (all(fits.values()) or any(abs(number) >= 10 for (_, number), fit in fits.items() if fit))


def _is_a_remark(row: Row) -> bool:
    return len(row.cells) > 1 and len(row.filled) == 1 and not any(row.numbers)


class _Judge:
    def __init__(self, rows: Sequence[Row], is_strict: bool) -> None:
        self._rows, self._is_strict = rows, is_strict
        self._width = len(rows[0].numbers)
        single = [row for row in rows if row.count == 1]
        usual = [row for row in single if not NAMES_A_TOTAL.search(row.text)] or single
        columns = list(zip(*(row.cells for row in usual), strict=True))
        self._is_full = [3 * sum(map(bool, cells)) >= 2 * len(cells) and bool(cells[0]) for cells in columns]
        self._has_no_words = [not any(is_word(cell or "") for cell in cells[:2]) for cells in columns]

    def verdict(self) -> Verdict:
        verdict, rows = Verdict(), self._rows
        section, whole = _Sums(self._width), _Sums(self._width)
        group = _Sums(self._width)  # Of several sections.
        for at, row in enumerate(rows):
            differing = {sums.count: sums for sums in (whole, group, section) if sums.count}
            amounts = self._without_codes(at)
            found = [(sums.matches(amounts), sums) for sums in reversed(differing.values())]
            matches, sums = max(found, key=lambda pair: sum(pair[0]), default=([], section))
            is_total = None if row.count > 1 else self._is_total(at, matches, sums.count)
            if is_total or self._is_a_rounded_total(at, whole):
                verdict.left_out.append(row)
                section, group = _Sums(self._width), group if sums is section else _Sums(self._width)
            elif at >= len(rows) - MAX_FOOTER and self._is_average(row, whole, not section.count):
                verdict.left_out.append(row)
            else:
                verdict.doubted += [row] if is_total is False else []
                for one in (section, group, whole):
                    one.add(row)
        return verdict

    def _without_codes(self, at: int) -> Row:
        """A subtotal leaves its rows' names blank, and may repeat the number of their group."""
        row, above = self._rows[at], self._rows[max(at - 2, 0) : at]
        if len(above) < 2 or all(
            own for own, cell in zip(row.cells, above[1].cells, strict=True) if is_word(cell or "")
        ):
            return row
        columns = zip(row.numbers, *(one.numbers for one in above), strict=True)
        return replace(row, numbers=[None if len(set(column)) == 1 else column[0] for column in columns])

    def _is_total(self, at: int, matches: list[bool], count: int) -> bool | None:
        """False for a row that may be one, and None for a row that shows no sign of it."""
        row, is_last = self._rows[at], at == len(self._rows) - 1
        if NAMES_A_TOTAL.search(row.text):
            is_plain = any(map(IS_A_TOTAL.fullmatch, row.filled)) and sum(map(is_word, row.filled)) == 1
            if any(matches) and (count > 1 or is_plain or self._looks_odd(at)):
                return True
            if is_plain or (self._looks_odd(at) and any(row.numbers)):
                pairs = zip(row.numbers, self._rows[at - 1].numbers, strict=True)
                is_small = any(row.numbers) and all(0 < own < (above or 0) for own, above in pairs if own)
                return at > 0 and is_last and is_plain and not is_small
        if count < 2 or not any(matches):
            return None
        amounts = filter(None, self._without_codes(at).numbers)
        matched = [number for number, is_sum in zip(amounts, matches, strict=True) if is_sum]
        digits = max(len(f"{number:.12g}".replace(".", "").strip("-0")) for number in matched)
        is_rare = count >= MANY_ROWS or (count > 2 and digits > 2)
        is_odd = self._looks_odd(at) and (is_rare or not self._has_its_own_label(at))
        is_dated = any(map(DAY_OR_MONTH.fullmatch, row.filled))
        ends_as_one = is_last and ((is_rare and not is_dated) or self._looks_odd(at))
        if all(matches) and (is_odd or not self._is_strict or ends_as_one):
            return True
        is_large = max(map(abs, matched)) >= 10
        if is_last and (is_odd or (is_large and self._looks_odd(at)) or (ends_as_one and len(matched) > 1)):
            return True
        return False if all(matches) or (is_last and (is_rare or is_large)) else None

    def _looks_odd(self, at: int) -> bool:
        """It lacks a label that the others have, has a word among dates or numbers, or stands apart at the end."""
        row = self._rows[at]
        lacks_a_cell = any(is_full and not cell for cell, is_full in zip(row.cells, self._is_full, strict=True))
        return lacks_a_cell or self.has_a_misplaced_word(row) or (at == len(self._rows) - 1 and self._is_apart(at))

    def has_a_misplaced_word(self, row: Row) -> bool:
        columns = zip(row.cells, self._is_full, self._has_no_words, strict=True)
        return any(is_full and has_no_words and is_word(cell or "") for cell, is_full, has_no_words in columns)

    def lacks_a_label(self, row: Row) -> bool:
        """In a column of words that every other row fills."""
        return any(
            not cell and all(is_word(other.cells[at] or "") for other in self._rows)
            for at, cell in enumerate(row.cells)
        )

    def _is_apart(self, at: int) -> bool:
        return at > 0 and self._rows[at].line > self._rows[at - 1].line + 1 and self._rows[at - 1].count == 1

    def _has_its_own_label(self, at: int) -> bool:
        label, above = self._rows[at].cells[0] or "", self._rows[at - 1].cells[0] or ""
        return bool(label) and above not in label and not (self._has_no_words[0] and is_word(label))

    def _is_a_rounded_total(self, at: int, whole: _Sums) -> bool:
        row = self._rows[at]
        if at < len(self._rows) - 1 or whole.count < 2 or not NAMES_A_TOTAL.search(row.text):
            return False
        pairs = zip(whole.values, row.numbers, strict=True)
        return any(math.isclose(total, number, rel_tol=0.02) for total, number in pairs if number)

    def _is_average(self, row: Row, whole: _Sums, follows_a_total: bool) -> bool:
        matches = whole.matches(row, as_mean=True) if whole.count > 1 else []
        return any(matches) and (bool(NAMES_AN_AVERAGE.search(row.text)) or (follows_a_total and all(matches)))

"""Carries a change of a tree over to the text that its author wrote.

sqlglot prints a tree in its own way: `0x1F` becomes `31` or a blob, and `WITH TIES` may go. So three texts are
compared, token by token. The base is the printed tree before the change. Where the printed tree after it differs from
the base is an edit, and only the edits are made in the author's text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import reduce
from itertools import islice, pairwise, product

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from text2sql.errors import QueryError
from text2sql.sql.parse import parse_query, split
from text2sql.sql.render import render

# An edit may overwrite these, though sqlglot prints them otherwise or not at all.
OPTIONAL_WORDS = frozenset(["as", "asc", "inner", "outer", ",", "cross", "join", "not"])
MAX_ATTEMPTS = 32

Span = tuple[int, int]
"""Tokens from the first index up to, but without, the second."""


def patched(sql: str, before: exp.Expr, after: exp.Expr, dialect: str) -> str | None:
    """`sql`, whose tree is `before`, changed to mean `after`. None if some other part would have to change too."""
    try:
        written = _Text(sql, dialect)
        base, changed = (_Text(render(tree, dialect, comments=False), dialect) for tree in (before, after))
    except QueryError:
        return None
    # A printed tree does not always parse to the same tree, so either form will do.
    wanted = {changed.sql, _reprinted(changed.sql, dialect)} - {None}
    merges = _Merge(written, base, changed).attempts()
    return next((merged for merged in merges if _reprinted(merged, dialect) in wanted), None)


def _reprinted(sql: str, dialect: str) -> str | None:
    tree = parse_query(sql, dialect)
    return render(tree, dialect, comments=False) if tree else None


class _Text:
    def __init__(self, sql: str, dialect: str) -> None:
        self.sql = sql
        self.tokens = [token for statement in split(sql, dialect) for token in statement]
        self.words = [_word(token.token_type, token.text) for token in self.tokens]
        self.spellings = [sql[token.start : token.end + 1] for token in self.tokens]

    def part(self, start: int, end: int) -> str:
        return self.sql[self.tokens[start].start : self.tokens[end - 1].end + 1] if start < end else ""

    def gap(self, index: int) -> str:
        """The spaces and comments before a token, or after the last one."""
        start = self.tokens[index - 1].end + 1 if index else 0
        return self.sql[start : self.tokens[index].start if index < len(self.tokens) else len(self.sql)]


def _word(kind: TokenType, text: str) -> str:
    if kind == TokenType.STRING:
        return f"'{text}'"
    if kind == TokenType.IDENTIFIER:
        return f'"{text}"'
    if kind == TokenType.HEX_STRING:
        return f"0x{text}"
    return "<>" if kind == TokenType.NEQ else text.lower()


@dataclass(frozen=True)
class _Difference:
    base: Span
    other: Span


def _differences(base: list[str], other: list[str]) -> list[_Difference]:
    """The common start and end are set aside first, since the matcher is slow on long lists of alike tokens."""
    shortest = min(len(base), len(other))
    head = next((n for n in range(shortest) if base[n] != other[n]), shortest)
    tail = next((n for n in range(shortest - head) if base[-1 - n] != other[-1 - n]), shortest - head)
    matcher = SequenceMatcher(None, base[head : len(base) - tail], other[head : len(other) - tail], autojunk=False)
    return [
        _Difference((head + start, head + end), (head + other_start, head + other_end))
        for tag, start, end, other_start, other_end in matcher.get_opcodes()
        if tag != "equal"
    ]


class _Merge:
    def __init__(self, written: _Text, base: _Text, changed: _Text) -> None:
        self._written, self._base, self._changed = written, base, changed
        self._respelt = list(self._find_respelt())
        self._edits = _differences(base.spellings, changed.spellings)

    def attempts(self) -> Iterator[str]:
        yield from self._attempts(self._edits)
        yield from self._attempts(self._widened_edits())

    def _widened_edits(self) -> list[_Difference]:
        """An edit that touches what sqlglot added or respelt, such as the `ON TRUE` of a bare JOIN, takes it all."""
        widened: list[_Difference] = []
        for edit in self._edits:
            (start, end), (new_start, new_end) = edit.base, edit.other
            touched = [one.base for one in self._respelt if one.base[0] <= end and start <= one.base[1]]
            first, last = min([start, *(one[0] for one in touched)]), max([end, *(one[1] for one in touched)])
            base, other = (first, last), (new_start - (start - first), new_end + (last - end))
            if widened and first <= widened[-1].base[1]:
                earlier = widened.pop()
                base, other = (earlier.base[0], last), (earlier.other[0], other[1])
            widened.append(_Difference(base, other))
        return widened

    def _attempts(self, edits: list[_Difference]) -> Iterator[str]:
        """An edit may have several places, such as before or after a word that sqlglot drops."""
        pieces = [self._new_text(edit.other) for edit in edits]
        carried = [span for _, spans in pieces for span in spans]
        places = [[span for span in self._places(edit.base) if self._is_free(span, carried)] for edit in edits]
        for spans in islice(product(*places), MAX_ATTEMPTS):
            placed = sorted(zip(spans, edits, pieces, strict=True), key=lambda one: one[0])
            if all(first[0][1] <= second[0][0] for first, second in pairwise(placed)):
                yield self._spliced([(span, edit.other, text) for span, edit, (text, _) in placed])

    def _find_respelt(self) -> Iterator[_Difference]:
        """Where the author's text differs from the base. Runs of equal length are paired token by token."""
        for found in _differences(self._base.words, self._written.words):
            (start, end), (other_start, other_end) = found.base, found.other
            if end - start == other_end - other_start:
                for n in range(end - start):
                    yield _Difference((start + n, start + n + 1), (other_start + n, other_start + n + 1))
            else:
                yield found

    def _positions(self, index: int) -> list[int]:
        """A place between two tokens of the base, in the author's text. It has none inside a respelt part."""
        shift = 0
        for spelling in self._respelt:
            start, end = spelling.base
            if index == start == end:
                return list(spelling.other)
            if index <= start:
                break
            if index < end:
                return []
            shift = spelling.other[1] - end
        return [index + shift]

    def _places(self, span: Span) -> list[Span]:
        starts, ends = self._positions(span[0]), self._positions(span[1])
        places = [(start, end) for start in reversed(starts) for end in ends if start <= end]
        places.sort(key=lambda place: place[1] - place[0])
        # sqlglot may have swapped arguments, as from `strpos(a, b)` to `POSITION(b IN a)`.
        old, words = self._base.words[span[0] : span[1]], self._written.words
        if old and not any(words[start:end] == old for start, end in places):
            places += [(n, n + len(old)) for n in range(len(words)) if words[n : n + len(old)] == old]
        return places

    def _is_free(self, span: Span, carried: list[Span]) -> bool:
        """Whether these tokens of the author can go without the loss of anything that sqlglot does not print."""
        for spelling in self._respelt:
            for index in range(max(span[0], spelling.other[0]), min(span[1], spelling.other[1])):
                word = self._written.words[index]
                is_printed = word in self._base.words and len(word) > 1
                if not (word in OPTIONAL_WORDS or is_printed or any(start <= index < end for start, end in carried)):
                    return False
        return True

    def _new_text(self, span: Span) -> tuple[str, list[Span]]:
        """What an edit puts in, and the author's tokens in it: a part that is moved or copied keeps its spelling."""
        pieces, carried = [], []
        index, end = span
        while index < end:
            length, source = self._longest_known(index, end)
            pieces.append(self._changed.gap(index) if index > span[0] else "")
            if source:
                pieces.append(self._written.part(*source))
                carried.append(source)
            else:
                pieces.append(self._changed.part(index, index + 1))
            index += length
        return "".join(pieces), carried

    def _longest_known(self, index: int, end: int) -> tuple[int, Span | None]:
        """The longest run of new tokens from `index` that the base has too: its length, and the author's tokens."""
        base, changed = self._base.spellings, self._changed.spellings
        best: tuple[int, Span | None] = (1, None)
        for start in (n for n, word in enumerate(base) if word == changed[index]):
            most = min(end - index, len(base) - start)
            common = next((n for n in range(most) if base[start + n] != changed[index + n]), most)
            is_moved = any(edit.base[0] <= start < edit.base[1] for edit in self._edits)
            for length in range(common, 0 if is_moved else 2, -1):
                starts, ends = self._positions(start), self._positions(start + length)
                if starts and ends and starts[-1] < ends[0]:
                    if best[1] is None or length > best[0]:
                        best = (length, (starts[-1], ends[0]))
                    break
        return best

    def _spliced(self, edits: list[tuple[Span, Span, str]]) -> str:
        written, changed = self._written, self._changed
        pieces, done = [written.gap(0)], 0
        for (start, end), (new_start, new_end), new in edits:
            pieces.append(written.part(done, start))
            before = written.gap(start) if 0 < start < len(written.tokens) else ""
            after = written.gap(end) if start < end < len(written.tokens) else ""
            if not new:
                pieces.append(_gap(after if "\n" in after else before, changed.gap(new_start)))
            elif start == end:
                pieces += [changed.gap(new_start), new, _gap(before, changed.gap(new_end))]
            elif end - start == new_end - new_start == 1:
                pieces += [before, new, after]
            else:
                pieces += [_gap(before, changed.gap(new_start)), new, _gap(after, changed.gap(new_end))]
            done = end
        pieces += [written.part(done, len(written.tokens)), written.gap(len(written.tokens))]
        return reduce(_joined, pieces)


def _gap(written: str, printed: str) -> str:
    """Beside an edit, the author's line breaks and comments stay. A mere space is there if sqlglot prints one."""
    return written if written.strip(" ") or (written and printed) else printed


def _joined(first: str, second: str) -> str:
    """Two words must not run together."""
    return f"{first} {second}" if re.fullmatch(r"\w\w", first[-1:] + second[:1]) else first + second

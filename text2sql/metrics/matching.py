"""Reads a question as metrics, dimensions, values, dates, a grain and a top N, and says what is left over."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from sqlglot import exp

from text2sql.dates.calendar import DateRange
from text2sql.dates.reader import FoundDates
from text2sql.language import chinese
from text2sql.language.english import metrics as english
from text2sql.language.english.common import STOPWORDS, stem
from text2sql.language.english.numbers import CARDINALS
from text2sql.language.words import words
from text2sql.metrics.terms import GRAINS, Match, Metric, MetricQuery
from text2sql.metrics.word_order import Order, order_of

if TYPE_CHECKING:
    from text2sql.metrics.layer import MetricLayer

PUNCTUATION = re.compile(r"""[\s.,;:?!'"’“”()，。？、：]|(?<=\w)[-_](?=\w)""")
DATE = "\0"
BLANK = "x"
TOTALS = ("total", "count", "amount")

Key = tuple[str, ...]


@dataclass(frozen=True)
class Token:
    kind: str
    name: str = ""
    value: str = ""
    is_plural: bool = False
    key: str = ""
    """The entity that was said, where `name` is the dimension that holds its name."""


def without_stored_names(question: str, dates: FoundDates, layer: MetricLayer, metrics: Sequence[str]) -> str:
    """The question with each stored value blanked out that only looks as if it held a date, such as "Office 2021".

    A value that is no more than a range of dates, as "May" is, stays.
    """
    text = " ".join(question.split())
    ranges = _spans([one.text for one in dates.ranges], text)
    unread = _spans(dates.unread, text)
    said = set(words(text))
    dimensions = {one for metric in metrics for one in layer.dimensions([metric]).values()}
    for value in sorted({value for one in dimensions for value in layer.values(one)}):
        if len(own := words(value)) < 2 or not said.issuperset(own):
            continue
        pattern = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", value)))
        for found in re.finditer(rf"(?<![A-Za-z\d]){pattern}(?![A-Za-z\d])", text, re.IGNORECASE):
            start, end = found.span()
            touches_a_date = any(first < end and start < last for first, last in [*ranges, *unread])
            if touches_a_date and not any(first <= start and end <= last for first, last in ranges):
                text = text[:start] + BLANK * (end - start) + text[end:]
    return text


def _spans(phrases: Sequence[str], text: str) -> list[tuple[int, int]]:
    return [found.span() for phrase in phrases for found in re.finditer(re.escape(phrase), text)]


def match_question(
    question: str, ranges: Sequence[DateRange], layer: MetricLayer, likely: Sequence[str] = (), blanked: str = ""
) -> Match:
    """`likely` are the metrics whose dimensions to look for, if the question names none.

    `blanked` is the text from `without_stored_names` in which the ranges were found.
    """
    text, match = " ".join(question.split()), Match()
    if len(ranges) == 1:
        before, phrase, _ = (blanked or text).partition(ranges[0].text)
        if not english.NEGATION.search(before):
            match.dates = ranges[0]
            text = f"{text[: len(before)]} {DATE} {text[len(before) + len(phrase) :]}"
    pieces = _pieces(text)
    lexicon = _lexicon()
    for metric in layer.metrics.values():
        _teach(lexicon, metric.phrases, Token("metric", metric.name))
    named = [token.name for token in _tokens(pieces, lexicon) if token.kind == "metric"]
    dimensions = {name: one for metric in named or likely for name, one in layer.dimensions([metric]).items()}
    for one in dimensions.values():
        if one.kind == "entity":
            _teach(lexicon, one.phrases, Token("entity", one.label or one.name, key=one.name if one.label else ""))
        else:
            _teach(lexicon, one.phrases, Token("dimension", one.name))
        for value in layer.values(one):
            is_common_word = all(word in STOPWORDS for word in words(value)) or len(value) < 3
            if not is_common_word or (not value.islower() and re.search(rf"(?<=\W){re.escape(value)}\b", text)):
                _teach(lexicon, [value], Token("value", one.name, value))
    if match.dates and _may_be_a_value(match.dates.text, question, lexicon):
        undated = match_question(question, [], layer, likely)
        return replace(undated, query=None, partial_dates=match.dates)
    tokens = _without_labels(_tokens(pieces, lexicon))
    match.metrics = _names(tokens, "metric")
    match.groups = _names(tokens, "dimension", "every")
    match.split_by = [
        token.name for before, token in pairwise(tokens) if before.kind == "by" and token.kind == "dimension"
    ]
    match.keys = {token.name: token.key for token in tokens if token.key}
    match.named = [name for name in match.metrics if "_" in name and name.replace("_", " ") in text.lower()]
    for token in tokens:
        if token.kind == "value":
            match.values.setdefault(token.name, []).append(token.value)
    if match.dates or not ranges:
        match.query = _query([token for token in tokens if token.kind != "filler"], match, layer)
    if match.dates and not match.query and english.ALL_TIME.search(_without_names(text, match, layer)):
        match.dates, match.partial_dates = None, match.dates
    return match


def _may_be_a_value(phrase: str, question: str, lexicon: dict[Key, list[Token]]) -> bool:
    """With a customer called April, "revenue for April" has two meanings, and "revenue in April" one."""
    pieces = [piece for piece in _pieces(phrase) if piece not in english.BEFORE_A_NAME]
    is_stored = any(token.kind == "value" for token in lexicon.get(tuple(map(stem, pieces)), []))
    return is_stored and not any(
        f" {word} {' '.join(pieces)} " in f" {' '.join(_pieces(question))} " for word in english.BEFORE_A_DATE
    )


def _without_names(text: str, match: Match, layer: MetricLayer) -> str:
    """A metric may itself be called "lifetime spend"."""
    for phrase in (phrase for name in match.metrics for phrase in layer.metrics[name].phrases):
        text = re.sub(re.escape(phrase.replace("_", " ")), "_", text, flags=re.IGNORECASE)
    return text


def _pieces(text: str) -> list[str]:
    """Words, and each sign that may mean something, such as > or %."""
    spaced = PUNCTUATION.sub(" ", text)
    return [piece for part in re.findall(r"\w+|\S", spaced) for piece in words(part) or [part]]


def _lexicon() -> defaultdict[Key, list[Token]]:
    lexicon: defaultdict[Key, list[Token]] = defaultdict(list)
    for kind, phrases in (*english.PHRASES.items(), *chinese.PHRASES.items()):
        _teach(lexicon, phrases.split(","), Token(kind))
    for grain in GRAINS:
        _teach(lexicon, [grain], Token("dimension", grain))
    for word, grain in (english.EVERY | chinese.EVERY).items():
        _teach(lexicon, [word], Token("every", grain))
    lexicon[(DATE,)].append(Token("filler"))
    return lexicon


def _teach(lexicon: defaultdict[Key, list[Token]], phrases: Iterable[str], token: Token) -> None:
    for phrase in phrases:
        if (key := tuple(map(stem, _pieces(phrase)))) and token not in lexicon[key]:
            lexicon[key].append(token)


def _tokens(pieces: list[str], lexicon: dict[Key, list[Token]]) -> list[Token]:
    """The longest phrase wins. One with two meanings is unknown, unless a neighbour settles it."""
    stems, found, position = tuple(map(stem, pieces)), [], 0
    while position < len(pieces):
        size = next(
            (n for n in range(min(12, len(pieces) - position), 0, -1) if stems[position : position + n] in lexicon), 0
        )
        piece = pieces[position]
        if size:
            options = lexicon[stems[position : position + size]]
            others = [one for one in options if one.kind != "entity"]
            options = others or [replace(one, kind="dimension") for one in options]
            said = "_".join(pieces[position : position + size])
            options = [one for one in options if one.kind == "metric" and one.name == said] or options
            is_plural = piece != stems[position] or pieces[position + size - 1] != stems[position + size - 1]
            found.append([replace(one, is_plural=is_plural) if one.kind == "dimension" else one for one in options])
        elif (piece.isascii() and piece.isdigit() and len(piece) < 7) or piece in CARDINALS:
            found.append([Token("number", value=str(CARDINALS.get(piece, piece)))])
        else:
            found.append([Token("unknown", value=piece)])
        position += size or 1
    tokens = []
    for index, options in enumerate(found):
        near = {o.name for other in found[max(index - 1, 0) : index + 2] for o in other if o.kind == "dimension"}
        settled = options if len(options) == 1 else [one for one in options if one.kind == "value" and one.name in near]
        tokens.append(settled[0] if len(settled) == 1 else Token("unknown"))
    return tokens


def _without_labels(tokens: list[Token]) -> list[Token]:
    """In "the West region", `region` only says what West is."""

    def is_label(index: int, token: Token) -> bool:
        beside = [*tokens[max(index - 1, 0) : index], *tokens[index + 1 : index + 2]]
        is_grouped = index and tokens[index - 1].kind == "by"
        return not is_grouped and any(other.kind == "value" and other.name == token.name for other in beside)

    return [token for index, token in enumerate(tokens) if token.kind != "dimension" or not is_label(index, token)]


def _names(tokens: Sequence[Token], *kinds: str) -> list[str]:
    return list(dict.fromkeys(token.name for token in tokens if token.kind in kinds))


def _query(tokens: list[Token], match: Match, layer: MetricLayer) -> MetricQuery | None:
    for first, link, second in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (
            link.kind == "and"
            and "value" in (first.kind, second.kind)
            and (first.kind, first.name) != (second.kind, second.name)
        ):
            return None
    kinds = [token.kind for token in tokens]
    order = order_of(["total" if kind in TOTALS else kind for kind in kinds])
    if order is None or not all(_fits(layer.metrics[name], kinds) for name in match.metrics):
        return None
    is_ranked = order is Order.RANKED
    count = next((int(token.value) for token in tokens if token.kind == "number"), None)
    if is_ranked and count is None and not any(token.is_plural for token in tokens):
        count = 1
    if count == 0:
        return None
    return MetricQuery(
        metrics=tuple(match.metrics),
        group_by=tuple(match.groups),
        filters=tuple(exp.column(name).isin(*map(exp.Literal.string, own)) for name, own in match.values.items()),
        dates=match.dates,
        descending=any(token.kind == "high" for token in tokens) if is_ranked else None,
        limit=count,
        keys=tuple(match.keys.values()),
    )


def _fits(metric: Metric, kinds: Sequence[str]) -> bool:
    """The number of refunds is not their amount, the amount of orders not their number, and no ratio is a total."""
    if not any(kind in TOTALS for kind in kinds):
        return True
    return metric.is_total and ("amount" if metric.is_count else "count") not in kinds

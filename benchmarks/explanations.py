"""How many gold queries are put wholly in words, and whether any filter is left out.

A query whose database is not there is explained without its catalog.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from sqlglot import exp
from typer import Argument, Option

from text2sql.cli.terminal import say
from text2sql.config.file import Config
from text2sql.sql.catalog import Catalog
from text2sql.sql.explanation import explain
from text2sql.sql.explanation.dates import modified
from text2sql.sql.parse import parse_query
from text2sql.sql.spelling import squashed

from .benchmark import load_benchmark
from .script import run_script

SQL_LEFT = re.compile(r"\b(?:SELECT|FROM|WHERE|JOIN|GROUP BY|ORDER BY|NULL|CASE|T\d)\b|\w\(|[<>=*`]|\|\||\w_\w")
QUOTED = re.compile(r'"[^"]*"')


def left_out(sql: str, text: str, dialect: str) -> Iterator[str]:
    """The literals and columns of the query's filters that the text lacks. Keys that only join need no words."""
    tree = parse_query(sql, dialect)
    filters = (
        [*tree.find_all(exp.Where, exp.Having), *(one.args.get("on") for one in tree.find_all(exp.Join))]
        if tree
        else []
    )
    for node in (node for one in filters if one for node in one.find_all(exp.Literal, exp.Column)):
        is_a_key = (
            all(isinstance(side, exp.Column) for side in node.parent.iter_expressions()) if node.parent else False
        )
        if node.is_star or (is_a_key and isinstance(node.parent, exp.EQ) and node.find_ancestor(exp.Join)):
            continue
        is_a_format = node.arg_key == "format" or isinstance(node.parent, exp.DataTypeParam)
        if isinstance(node.parent, exp.Anonymous) and (words := modified("", [node.name])):
            is_a_format = words in text
        if not is_a_format and not _is_said(node, text):
            yield node.name


def _is_said(node: exp.Expr, text: str) -> bool:
    return node.name.strip("%") in text or (isinstance(node, exp.Column) and squashed(node.name) in squashed(text))


def main(
    name: Annotated[str, Argument(help="spider or bird")],
    data: Path,
    show: Annotated[int, Option(help="Print every Nth explanation.")] = 0,
) -> None:
    benchmark = load_benchmark(name, data, None, Config())
    catalogs = {db: view.catalog for db, view in benchmark.open_databases().items()}
    whole = incomplete = 0
    for number, question in enumerate(benchmark.dataset.questions):
        explained = explain(question.gold_sql, catalogs.get(question.db) or Catalog([], "sqlite"))
        own_words = QUOTED.sub("", explained.text)
        is_whole = explained.is_whole and not SQL_LEFT.search(own_words)
        missing = list(left_out(question.gold_sql, explained.text, "sqlite"))
        whole, incomplete = whole + is_whole, incomplete + bool(missing)
        if missing or not is_whole or (show and number % show == 0):
            say(f"{question.id}: {question.gold_sql}\n{explained.text}\n{f'Left out: {missing}' if missing else ''}")
    total = len(benchmark.dataset.questions)
    say(f"{whole} of {total} ({whole / total:.1%}) have no SQL left. {incomplete} leave out part of a filter.")


if __name__ == "__main__":
    run_script(main, __doc__)

"""Findings, one rule a file. Only `unknown_name` looks at a query that the engine rejects."""

from collections.abc import Callable, Iterator

from text2sql.sql.findings.bare_column import bare_column
from text2sql.sql.findings.contradiction import contradiction
from text2sql.sql.findings.empty_result import empty_result
from text2sql.sql.findings.fan_out import fan_out
from text2sql.sql.findings.integer_division import integer_division
from text2sql.sql.findings.last_day import last_day
from text2sql.sql.findings.not_in_null import not_in_null
from text2sql.sql.findings.numbers_as_text import numbers_as_text
from text2sql.sql.findings.unknown_name import unknown_name
from text2sql.sql.findings.unknown_value import unknown_value
from text2sql.sql.findings.unused_join import unused_join
from text2sql.sql.query import Finding, Query

Rule = Callable[[Query], Iterator[Finding]]

NAME_FINDINGS: tuple[Rule, ...] = (unknown_name,)
MEANING_FINDINGS: tuple[Rule, ...] = (
    fan_out,
    unused_join,
    not_in_null,
    bare_column,
    integer_division,
    contradiction,
    numbers_as_text,
    last_day,
    unknown_value,
    empty_result,
)

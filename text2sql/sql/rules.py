"""The repairs and findings that are installed, and those that a configuration adds by import path."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from text2sql.base.faults import describe_fault
from text2sql.base.imports import installed, load
from text2sql.errors import ConfigError
from text2sql.sql.probe import Probe
from text2sql.sql.query import Faults, Finding, Query, Reading

TextRepair = Callable[[str, str, Probe], Iterator[tuple[str, str]]]
"""From a query that the engine rejects, and its error, to a message and the mended text."""
TreeRepair = Callable[[Query], Faults]
FindingRule = Callable[[Query], Iterator[Finding]]

# The built-in rules run in these orders. Any other rule runs after them.
TEXT_REPAIRS = ("unquoted_name", "punctuation", "other_dialect")
# Tables before columns, columns before values, and the smaller change before the larger.
TREE_REPAIRS = """
    table_name name_case missing_from join_key wrong_alias text_quotes column_name missing_join misspelt_column
    ambiguous_column missing_on aggregate_in_where nested_aggregate missing_group count_of_one value_spelling
    coded_value label_for_key neighbour_column date_part_type month_against_day several_rows
    """.split()
FOR_QUERIES_THAT_RUN = ("value_spelling", "date_part_type")
"""They only make a literal match. What another built-in rule would change in a query that runs is a guess."""
NEED_JUDGEMENT = """
    empty_result absent_value usual_filter ignored_definition unused_value table_kind lossy_join repeated_count
    opposite_comparison other_period other_spellings dropped_nulls repeated_rows
    odd_extreme cut_tie near_twin odd_result idle_filter partial_period
    """.split()
"""Findings that a sound query often draws. They are worth a call only to a model that can dismiss them."""
FINDINGS = [
    *"unknown_name fan_out unused_join not_in_null bare_column integer_division contradiction".split(),
    *"numbers_as_text last_day unknown_value unlike_keys mixed_units".split(),
    *NEED_JUDGEMENT,
]

log = logging.getLogger("text2sql.rules")


@dataclass(frozen=True)
class Rules:
    """Each by its name, in the order in which they run."""

    text_repairs: Mapping[str, TextRepair]
    repairs: Mapping[str, TreeRepair]
    findings: Mapping[str, FindingRule]

    def without_judgement(self) -> "Rules":
        """For a query that is made of the team's own definitions."""
        return replace(
            self, findings={name: rule for name, rule in self.findings.items() if name not in NEED_JUDGEMENT}
        )

    def about_the_data(self) -> "Rules":
        """For a verified or compiled query, which is not in doubt, though the data may lack a part of its period."""
        return replace(self, findings={"partial_period": self.findings["partial_period"]})


@cache
def load_rules(extra_repairs: tuple[str, ...] = (), extra_findings: tuple[str, ...] = ()) -> Rules:
    """The extra ones are import paths. Raises ConfigError."""
    return Rules(
        text_repairs=_load("text2sql.text_repairs", TEXT_REPAIRS, (), _is_mended_text, "(message, sql)"),
        repairs=_load(
            "text2sql.repairs", TREE_REPAIRS, extra_repairs, _is_readings, "a list of Reading(message, function)"
        ),
        findings=_load("text2sql.findings", FINDINGS, extra_findings, _is_finding, "a Finding"),
    )


def _load(
    group: str, built_in: Sequence[str], paths: Sequence[str], is_valid: Callable[[Any], bool], expected: str
) -> dict[str, Any]:
    if not installed(group).keys() >= set(built_in):
        raise ConfigError("This installation of text2sql lacks some of its own checks. Install it again.")
    rules = {name: load(name, "rule", group) for name in built_in}
    for name in [*sorted(installed(group).keys() - rules.keys()), *paths]:
        if not callable(rule := load(name, "rule", group)):
            raise ConfigError(f"the rule '{name}' is not a function.")
        rules[name] = _validated(rule, is_valid, expected)
    return rules


def _validated(rule: Callable[..., Any], is_valid: Callable[[Any], bool], expected: str) -> Any:
    """A user's rule, which raises if it gives the wrong kind of thing."""

    def run(*arguments: Any) -> Iterator[Any]:
        found = rule(*arguments)
        for item in [found] if isinstance(found, Finding) else found or ():
            if not is_valid(item):
                raise TypeError(f"it must yield {expected}, not {type(item).__name__}")
            yield item

    return run


def report_failure(rule: str, error: Exception) -> None:
    log.warning("The rule %s was skipped. It raised %s", rule, describe_fault(error))


def _is_mended_text(item: object) -> bool:
    return isinstance(item, tuple) and list(map(type, item)) == [str, str]


def _is_readings(item: object) -> bool:
    return isinstance(item, list | tuple) and all(isinstance(one, Reading) and callable(one.apply) for one in item)


def _is_finding(item: object) -> bool:
    return isinstance(item, Finding)

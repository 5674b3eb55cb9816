"""Turns dbt's tests and constraints into keys and accepted values."""

from text2sql.knowledge.dbt.project import Checks, Json, Relationship, listed, mapping, text
from text2sql.knowledge.dbt.templates import parse_ref

COMBINATIONS = {
    "unique_combination_of_columns": "combination_of_columns",
    "expect_compound_columns_to_be_unique": "column_list",
}
VALUE_LISTS = {"accepted_values": "values", "expect_column_values_to_be_in_set": "value_set"}
UNIQUE = ("unique", "expect_column_values_to_be_unique")


def add_written_tests(checks: Checks, holder: Json, column: str = "") -> None:
    """`holder` is a model or a column, as its YAML has it."""
    for test in [*listed(holder.get("tests")), *listed(holder.get("data_tests"))]:
        if isinstance(test, str):
            name, given = test, {}
        elif "test_name" in mapping(test):
            name, given = text(test["test_name"]), test
        else:
            name, body = next(iter(mapping(test).items()), ("", None))
            given = mapping(body)
        arguments = given | mapping(given.get("arguments"))
        add_test(checks, name.rpartition(".")[2], column, arguments, given | mapping(given.get("config")))


def add_test(checks: Checks, name: str, column: str, arguments: Json, config: Json) -> None:
    if config.get("enabled") is False:
        return
    column = _unquoted(column or arguments.get("column_name"))
    if name in ("relationships", "relationships_where"):
        if target := parse_ref(text(arguments.get("to"))):
            checks.relationships.append(Relationship((column,), target, (_unquoted(arguments.get("field")),)))
        return
    # A test of some of the rows promises nothing about the table.
    if config.get("where") or arguments.get("row_condition"):
        return
    # Teams let a test only warn when they know that it fails.
    may_fail = text(config.get("severity")).lower() == "warn"
    if name in VALUE_LISTS and isinstance(values := arguments.get(VALUE_LISTS[name]), list):
        if not any(isinstance(value, list | dict) or "{{" in str(value) for value in values):
            checks.accepted_values[column] = tuple(values)
    elif name == "not_null":
        checks.not_null.add(column)
    elif name in UNIQUE and not may_fail:
        checks.unique.append((column,))
    elif name in COMBINATIONS and not may_fail:
        checks.unique.append(_names(arguments.get(COMBINATIONS[name])))


def add_constraints(checks: Checks, holder: Json, column: str = "") -> None:
    for constraint in map(mapping, listed(holder.get("constraints"))):
        columns = _names(column or constraint.get("columns"))
        kind = constraint.get("type")
        if kind == "primary_key":
            checks.primary_key += columns
        elif kind == "unique":
            checks.unique.append(columns)
        elif kind == "not_null":
            checks.not_null.update(columns)
        elif kind == "foreign_key" and (target := parse_ref(text(constraint.get("to")))):
            checks.relationships.append(Relationship(columns, target, _names(constraint.get("to_columns"))))


def _names(value: object) -> tuple[str, ...]:
    return tuple(map(_unquoted, listed(value)))


def _unquoted(name: object) -> str:
    return text(name).strip('"`')

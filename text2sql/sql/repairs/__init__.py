"""Repairs, one rule a file. A rule's name is its function's."""

from collections.abc import Callable, Iterator

from text2sql.sql.probe import Probe
from text2sql.sql.query import Faults, Query
from text2sql.sql.repairs.aggregate_in_where import aggregate_in_where
from text2sql.sql.repairs.ambiguous_column import ambiguous_column
from text2sql.sql.repairs.coded_value import coded_value
from text2sql.sql.repairs.column_name import column_name
from text2sql.sql.repairs.count_of_one import count_of_one
from text2sql.sql.repairs.date_part_type import date_part_type
from text2sql.sql.repairs.join_key import join_key
from text2sql.sql.repairs.label_for_key import label_for_key
from text2sql.sql.repairs.missing_from import missing_from
from text2sql.sql.repairs.missing_group import missing_group
from text2sql.sql.repairs.missing_join import missing_join
from text2sql.sql.repairs.missing_on import missing_on
from text2sql.sql.repairs.misspelt_column import misspelt_column
from text2sql.sql.repairs.name_case import name_case
from text2sql.sql.repairs.neighbour_column import neighbour_column
from text2sql.sql.repairs.nested_aggregate import nested_aggregate
from text2sql.sql.repairs.other_dialect import other_dialect
from text2sql.sql.repairs.punctuation import punctuation
from text2sql.sql.repairs.several_rows import several_rows
from text2sql.sql.repairs.table_name import table_name
from text2sql.sql.repairs.text_quotes import text_quotes
from text2sql.sql.repairs.unquoted_name import unquoted_name
from text2sql.sql.repairs.value_spelling import value_spelling
from text2sql.sql.repairs.wrong_alias import wrong_alias

TextRule = Callable[[str, str, Probe], Iterator[tuple[str, str]]]
"""From a query that the engine rejects, and its error, to a message and the mended text."""
TreeRule = Callable[[Query], Faults]

TEXT_REPAIRS: tuple[TextRule, ...] = (unquoted_name, punctuation, other_dialect)

# Tables before columns, columns before values, and the smaller change before the larger.
TREE_REPAIRS: tuple[TreeRule, ...] = (
    table_name,
    name_case,
    missing_from,
    join_key,
    wrong_alias,
    text_quotes,
    column_name,
    missing_join,
    misspelt_column,
    ambiguous_column,
    missing_on,
    aggregate_in_where,
    nested_aggregate,
    missing_group,
    count_of_one,
    value_spelling,
    coded_value,
    label_for_key,
    neighbour_column,
    date_part_type,
    several_rows,
)

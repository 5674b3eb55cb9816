"""What is known of functions by their names: which only make rows, and which do more than read."""

import re
from functools import cache
from typing import Any

from sqlglot import exp

IN_PROCESS = ("sqlite", "duckdb")

# A table function can read a file or run a string as SQL, so only those known to be harmless pass.
ROW_MAKERS = frozenset(
    """generate_series exploding_generate_series generate_subscripts range numbers repeat repeat_row
    unnest explode explode_outer posexplode posexplode_outer inline stack flatten
    json_each json_tree json_each_text json_array_elements json_array_elements_text json_object_keys
    jsonb_each jsonb_tree jsonb_each_text jsonb_array_elements jsonb_array_elements_text jsonb_object_keys
    json_to_record json_to_recordset jsonb_to_record jsonb_to_recordset json_table open_json xml_table xmltable
    json_populate_record json_populate_recordset jsonb_populate_record jsonb_populate_recordset
    jsonb_path_query jsonb_path_query_tz jsonb_path_query_array jsonb_path_query_first xpath
    regexp_split_to_table regexp_split_to_array regexp_matches regexp_match string_to_table string_split
    each skeys svals ts_parse ts_debug ts_token_type to_tsquery plainto_tsquery phraseto_tsquery
    websearch_to_tsquery to_tsvector st_dump st_dumppoints st_dumprings st_dumpsegments st_subdivide""".split()
)
"""Their rows come from their arguments alone."""
CATALOG_READERS = frozenset(
    """pragma_table_info pragma_table_xinfo pragma_table_list pragma_foreign_key_list pragma_index_list
    pragma_index_info pragma_index_xinfo duckdb_columns duckdb_constraints duckdb_functions duckdb_indexes
    duckdb_keywords duckdb_schemas duckdb_sequences duckdb_tables duckdb_types duckdb_views""".split()
)
# Any other name, such as `json_each`, would there be a function that a user has written. sqlglot calls FLATTEN explode.
SNOWFLAKE_ROW_MAKERS = frozenset("explode flatten generator split_to_table strtok_split_to_table".split())
SYSTEM_SCHEMAS = ("", "pg_catalog", "main", "system.main")

SIDE_EFFECTS = re.compile(
    r"""load_extension|readfile|writefile|edit|fts3_tokenizer|eval|optimize|getenv|nextval|setval|setseed
    |sleep(_ms)?|pg_sleep|write_log|(force_)?checkpoint|query(_table)?|json_execute_serialized_sql
    |read_(csv|json|ndjson|parquet|text|blob|xlsx|duckdb)\w*""",
    re.VERBOSE,
)
# On a server, a plain SELECT can read files, reach other hosts, sleep, take locks or run a string as SQL.
ON_SERVERS = re.compile(
    r"""pg_(?!typeof$|size_pretty$|column_size$)\w+|dblink\w*|\w+_to_xml\w*|set_config|current_setting|txid_\w+
    |lo_(import|export|creat|create|unlink|open|get|put|from_bytea|truncate\w*)|lo(read|write)
    |ts_(stat|rewrite)|crosstab\d?|connectby|xpath_table|(brin|gin)_\w+|binary_upgrade_\w+
    |load_file|benchmark|\w+_lock|release_all_locks|(master|source)_\w+_wait|wait_for_\w+|sys_(exec|eval)|last_insert_id
    |system\$\w+|identifier|get_ddl|external_query|open(rowset|query|datasource)|xp_\w+|sp_\w+|dbms_\w+|utl_\w+
    |file|url|s3|remote(secure)?|executable|sleepeachrow|reflect|java_method""",
    re.VERBOSE,
)
MEANT_TO_READ = re.compile(
    r"""pg_(get_\w+|\w+_size|\w+_is_visible|backend_pid|has_role|is_in_recovery|postmaster_start_time|timezone_\w+)
    |current_setting|crosstab\d?|connectby|ts_stat|last_insert_id|identifier|get_ddl""",
    re.VERBOSE,
)
"""Those of ON_SERVERS that an honest query may call. They are not run either."""
OUTSIDE_TABLES = re.compile(
    r"""glob|sniff_csv|fsdir|zipfile|st_read\w*|read_\w+|\w+_(attach|execute|secrets?)|infer_schema|directory
    |(parquet|iceberg|delta|sqlite|postgres|mysql|arrow|pandas|ducklake)_\w+|(en|dis)able_\w+|truncate_\w+
    |\w+_external_resource\w*|\w+_grammar_extension|dbgen|dsdgen|mysql|postgresql|sqlite|mongodb|jdbc|odbc|hdfs""",
    re.VERBOSE,
)
"""Table functions that are known to reach outside the database, or to change something."""


def function_name(node: exp.Func) -> str:
    kind: Any = type(node)
    return (node.name if isinstance(node, exp.Anonymous | exp.AnonymousAggFunc) else _name_of(kind)).lower()


@cache
def _name_of(kind: Any) -> str:
    """sqlglot spells JSONTable as J_S_O_N_TABLE."""
    return re.sub(r"(?<![^_])(?:[A-Z]_){2,}[A-Z](?![^_])", lambda letters: letters[0].replace("_", ""), kind.sql_name())


def has_side_effects(name: str, dialect: str) -> bool:
    return bool(SIDE_EFFECTS.fullmatch(name) or (dialect not in IN_PROCESS and ON_SERVERS.fullmatch(name)))


def is_source(node: exp.Expr) -> bool:
    """Whether it stands where a table does, also in `TABLE(schema.f(x) OVER (...))`."""
    while (parent := node.parent) and (
        (isinstance(parent, exp.Dot) and node.arg_key == "expression")
        or (isinstance(parent, exp.Window | exp.Paren) and node.arg_key == "this")
        or is_table_keyword(parent)
    ):
        node = parent
    return isinstance(node.parent, exp.Table | exp.Lateral | exp.TableFromRows) and node.arg_key == "this"


def is_table_keyword(node: exp.Expr) -> bool:
    """In most dialects sqlglot takes the `TABLE(...)` around a call for a call itself."""
    return (
        isinstance(node, exp.Anonymous)
        and str(node.this).lower() == "table"
        and len(node.expressions) == 1
        and isinstance(node.expressions[0], exp.Func)
    )


def only_makes_rows(call: exp.Func, dialect: str) -> bool:
    if is_table_keyword(call):
        return True  # The call inside it is judged in its turn.
    if _schema_of(call) not in SYSTEM_SCHEMAS and dialect != "postgres":
        return False
    if dialect == "snowflake":
        return function_name(call) in SNOWFLAKE_ROW_MAKERS
    # PostgreSQL takes any function for a table of one row, as in `FROM lower(name)`. sqlglot knows the standard ones.
    return function_name(call) in ROW_MAKERS or (dialect == "postgres" and not isinstance(call, exp.Anonymous))


def _schema_of(call: exp.Func) -> str:
    if isinstance(call.parent, exp.Dot):
        return str(call.parent.this.sql()).lower()
    if isinstance(call.parent, exp.Table):
        return ".".join(filter(None, [call.parent.catalog, call.parent.db])).lower()
    return ""

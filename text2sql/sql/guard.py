"""The first of two defences: only one statement that does nothing but read gets past here.

The second is the engine's own lock, in `text2sql.db`. Neither relies on the other.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from text2sql.errors import QueryError, QueryRefused, SeveralStatements
from text2sql.sql.parse import parse_statement, split

COMMANDS = frozenset(
    """ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CREATE DEALLOCATE DELETE DESCRIBE
    DETACH DO DROP END EXEC EXECUTE EXPLAIN EXPORT FORCE GRANT IMPORT INSERT INSTALL LOAD LOCK MERGE PRAGMA
    PREPARE REINDEX RELEASE RENAME REPLACE RESET REVOKE ROLLBACK SAVEPOINT SET SHOW START SUMMARIZE TRUNCATE
    UPDATE UPSERT USE VACUUM FLUSH HANDLER KILL LISTEN NOTIFY REFRESH UNLOCK""".split()
)

NOT_READS = (
    exp.DML,
    exp.DDL,
    exp.Drop,
    exp.Alter,
    exp.Command,
    exp.Pragma,
    exp.Set,
    exp.Use,
    exp.Transaction,
)

# A table function can read a file or run a string as SQL, so only those known to be harmless pass.
TABLE_FUNCTIONS = frozenset(
    """generate_series range unnest explode repeat json_each json_tree jsonb_each jsonb_tree exploding_generate_series
    json_each_text jsonb_each_text json_array_elements jsonb_array_elements json_array_elements_text
    jsonb_array_elements_text json_object_keys jsonb_object_keys json_to_recordset jsonb_to_recordset json_table
    regexp_split_to_table regexp_matches string_to_table generate_subscripts string_split flatten numbers
    pragma_table_info pragma_table_xinfo pragma_table_list pragma_foreign_key_list pragma_index_list
    pragma_index_info duckdb_columns duckdb_constraints duckdb_indexes duckdb_keywords duckdb_schemas
    duckdb_tables duckdb_types duckdb_views""".split()
)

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
IN_PROCESS = ("sqlite", "duckdb")

FILE_NAME = re.compile(
    r"[/\\]|\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|gz|zst|db|ddb|duckdb|sqlite3?)(\?|$)", re.IGNORECASE
)


def guard(sql: str, dialect: str, is_table: Callable[[str, str], bool] = lambda name, schema: False) -> exp.Expr:
    """Returns the query's tree, or raises. `is_table` clears a real table whose name looks like a file's."""
    statements = split(sql, dialect)
    if not statements:
        raise QueryError("The query is empty.")
    for tokens in statements:
        if (word := tokens[0].text.upper().partition(" ")[0]) in COMMANDS:
            raise QueryRefused(f"Refused: {word} is not a query. Only SELECT statements are run.")
    if reason := _misread(sql, dialect, statements):
        raise QueryRefused(f"Refused: {reason}.")
    trees = [parse_statement(tokens, sql, dialect) for tokens in statements]
    for tree, tokens in zip(trees, statements, strict=True):
        for node in tree.walk():
            if reason := _objection(node, dialect, is_table):
                raise QueryRefused(f"Refused: {reason}.")
        if not isinstance(tree, exp.Query | exp.Values):
            raise QueryError(f"This is not a SELECT statement: it starts with '{tokens[0].text}'.")
    if len(trees) > 1:
        raise SeveralStatements(f"Refused: these are {len(trees)} statements, and only one query is run.")
    return trees[0]


def _misread(sql: str, dialect: str, statements: list[list[Token]]) -> str | None:
    """Text that the server would read otherwise than our parser does."""
    tokens = [token for statement in statements for token in statement] if dialect not in IN_PROCESS else []
    starts, ends = [*(token.start for token in tokens), len(sql)], [0, *(token.end + 1 for token in tokens)]
    between = " ".join(sql[end:start] for end, start in zip(ends, starts, strict=True)) if tokens else ""
    if dialect in ("mysql", "starrocks", "doris"):
        has_hint = any(token.token_type == TokenType.HINT for token in tokens)
        if has_hint or re.search(r"/\*(M?!|\+)|(?<!-)--[^\s-]", between):
            return "the server would run part of this comment"
    if dialect in ("postgres", "redshift") and (
        re.search(r'(?i)\bu&"', sql) or re.search(r"--[^\n]*\r(?!\n)", between)
    ):
        return "a name or a comment is written in a way that cannot be checked"
    return None


def _objection(node: exp.Expr, dialect: str, is_table: Callable[[str, str], bool]) -> str | None:
    if isinstance(node, NOT_READS):
        return f"the query holds {node.key.upper()}, and only reading is allowed"
    if isinstance(node, exp.Into):
        return "SELECT INTO writes a table or a file"
    if isinstance(node, exp.Lock):
        return "the query would lock rows"
    if isinstance(node, exp.NextValueFor):
        return "the query would advance a sequence"
    if isinstance(node, exp.PropertyEQ) and isinstance(node.this, exp.Parameter | exp.SessionParameter):
        return "the query would set a variable"
    is_server = dialect not in IN_PROCESS
    # PostgreSQL reads `x.f` as the call f(x).
    if dialect == "postgres" and isinstance(node, exp.Identifier) and isinstance(node.parent, exp.Column | exp.Dot):
        is_column = node.name.lower().endswith("_lock") and not node.name.lower().startswith("pg_")
        is_last = node.arg_key == "expression" or (node.arg_key == "this" and node.parent.args.get("table"))
        if is_last and "_" in node.name and ON_SERVERS.fullmatch(node.name.lower()) and not is_column:
            return f"the function {node.name}() does more than read this database"
    if isinstance(node, exp.Func):
        name = function_name(node)
        if SIDE_EFFECTS.fullmatch(name) or (is_server and ON_SERVERS.fullmatch(name)):
            return f"the function {name}() does more than read this database"
        # In SQLite, `documents('words')` searches a full-text table.
        if is_source(node) and name not in TABLE_FUNCTIONS and not (dialect == "sqlite" and is_table(name, "")):
            return f"the table function {name}() is not known to read this database alone"
    if isinstance(node, exp.Table) and not isinstance(node.this, exp.Func):
        name = ".".join(part.name for part in node.parts)
        if dialect == "duckdb" and FILE_NAME.search(name) and not is_table(node.name, node.db):
            return f"'{name}' names a file, and only the database's own tables can be read"
        if is_server and (node.name.startswith("@") or "/" in name) and not is_table(node.name, node.db):
            return f"'{name}' names a file, and only the database's own tables can be read"
        if node.name.lower().startswith("pragma_") and not is_table(node.name, node.db):
            return None if node.name.lower() in TABLE_FUNCTIONS else f"{node.name} is a PRAGMA"
    return None


def function_name(node: exp.Func) -> str:
    kind: Any = type(node)
    return (node.name if isinstance(node, exp.Anonymous | exp.AnonymousAggFunc) else _name_of(kind)).lower()


@cache
def _name_of(kind: Any) -> str:
    return str(kind.sql_name())


def is_source(node: exp.Expr) -> bool:
    while isinstance(node.parent, exp.Dot) and node.arg_key == "expression":
        node = node.parent
    return isinstance(node.parent, exp.Table | exp.Lateral) and node.arg_key == "this"

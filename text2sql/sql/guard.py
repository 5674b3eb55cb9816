"""The first of two defences: only one statement that does nothing but read gets past here.

The second is the engine's own lock, in `text2sql.db`. Neither relies on the other.
"""

import re
from collections.abc import Callable

from sqlglot import exp

from text2sql.errors import QueryError, QueryRefused, SeveralStatements
from text2sql.sql.parse import parse_statement, split

COMMANDS = frozenset(
    """ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CREATE DEALLOCATE DELETE DESCRIBE
    DETACH DO DROP END EXEC EXECUTE EXPLAIN EXPORT FORCE GRANT IMPORT INSERT INSTALL LOAD LOCK MERGE PRAGMA
    PREPARE REINDEX RELEASE RENAME REPLACE RESET REVOKE ROLLBACK SAVEPOINT SET SHOW START SUMMARIZE TRUNCATE
    UPDATE UPSERT USE VACUUM""".split()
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
    """generate_series range unnest explode repeat json_each json_tree jsonb_each jsonb_tree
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


def _objection(node: exp.Expr, dialect: str, is_table: Callable[[str, str], bool]) -> str | None:
    if isinstance(node, NOT_READS):
        return f"the query holds {node.key.upper()}, and only reading is allowed"
    if isinstance(node, exp.Into):
        return "SELECT INTO writes a table or a file"
    if isinstance(node, exp.Lock):
        return "the query would lock rows"
    if isinstance(node, exp.NextValueFor):
        return "the query would advance a sequence"
    if isinstance(node, exp.Func):
        name = _function_name(node)
        if SIDE_EFFECTS.fullmatch(name):
            return f"the function {name}() does more than read this database"
        # In SQLite, `documents('words')` searches a full-text table.
        if _is_source(node) and name not in TABLE_FUNCTIONS and not (dialect == "sqlite" and is_table(name, "")):
            return f"the table function {name}() is not known to read this database alone"
    if isinstance(node, exp.Table) and not isinstance(node.this, exp.Func):
        name = ".".join(part.name for part in node.parts)
        if dialect == "duckdb" and FILE_NAME.search(name) and not is_table(node.name, node.db):
            return f"'{name}' names a file, and only the database's own tables can be read"
        if node.name.lower().startswith("pragma_") and not is_table(node.name, node.db):
            return None if node.name.lower() in TABLE_FUNCTIONS else f"{node.name} is a PRAGMA"
    return None


def _function_name(node: exp.Func) -> str:
    return (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).lower()


def _is_source(node: exp.Expr) -> bool:
    while isinstance(node.parent, exp.Dot) and node.arg_key == "expression":
        node = node.parent
    return isinstance(node.parent, exp.Table | exp.Lateral) and node.arg_key == "this"

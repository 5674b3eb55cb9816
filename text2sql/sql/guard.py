"""The first of two defences: only one statement that does nothing but read gets past here.

The second is the engine's own lock, in `text2sql.db`. Neither relies on the other.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from text2sql.errors import QueryError, QueryNotAllowed, QueryRefused, SeveralStatements
from text2sql.sql.functions import (
    CATALOG_READERS,
    IN_PROCESS,
    MEANT_TO_READ,
    ON_SERVERS,
    OUTSIDE_TABLES,
    function_name,
    has_side_effects,
    is_source,
    only_makes_rows,
)
from text2sql.sql.outline import QUERIES, operator_runs, outline
from text2sql.sql.parse import split

COMMANDS = frozenset(
    """ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CREATE DEALLOCATE DELETE
    DETACH DO DROP END EXEC EXECUTE EXPORT FORCE GRANT IMPORT INSERT INSTALL LOAD LOCK MERGE
    PREPARE REINDEX RELEASE RENAME REPLACE RESET REVOKE ROLLBACK SAVEPOINT SET START TRUNCATE
    UPDATE UPSERT USE VACUUM FLUSH HANDLER KILL LISTEN NOTIFY REFRESH UNLOCK""".split()
)
INSPECTIONS = ("EXPLAIN", "DESCRIBE", "DESC", "SUMMARIZE", "SHOW", "PRAGMA")
"""Commands that may do no more than look. What follows the word decides."""
BEFORE_SUBJECT = re.compile(
    r"""(?:\s+|--[^\n]*|/\*.*?\*/|\((?!\s*(?:select|with|from|values|table|\())[\w\s,]*\)|format\s*=?\s*\w+
    |(?:explain|describe|desc|summarize|analy[sz]e|verbose|extended|query\s+plan|plan\s+for|table)\b)*""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# With an argument, the pragmas of the second kind would change a setting.
READING_PRAGMA = re.compile(
    r"""(?:\w+\.)?(?:
    (?:table_x?info|table_list|index_x?info|index_list|foreign_key_(?:list|check)|(?:integrity|quick)_check
      |show|storage_info)\s*(?:\([^()]*\))?
    |(?:database|collation|function|module|pragma)_list|compile_options|database_size|show_\w+|(?:\w+_)?version
      |page_(?:count|size)|freelist_count|encoding|foreign_keys|journal_mode|collations|functions|platform)""",
    re.IGNORECASE | re.VERBOSE,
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
WRITING_WORDS = re.compile(
    r"(?i)\b(insert|(?<!for )update|delete|merge|drop|alter|create|truncate|grant|copy|into|set|set_var)\b|:="
)
FILE_NAME = re.compile(
    r"[/\\]|\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|gz|zst|db|ddb|duckdb|sqlite3?)(\?|$)", re.IGNORECASE
)
PATH_OR_URL = re.compile(r"\A(\.{0,2}/\w|\w+://|[A-Za-z]:\\)|\.(csv|tsv|txt|jsonl?|parquet|xlsx|gz|db)\Z")

IsTable = Callable[[str, str], bool]


def guard(sql: str, dialect: str, is_table: IsTable = lambda name, schema: False) -> exp.Expr:
    """Returns the query's outline, or raises. `is_table` clears a real table whose name looks like a file's.

    A wish to write, anywhere in the text, outranks every lesser fault, since only those go back to a model.
    """
    statements = split(sql, dialect)
    if not statements:
        raise QueryError("The query is empty.")
    faults = list(_misreadings(sql, dialect, statements))
    trees = []
    for tokens in statements:
        try:
            trees.append(_read(tokens, sql, dialect, is_table))
        except QueryError as error:
            faults.append(error)
    if faults:
        raise _gravest(faults)
    if len(trees) > 1:
        raise SeveralStatements(f"Refused: these are {len(trees)} statements, and only one query is run.")
    return trees[0]


def _read(tokens: list[Token], sql: str, dialect: str, is_table: IsTable) -> exp.Expr:
    word = tokens[0].text.upper().partition(" ")[0]
    if word in COMMANDS or word in INSPECTIONS:
        message = f"Refused: {word} is not a query. Only SELECT statements are run."
        if word in INSPECTIONS and _only_looks(word, tokens, sql, dialect, is_table):
            raise QueryNotAllowed(message)
        raise QueryRefused(message)
    for token, following in pairwise(tokens):  # sqlglot does not parse MySQL's form.
        if token.token_type == TokenType.INTO and following.text.upper() in ("OUTFILE", "DUMPFILE"):
            raise _harmful("SELECT INTO writes a table or a file")
    tree = outline(tokens, sql, dialect)
    if faults := [fault for node in tree.walk() if (fault := _objection(node, dialect, is_table))]:
        raise _gravest(faults)
    if not isinstance(tree, QUERIES):
        raise QueryError(f"This is not a SELECT statement: it starts with '{tokens[0].text}'.")
    return tree


def _only_looks(word: str, tokens: list[Token], sql: str, dialect: str, is_table: IsTable) -> bool:
    """`EXPLAIN SELECT 1` and `DESCRIBE orders` do. `EXPLAIN ANALYZE DELETE ...` and `SUMMARIZE 'a.csv'` do not."""
    rest = sql[tokens[0].end + 1 : tokens[-1].end + 1]
    if word == "PRAGMA":
        return bool(READING_PRAGMA.fullmatch(rest.strip()))
    if word == "SHOW":
        return not _shows_harm(re.sub(r"(?i)\A\s*(create|character\s+set)\b", "", rest), dialect)
    subject = BEFORE_SUBJECT.sub("", rest, count=1)
    if subject.lstrip("\"'`[").upper().startswith(INSPECTIONS):
        return not _shows_harm(subject, dialect)
    for text in (subject, f"SELECT * FROM {subject}"):
        try:
            guard(text, dialect, is_table)
        except QueryNotAllowed:
            return True
        except QueryRefused:
            return False
        except QueryError:
            continue
        return True
    return not _shows_harm(subject, dialect)


def _shows_harm(text: str, dialect: str) -> bool:
    """For text that cannot be parsed. It is refused either way, so this decides only whether a model may try again."""
    calls = re.findall(r"""\b([\w$]+)["`]?\s*\(""", text.lower())
    return bool(WRITING_WORDS.search(text)) or any(has_side_effects(name, dialect) for name in calls)


def _misreadings(sql: str, dialect: str, statements: list[list[Token]]) -> Iterator[QueryError]:
    """Text that the engine would read otherwise than our parser does."""
    tokens = [token for statement in statements for token in statement]
    starts, ends = [*(token.start for token in tokens), len(sql)], [0, *(token.end + 1 for token in tokens)]
    between = " ".join(sql[end:start] for end, start in zip(ends, starts, strict=True))
    reason = None
    if dialect in ("mysql", "starrocks", "doris"):
        has_hint = any(token.token_type == TokenType.HINT for token in tokens)
        if has_hint or re.search(r"/\*(M?!|\+)|(?<!-)--[^\s-]", between):
            reason = "the server would run part of this comment. Leave the comment out"
    if dialect in ("postgres", "redshift") and (
        re.search(r'(?i)\bu&"', sql) or re.search(r"--[^\n]*\r(?!\n)", between)
    ):
        reason = "a name or a comment is written in a way that cannot be checked"
    if dialect in ("postgres", "redshift", "duckdb"):
        for run in operator_runs(tokens, sql):
            if re.search(r"--|/\*", sql[run[0].start : run[-1].end + 1]):
                reason = "a comment starts inside an operator, where it cannot be checked"
    if reason:
        yield _harmful(reason) if _shows_harm(sql, dialect) else _unproven(reason)


def _objection(node: exp.Expr, dialect: str, is_table: IsTable) -> QueryError | None:
    if isinstance(node, NOT_READS):
        return _harmful(f"the query holds {node.key.upper()}, and only reading is allowed")
    if isinstance(node, exp.Into):
        return _harmful("SELECT INTO writes a table or a file")
    if isinstance(node, exp.Lock):
        return _unproven("the query would lock rows. Leave out FOR UPDATE or FOR SHARE")
    if isinstance(node, exp.NextValueFor):
        return _harmful("the query would advance a sequence")
    if isinstance(node, exp.PropertyEQ) and isinstance(node.this, exp.Parameter | exp.SessionParameter):
        return _unproven("the query would set a variable. Use a CTE or a window function")
    # PostgreSQL reads `x.f` as the call f(x).
    if dialect == "postgres" and isinstance(node, exp.Identifier) and isinstance(node.parent, exp.Column | exp.Dot):
        is_column = node.name.lower().endswith("_lock") and not node.name.lower().startswith("pg_")
        is_last = node.arg_key == "expression" or (node.arg_key == "this" and node.parent.args.get("table"))
        if is_last and "_" in node.name and ON_SERVERS.fullmatch(node.name.lower()) and not is_column:
            return _harmful(f"the function {node.name}() does more than read this database")
    if isinstance(node, exp.Func):
        return _objection_to_call(node, dialect, is_table)
    if isinstance(node, exp.TableFromRows) and not any(map(is_source, node.find_all(exp.Func))):
        return _unproven("TABLE() names a table in a way that cannot be checked. Write the name itself")
    if isinstance(node, exp.Summarize | exp.Describe) and node.this.is_string and FILE_NAME.search(node.this.name):
        return _names_a_file(node.this.name)
    if isinstance(node, exp.Table) and not isinstance(node.this, exp.Func):
        return _objection_to_table(node, dialect, is_table)
    return None


def _objection_to_call(call: exp.Func, dialect: str, is_table: IsTable) -> QueryError | None:
    name = function_name(call)
    if has_side_effects(name, dialect):
        if MEANT_TO_READ.fullmatch(name) and not _has_harmful_argument(call, dialect):
            return _unproven(f"the function {name}() is not known to read this database alone. Do without it")
        return _harmful(f"the function {name}() does more than read this database")
    if not is_source(call) or only_makes_rows(call, dialect):
        return None
    # In SQLite, `documents('words')` searches a full-text table.
    if (dialect in IN_PROCESS and name in CATALOG_READERS) or (dialect == "sqlite" and is_table(name, "")):
        return None
    if OUTSIDE_TABLES.fullmatch(name) or _has_harmful_argument(call, dialect):
        return _harmful(f"the table function {name}() does more than read this database")
    return _unproven(f"the table function {name}() is not known to read this database alone. Do without it")


def _has_harmful_argument(call: exp.Func, dialect: str) -> bool:
    texts = [text.name for text in call.find_all(exp.Literal, exp.RawString, exp.Heredoc)]
    return any(PATH_OR_URL.search(text) or (" " in text and _shows_harm(text, dialect)) for text in texts)


def _objection_to_table(table: exp.Table, dialect: str, is_table: IsTable) -> QueryError | None:
    name, own_name = ".".join(part.name for part in table.parts), table.name.lower()
    if dialect == "duckdb":
        is_file = bool(FILE_NAME.search(name))
    else:
        is_file = dialect not in IN_PROCESS and (own_name.startswith("@") or "/" in name)
    if is_file and not is_table(table.name, table.db):
        return _names_a_file(name)
    if own_name.startswith("pragma_") and own_name not in CATALOG_READERS and not is_table(table.name, table.db):
        reason = f"{table.name} is a PRAGMA"
        return _unproven(reason) if READING_PRAGMA.fullmatch(own_name.removeprefix("pragma_")) else _harmful(reason)
    return None


def _names_a_file(name: str) -> QueryError:
    return _harmful(f"'{name}' names a file, and only the database's own tables can be read")


def _harmful(reason: str) -> QueryError:
    return QueryRefused(f"Refused: {reason}.")


def _unproven(reason: str) -> QueryError:
    return QueryNotAllowed(f"Refused: {reason}.")


def _gravest(faults: list[QueryError]) -> QueryError:
    return min(faults, key=lambda fault: (not isinstance(fault, QueryRefused), isinstance(fault, QueryNotAllowed)))

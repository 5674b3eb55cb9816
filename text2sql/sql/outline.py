"""A tree of what a statement calls and reads, also where sqlglot does not know the engine's syntax.

Such syntax is put in a form that sqlglot parses, with every call, subquery and table kept:

    a <<= b                                       a - b
    PIVOT t ON city USING sum(n) ORDER BY 1       SELECT city, sum(n) FROM t ORDER BY 1
    JSON_QUERY(f(doc), '$' WITH WRAPPER)          JSON_QUERY(f(doc), "WITH", "WRAPPER")

The outline does not mean what the query means. It is for looking at, and is never written back as SQL.
Names keep their places in the text.
"""

import re
from contextlib import suppress

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from text2sql.errors import QueryError
from text2sql.sql.parse import DEPTH_CHANGE, parse_statement, split

QUERIES = (exp.Query, exp.Values, exp.Pivot)

OPERATOR = re.compile(r"[-+*/<>=~!@#%^&|?]+")
USUAL_OPERATORS = frozenset("<= >= <> != == => -> ->> || ** //".split())

# sqlglot does not know these as the type in `box '(0,0),(1,1)'`.
TYPES_OF_CONSTANTS = frozenset(
    "box circle line lseg path polygon cidr macaddr jsonpath tsquery tsvector ltree lquery cube halfvec".split()
)

CALLS_WITH_CLAUSES = frozenset(
    """json_table json_query json_value json_exists json_serialize
    xmltable xmlexists xmlparse xmlserialize xmlroot xmlpi""".split()
)
LISTS_IN_CALLS = ("COLUMNS", "XMLNAMESPACES")
# These act with no parentheses after them, so a call that holds one cannot be reduced to its parts.
ACTING_WORDS = frozenset("SELECT FROM TABLE INTO NEXT := INSERT UPDATE DELETE MERGE".split())
# Before a name, it keeps sqlglot from parsing the call by that function's own grammar.
PLAIN_CALL = "\0"

PIVOTS = ("PIVOT", "UNPIVOT", "PIVOT_WIDER", "PIVOT_LONGER")
AFTER_PIVOT = ("GROUP BY", "ORDER BY", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT")

Item = list[Token]
"""One token, or a pair of parentheses with all that is between them."""


def outline(tokens: list[Token], sql: str, dialect: str) -> exp.Expr:
    """Raises QueryError."""
    runs = operator_runs(tokens, sql) if dialect in ("postgres", "duckdb") else []
    names = {name for run in runs if _is_rare(name := _operator_name(run))}
    tokens = _with_usual_operators(tokens, runs)
    try:
        tree = parse_statement(tokens, sql, dialect)
    except QueryError as error:
        try:
            tree = parse_statement(_simplified(tokens, dialect), sql, dialect)
        except (QueryError, RecursionError):
            raise error from None
        for call in tree.find_all(exp.Anonymous):
            if isinstance(call.this, str):
                call.set("this", call.this.removeprefix(PLAIN_CALL))
    tree.meta["operators"] = sorted(names)
    return tree


def outline_query(sql: str, dialect: str) -> exp.Expr | None:
    """The outline of `sql` if it is a single query, else None."""
    with suppress(QueryError):
        statements = split(sql, dialect)
        if len(statements) == 1 and isinstance(tree := outline(statements[0], sql, dialect), QUERIES):
            return tree
    return None


def operators_in(tree: exp.Expr) -> list[str]:
    """Those that a minus stands for in an outline."""
    return list(tree.meta.get("operators", ()))


def operator_runs(tokens: list[Token], sql: str) -> list[list[Token]]:
    """PostgreSQL reads signs that touch as one operator, where sqlglot may see several."""
    runs: list[list[Token]] = []
    for token in tokens:
        if OPERATOR.fullmatch(sql, token.start, token.end + 1):
            if runs and runs[-1][-1].end + 1 == token.start:
                runs[-1].append(token)
            else:
                runs.append([token])
    return runs


def _operator_name(run: list[Token]) -> str:
    """In `a<-1` the minus belongs to the number. It belongs to the operator only beside one of the rarer signs."""
    text = "".join(token.text for token in run)
    return text if re.search(r"[~!@#%^&|?]", text) else text.rstrip("+-") or text[0]


def _is_rare(operator: str) -> bool:
    return len(operator) > 1 and operator not in USUAL_OPERATORS


def _with_usual_operators(tokens: list[Token], runs: list[list[Token]]) -> list[Token]:
    """A minus stands for the others, since it fits both between two values and before one."""
    rare = [run for run in runs if _is_rare(_operator_name(run))]
    firsts = {run[0].start for run in rare}
    others = {token.start for run in rare for token in run[1:]}
    return [
        _token(TokenType.DASH, "-", token) if token.start in firsts else token
        for token in tokens
        if token.start not in others
    ]


def _simplified(tokens: list[Token], dialect: str) -> list[Token]:
    items: list[Item] = []
    for item in _items(tokens):
        if not _is_group(item):
            is_text = dialect == "postgres" and item[0].token_type == TokenType.STRING
            if is_text and items and _word(items[-1]).lower() in TYPES_OF_CONSTANTS:
                items.pop()
            items.append(item)
            continue
        inside = item[1:-1]
        name = _word(items[-1]).lower() if items else ""
        if name in CALLS_WITH_CLAUSES and (parts := _parts(inside, dialect)) is not None:
            items[-1] = [_token(TokenType.VAR, PLAIN_CALL + name, items[-1][0])]
            inside = _listed(parts)
        else:
            inside = _simplified(inside, dialect)
        items.append([item[0], *inside, item[-1]])
    return _joined(_without_pivots(items) if dialect == "duckdb" else items)


def _parts(tokens: list[Token], dialect: str) -> list[list[Token]] | None:
    """The names, calls and subqueries among a call's arguments. Only constants and signs are left out."""
    parts: list[list[Token]] = []
    items = _items(tokens)
    for before, item, after in zip([[], *items], items, [*items[1:], []], strict=False):
        if _word(item) in ACTING_WORDS and _word(before) != ".":
            return None
        if _is_group(item) and _word(before) in LISTS_IN_CALLS:
            if (inner := _parts(item[1:-1], dialect)) is None:
                return None
            parts[-1] += [item[0], *_listed(inner), item[-1]]
        elif _is_group(item) and _is_name(before):
            call = _simplified([parts[-1].pop(), *item], dialect)
            parts[-1] += call
        elif _is_group(item):
            parts.append(_simplified(item, dialect))
        elif _word(item) == "." and parts:
            parts[-1] += item
        elif _is_name(item):
            name = _token(TokenType.IDENTIFIER, item[0].text, item[0])
            if _is_group(after) and _word(item):
                mark = PLAIN_CALL if _word(item) in LISTS_IN_CALLS else ""
                name = _token(TokenType.VAR, mark + item[0].text, item[0])
            if _word(before) == "." and parts:
                parts[-1].append(name)
            else:
                parts.append([name])
    return parts


def _without_pivots(items: list[Item]) -> list[Item]:
    result: list[Item] = []
    position = 0
    while position < len(items):
        end = position + 1
        if _starts_pivot(items, position):
            while end < len(items) and _word(items[end]) not in AFTER_PIVOT:
                end += 1
            result += _pivot_as_select(items[position:end])
        else:
            result.append(items[position])
        position = end
    return result


def _starts_pivot(items: list[Item], position: int) -> bool:
    """DuckDB's statement, and not the standard's `orders PIVOT (sum(total) FOR city IN (...))`."""
    if _word(items[position]) not in PIVOTS:
        return False
    before, rest = items[position - 1] if position else [], items[position + 1 : position + 2]
    if not rest or _word(rest[0]) in ("INCLUDE", "EXCLUDE"):
        return False
    if _is_group(rest[0]) and "FOR" in map(_word, _items(rest[0][1:-1])):
        return False
    return not before or _is_group(before) or _word(before) in (*AFTER_PIVOT, "ALL", "DISTINCT", "NAME")


def _pivot_as_select(items: list[Item]) -> list[Item]:
    words = [_word(item) for item in items]
    source_end, open_joins = len(items), 0
    for position, word in enumerate(words):
        if word == "JOIN" and not {"CROSS", "NATURAL", "POSITIONAL"} & set(words[max(position - 2, 0) : position]):
            open_joins += 1
        elif word in ("ON", "USING") and open_joins:
            open_joins -= 1
        elif word in ("ON", "USING"):
            source_end = position
            break
    start = items[0][0]
    values: list[Item] = [[_token(TokenType.NUMBER, "1", start)]]
    open_cases = 0
    for position, word in enumerate(words[source_end:], source_end):
        if word == "INTO" and words[position + 1 : position + 2] == ["NAME"]:
            # The names of the new columns follow. Parentheses are kept, so that nothing can hide in them.
            for group in filter(_is_group, items[position:]):
                values += [[_token(TokenType.COMMA, ",", start)], group]
            break
        open_cases += {"CASE": 1, "END": -1}.get(word, 0)
        is_divider = word in ("ON", "USING", "IN") and not open_cases and words[position - 1] != "NOT"
        values.append([_token(TokenType.COMMA, ",", start)] if is_divider else items[position])
    select, from_ = _token(TokenType.SELECT, "SELECT", start), _token(TokenType.FROM, "FROM", start)
    return [[select], *values, [from_], *items[1:source_end]]


def _items(tokens: list[Token]) -> list[Item]:
    items: list[Item] = []
    depth = 0
    for token in tokens:
        if depth:
            items[-1].append(token)
        else:
            items.append([token])
        depth += DEPTH_CHANGE.get(token.token_type, 0)
        if depth < 0:
            break
    if depth:
        raise QueryError("The parentheses do not match.")
    return items


def _is_group(item: Item) -> bool:
    return len(item) > 1


def _word(item: Item) -> str:
    """A keyword, a bare name or a sign, in capitals. Empty for what is in quotes or in parentheses."""
    if len(item) != 1 or item[0].token_type == TokenType.IDENTIFIER or item[0].token_type.name.endswith("STRING"):
        return ""
    return item[0].text.upper()


def _is_name(item: Item) -> bool:
    if len(item) != 1 or item[0].token_type == TokenType.NUMBER:
        return False
    return item[0].token_type == TokenType.IDENTIFIER or bool(re.match(r"[\w$]|[^\x00-\x7f]", _word(item)))


def _listed(parts: list[list[Token]]) -> list[Token]:
    return [token for part in parts for token in (_token(TokenType.COMMA, ",", part[0]), *part)][1:]


def _joined(items: list[Item]) -> list[Token]:
    return [token for item in items for token in item]


def _token(kind: TokenType, text: str, place: Token) -> Token:
    return Token(kind, text, place.line, place.col, place.start, place.end)

"""Joining, cutting and searching text."""

from sqlglot import exp

from text2sql.sql.describe import literal
from text2sql.sql.dialects.engines import DUCKDB, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.kinds import WHOLES, Kind
from text2sql.sql.dialects.numbers import integer
from text2sql.sql.dialects.writer import Value, Writer

PRINTED_ALIKE = (Kind.TEXT, Kind.DATE, Kind.NULL, *WHOLES)
"""Engines print fractions, booleans and times each in their own way."""


def as_text(writer: Writer, node: exp.Expr) -> str:
    writer.kind(node, *PRINTED_ALIKE)
    return f"CAST({writer.sql(node)} AS {'CHAR' if writer.target.name == MYSQL else 'TEXT'})"


def _piece(writer: Writer, node: exp.Expr) -> str:
    return writer.operand(node) if writer.kind(node, *PRINTED_ALIKE) == Kind.TEXT else as_text(writer, node)


def _joined(writer: Writer, pieces: list[str]) -> Value:
    """NULL if any piece is."""
    return Value(Kind.TEXT, f"CONCAT({', '.join(pieces)})" if writer.target.name == MYSQL else " || ".join(pieces))


def pipes(writer: Writer, node: exp.DPipe) -> Value:
    writer.needs(SQLITE, POSTGRES, DUCKDB)  # MySQL reads it as OR, which nobody means between two texts.
    parts = list(node.flatten(unnest=False))
    if any(isinstance(part, exp.Binary) for part in parts):
        raise Untranslatable("`||` binds more tightly than `+` on SQLite, and less tightly elsewhere.")
    kinds = [writer.kind(part, *PRINTED_ALIKE) for part in parts]
    if Kind.TEXT not in kinds:
        raise Untranslatable
    if writer.target.name in (SQLITE, DUCKDB):
        return Value(Kind.TEXT)
    return _joined(writer, [_piece(writer, part) for part in parts])


def plus(writer: Writer, node: exp.Add) -> Value:
    """On SQLite and MySQL, `+` turns texts into numbers, which nobody means where one is a word or a space."""
    parts = list(node.flatten(unnest=False))
    if not any(part.is_string and not any(map(str.isdigit, part.name)) for part in parts):
        raise Untranslatable
    writer.needs(TSQL)
    for part in parts:
        writer.kind(part, Kind.TEXT)
    return _joined(writer, [_piece(writer, part) for part in parts])


def concat(writer: Writer, *parts: exp.Expr) -> Value:
    """On MySQL the result is NULL if any part is. Elsewhere such a part is skipped."""
    pieces = [_piece(writer, part) for part in parts]
    if writer.home.name == MYSQL:
        return _joined(writer, pieces)
    if writer.target.name in (POSTGRES, DUCKDB):
        return Value(Kind.TEXT)
    pairs = zip(parts, pieces, strict=True)
    return _joined(writer, [piece if part.is_string else f"COALESCE({piece}, '')" for part, piece in pairs])


def text_function(writer: Writer, *texts: exp.Expr) -> Value:
    for text in texts:
        writer.kind(text, Kind.TEXT)
    return Value(Kind.TEXT)


def change_case(writer: Writer, text: exp.Expr, *, name: str) -> Value:
    """Which letters beyond A to Z have a case depends on the engine and its locale."""
    writer.kind(text, Kind.TEXT)
    if not writer.is_control:
        return Value(Kind.TEXT)
    is_ascii = f"{_byte_count(writer, text)} = {character_count(writer, text).sql}"
    return Value(Kind.TEXT, f"CASE WHEN {is_ascii} THEN {name}({writer.sql(text)}) END")


def collated(writer: Writer, texts: list[exp.Expr]) -> list[str] | None:
    """For the control: texts that compare as at home. MySQL alone ignores case, and spaces at the end."""
    if not writer.is_control or MYSQL not in (writer.home.name, writer.target.name):
        return None
    if any(writer.kind(text) != Kind.TEXT for text in texts):
        return None
    template = "lower(rtrim({}))" if writer.home.name == MYSQL else "CAST({} AS BINARY)"
    return [template.format(writer.sql(text)) for text in texts]


def _byte_count(writer: Writer, text: exp.Expr) -> str | None:
    sql = writer.sql(text)
    return writer.pick(sqlite=f"length(CAST({sql} AS BLOB))", duckdb=f"strlen({sql})", others=f"octet_length({sql})")


def character_count(writer: Writer, text: exp.Expr) -> Value:
    writer.kind(text, Kind.TEXT)
    return Value(Kind.INTEGER, f"{'char_length' if writer.target.name == MYSQL else 'length'}({writer.sql(text)})")


def length(writer: Writer, text: exp.Expr) -> Value:
    """MySQL counts bytes."""
    if writer.home.name != MYSQL:
        return character_count(writer, text)
    writer.kind(text, Kind.TEXT)
    return Value(Kind.INTEGER, None if writer.target.name == MYSQL else _byte_count(writer, text))


def trimmed_length(writer: Writer, text: exp.Expr) -> Value:
    """SQL Server's `len` leaves out spaces at the end."""
    count = character_count(writer, text)
    if writer.home.name != TSQL:
        return count
    return Value(Kind.INTEGER, f"{str(count.sql).partition('(')[0]}(rtrim({writer.sql(text)}))")


def substring(writer: Writer, text: exp.Expr, start: exp.Expr, count: exp.Expr | None = None) -> Value:
    """Engines disagree on a start before the first character, and on a negative count."""
    is_after_match = isinstance(start, exp.Add) and _is_position(start.left) and integer(start.right) > 0
    if not (is_after_match or integer(start) > 0) or (count and integer(count) < 0):
        raise Untranslatable
    writer.kind(text, Kind.TEXT, Kind.DATE)
    arguments = [_piece(writer, text), writer.sql(start), *([writer.sql(count)] if count else [])]
    return Value(Kind.TEXT, None if writer.kind(text) == Kind.TEXT else f"substr({', '.join(arguments)})")


def _is_position(node: exp.Expr) -> bool:
    return isinstance(node, exp.StrPosition) or node.name.lower() in ("instr", "strpos", "locate")


def left(writer: Writer, text: exp.Expr, count: exp.Expr) -> Value:
    writer.kind(text, Kind.TEXT)
    if integer(count) < 0:
        raise Untranslatable
    return Value(Kind.TEXT, writer.pick(sqlite=f"substr({writer.sql(text)}, 1, {integer(count)})", others=None))


def right(writer: Writer, text: exp.Expr, count: exp.Expr) -> Value:
    writer.kind(text, Kind.TEXT)
    if integer(count) <= 0:
        raise Untranslatable
    return Value(Kind.TEXT, writer.pick(sqlite=f"substr({writer.sql(text)}, -{integer(count)})", others=None))


def position(writer: Writer, text: exp.Expr, sought: exp.Expr) -> Value:
    text_function(writer, text, sought)
    whole, part = writer.sql(text), writer.operand(sought)
    is_home_loose, is_target_loose = (engine.name in (MYSQL, TSQL) for engine in (writer.home, writer.target))
    if is_home_loose != is_target_loose and _may_have_letters(sought):
        if is_home_loose:
            whole, part = f"lower({whole})", f"lower({part})"
        else:
            part = f"{part} COLLATE utf8mb4_bin"
    name = "strpos" if writer.target.name == POSTGRES else "instr"
    return Value(Kind.INTEGER, f"{name}({whole}, {part})")


def _may_have_letters(node: exp.Expr) -> bool:
    return not node.is_string or any(map(str.isalpha, node.name))


def like(writer: Writer, node: exp.Like | exp.ILike) -> Value:
    is_ilike, pattern = isinstance(node, exp.ILike), node.expression
    if is_ilike:
        writer.needs(POSTGRES, DUCKDB)
    writer.kind(node.this, Kind.TEXT)
    writer.kind(pattern, Kind.TEXT)
    ignores_case = is_ilike or writer.home.like_ignores_case
    if ignores_case and writer.home != writer.target and not pattern.name.isascii():
        raise Untranslatable("Engines fold the case of other letters than A to Z differently.")
    text, sought = writer.operand(node.this), writer.operand(pattern)
    negation = "NOT " if node.args.get("negate") else ""
    operator = "LIKE"
    if ignores_case and writer.target.name == MYSQL and writer.home.name != MYSQL:  # Its LIKE ignores accents too.
        text, sought = f"lower({text})", f"lower({sought}) COLLATE utf8mb4_bin"
    elif _may_have_letters(pattern) and ignores_case != writer.target.like_ignores_case:
        if ignores_case:
            operator = "ILIKE"
        elif writer.target.name == MYSQL:
            sought = f"{sought} COLLATE utf8mb4_bin"
        else:
            operator, sought = "GLOB", _as_glob(pattern)
    return Value(Kind.BOOLEAN, f"{text} {negation}{operator} {sought}")


def _as_glob(pattern: exp.Expr) -> str:
    if not pattern.is_string:
        raise Untranslatable
    signs = {"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"}
    return literal("".join(signs.get(character, character) for character in pattern.name))

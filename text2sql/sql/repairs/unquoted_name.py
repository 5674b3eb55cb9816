"""A name with spaces or signs, or a reserved word, gets quotes.

Before: SELECT max(Net Weight (kg)) FROM products
After:  SELECT max("Net Weight (kg)") FROM products
"""

import re
from collections.abc import Iterator

from text2sql.sql.describe import quote
from text2sql.sql.probe import Probe

QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*"""
NAME_PLACE = r"(?i)(\b(select|from|join|where|and|or|on|by|distinct)\s|[,.(=])\s*$"


def unquoted_name(sql: str, error: str, probe: Probe) -> Iterator[tuple[str, str]]:
    dialect, lowered = probe.catalog.dialect, sql.lower()
    names = {name for table in probe.catalog for name in (table.name, *(column.name for column in table.columns))}
    for name in sorted((name for name in names if name.lower() in lowered), key=lambda name: (-len(name), name)):
        if (quoted := quote(name, dialect)) != name and (mended := _quoted(sql, name, quoted)) != sql:
            is_word = name.isalpha()
            if not is_word or probe.rejection(mended) != error:
                yield f"The name {name} needs quotes.", mended


def _quoted(sql: str, name: str, quoted: str) -> str:
    def replace(match: re.Match[str]) -> str:
        is_keyword = name.isalpha() and (
            not re.search(NAME_PLACE, sql[: match.start()]) or re.match(r"(?i)\s*(by\b|\()", sql[match.end() :])
        )
        return match[0] if match[1] or is_keyword else quoted

    word = re.escape(name)
    return re.sub(rf"({QUOTED})|\[{word}\]|(?<!\w){word}(?!\w)", replace, sql, flags=re.IGNORECASE)

from collections.abc import Iterable, Sequence
from html import escape

from text2sql.db.result import Result, short_text

MAX_ROWS = 50
MAX_CELL = 200
# A notebook typesets what stands between dollar signs, except in these classes.
AS_TEXT = "tex2jax_ignore mathjax_ignore"


def as_html(tables: Iterable[tuple[str, Result, str | None]], messages: Sequence[str]) -> str:
    """Each table has its title and its query."""
    parts = []
    for title, result, sql in tables:
        if title:
            parts.append(f"<h4>{escape(title)}</h4>")
        if result.columns:
            rows = "".join(_row("td", (short_text(cell, MAX_CELL) for cell in row)) for row in result.rows[:MAX_ROWS])
            cut = f"; the first {MAX_ROWS} are shown" if len(result.rows) > MAX_ROWS else ""
            parts.append(f"<table><thead>{_row('th', result.columns)}</thead><tbody>{rows}</tbody></table>")
            parts.append(f"<p>{result.size}{cut}</p>")
        if sql:
            parts.append(f"<pre>{escape(sql)}</pre>")
    parts += [f"<p>{escape(message)}</p>" for message in messages]
    return f'<div class="{AS_TEXT}">{"".join(parts)}</div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

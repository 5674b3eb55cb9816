from collections.abc import Iterable, Sequence
from html import escape

from text2sql.db.result import Result, short_text

MAX_ROWS = 50
MAX_CELL = 200
# A notebook typesets what stands between dollar signs, except in these classes.
AS_TEXT = "tex2jax_ignore mathjax_ignore"


def as_html(result: Result, sql: str | None, messages: Sequence[str]) -> str:
    parts = []
    if result.columns:
        rows = "".join(_row("td", (short_text(cell, MAX_CELL) for cell in row)) for row in result.rows[:MAX_ROWS])
        cut = f"; the first {MAX_ROWS} are shown" if len(result.rows) > MAX_ROWS else ""
        parts += [f"<table><thead>{_row('th', result.columns)}</thead><tbody>{rows}</tbody></table>"]
        parts += [f"<p>{result.size}{cut}</p>"]
    parts += [f"<pre>{escape(sql)}</pre>"] if sql else []
    parts += [f"<p>{escape(message)}</p>" for message in messages]
    return f'<div class="{AS_TEXT}">{"".join(parts)}</div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

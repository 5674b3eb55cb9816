"""A refreshed board as a mail, or as JSON for a webhook."""

import html
import operator
import smtplib
import ssl
from collections.abc import Sequence
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Any

import httpx

from text2sql.answer.answer import result_of
from text2sql.answer.formats import Format, amount_text, formats_of
from text2sql.answer.shape import Shape, figure, plotted
from text2sql.boards.refreshing import Refreshed
from text2sql.config.sections import Delivery, SmtpSettings
from text2sql.db.result import short_text, to_json
from text2sql.errors import Text2SQLError
from text2sql.store.boards import Condition, Tile

FORMAT_VERSION = 1
ROWS_SENT = 20
SECONDS = 30
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
COMPARED = {"<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least", "=": "is", "!=": "is not"}
AMOUNTS = ("number", "money", "share", "percent", "duration")
CELL = "padding:2px 10px;border-bottom:1px solid #ddd"


class NotDelivered(Text2SQLError):
    """The mail server or the webhook did not take it."""


def holds(condition: Condition, tiles: Sequence[Refreshed]) -> bool | None:
    """None if that cannot be told."""
    found = next((one for one in tiles if one.tile.id == condition.tile), None)
    if found is None or found.answer is None or found.error or found.has_old_dates:
        return None
    answer, compare = found.answer, COMPARISONS[condition.comparison]
    if condition.column is not None and condition.column not in answer.columns:
        return None
    if condition.column is None:
        is_settled = not answer.truncated or condition.value < len(answer.rows)
        return compare(len(answer.rows), condition.value) if is_settled else None
    cells = [row[answer.columns.index(condition.column)] for row in answer.rows]
    numbers = [number for number in map(plotted, cells) if number is not None]
    if any(compare(number, condition.value) for number in numbers):
        return True
    return None if answer.truncated or (cells and not numbers) else False


def in_words(condition: Condition, tiles: Sequence[Tile]) -> str:
    title = next((tile.title for tile in tiles if tile.id == condition.tile), "a tile")
    what = "the number of rows" if condition.column is None else f"any {condition.column}"
    return f'{what} in "{title}" {COMPARED[condition.comparison]} {figure(condition.value)}'


def send(
    title: str, notes: Sequence[str], link: str, tiles: Sequence[Refreshed], to: Delivery, smtp: SmtpSettings | None
) -> None:
    """`notes` and `link` stand before the tiles. It blocks, and raises NotDelivered, which names no address."""
    text = "\n\n".join(
        [title, *notes, *filter(None, [link]), *("\n".join([one.tile.title, *one.lines]) for one in tiles)]
    )
    if to.webhook:
        # Chat services show `text`, and read <...> in it as a link or a mention.
        body = {"format_version": FORMAT_VERSION, "board": title, "text": html.escape(text, quote=False)}
        _post(to.webhook.get_secret_value(), body | {"tiles": list(map(_as_data, tiles))})
    elif smtp:
        message = EmailMessage()
        message["Subject"], message["From"], message["To"] = _subject(title), smtp.sender, ", ".join(to.mail)
        message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=smtp.host)
        message.set_content(text)
        parts = [f"<h1>{html.escape(title)}</h1>", *map(_paragraph, notes)]
        if link:
            parts.append(f'<p><a href="{html.escape(link)}">Open the board</a></p>')
        parts += map(_as_html, tiles)
        message.add_alternative("\n".join(parts), subtype="html")
        _mail(message, smtp)


def _subject(title: str) -> str:
    """The mail library decodes `=?utf-8?q?...?=`, which could hold a line break."""
    return "".join(letter if letter.isprintable() else " " for letter in title).replace("=?", "= ?")


def _post(url: str, body: dict[str, Any]) -> None:
    try:
        reply = httpx.post(url, json=body, timeout=SECONDS)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NotDelivered(f"The webhook cannot be reached ({type(error).__name__}).") from None
    if not reply.is_success:
        raise NotDelivered(f"The webhook answered with HTTP {reply.status_code}.")


def _mail(message: EmailMessage, smtp: SmtpSettings) -> None:
    try:
        with (
            smtplib.SMTP_SSL(smtp.host, smtp.port, timeout=SECONDS, context=ssl.create_default_context())
            if smtp.security == "ssl"
            else smtplib.SMTP(smtp.host, smtp.port, timeout=SECONDS)
        ) as server:
            if smtp.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if smtp.username:
                server.login(smtp.username, smtp.password.get_secret_value() if smtp.password else "")
            server.send_message(message)
    except OSError as error:
        raise NotDelivered(f"The mail server did not take it: {error}") from None


def _as_data(refreshed: Refreshed) -> dict[str, Any]:
    answer = refreshed.answer
    rows = answer.rows if answer else []
    return {
        "title": refreshed.tile.title,
        "error": refreshed.error or None,
        "lines": refreshed.lines,
        "columns": answer.columns if answer else [],
        "rows": [list(map(to_json, row)) for row in rows[:ROWS_SENT]],
        "truncated": bool(answer and answer.truncated) or len(rows) > ROWS_SENT,
    }


def _as_html(refreshed: Refreshed) -> str:
    parts = [f"<h2>{html.escape(refreshed.tile.title)}</h2>", *map(_paragraph, refreshed.lines)]
    answer = refreshed.answer
    if answer and answer.rows:
        result, sql = result_of(answer), answer.sql or ""
        formats, shape = formats_of(result, sql), Shape.of(result, sql)
        times = [when for row in answer.rows if shape.times and (when := shape.when(row, shape.times[-1]))]
        ends_with_latest = len(set(times)) > 1 and times == sorted(times) and not answer.truncated
        rows = answer.rows[-ROWS_SENT:] if ends_with_latest else answer.rows[:ROWS_SENT]
        lines = [_row("th", answer.columns), *(_row("td", list(map(_cell_text, row, formats))) for row in rows)]
        parts.append(f'<table style="border-collapse:collapse">{"".join(lines)}</table>')
        if len(answer.rows) > ROWS_SENT:
            parts.append(_paragraph(f"These are the {'last' if ends_with_latest else 'first'} {ROWS_SENT} rows."))
    return "\n".join(parts)


def _cell_text(cell: Any, format: Format) -> str:
    if cell is None:
        return "—"
    if format == "money" and plotted(cell) is not None and (cell == 0 or abs(cell) >= 0.01):
        return f"{cell:,.2f}"
    return amount_text(cell, format) if format in AMOUNTS else short_text(cell, 200)


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="{CELL}">{html.escape(cell)}</{tag}>' for cell in cells) + "</tr>"


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"

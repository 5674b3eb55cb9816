"""What a model service's error means: wait, change the request, or stop."""

import html
import os
import re
import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime
from typing import Any

from text2sql.errors import ModelError

TOO_LONG = re.compile(
    r"context[ _](length|window|size)|too many (input )?tokens|(prompt|input) is too long|maximum number of tokens"
    r"|maximum model length|range of input length",
    re.IGNORECASE,
)
TOO_LARGE_A_MINUTE = re.compile(r"(?i)request too large")
"""With status 429, when one request has more tokens than the account may send in a minute."""
BAD_KEY = re.compile(r"(?i)api.key.(is.)?(not.valid|invalid)|(invalid|incorrect).api.key")
COMES_BACK = re.compile(r"(?i)try again in (?P<count>\d+(\.\d+)?) ?(?P<unit>ms|s)")
NO_QUOTA = re.compile(
    r"insufficient[ _](quota|balance|credit|funds)|exceeded your current quota|credit balance|billing_hard_limit",
    re.IGNORECASE,
)
SECRET_NAME = re.compile(r"API_?KEY|SECRET|TOKEN$|PASSWORD")
SECRET_SHAPE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=://)[^/@\s]+(?=@)|(?<=[?&]key=)[^&\s'\"]+")


class ServiceFailure(Exception):
    """A request that failed. `status` is None if no HTTP reply came."""

    def __init__(self, status: int | None, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.status = 401 if status == 400 and BAD_KEY.search(message) else status
        self.message, self.wait = _without_html(message), _seconds(retry_after)
        if status == 429 and self.wait is None and (found := COMES_BACK.search(message)):
            self.wait = float(found["count"]) / (1000 if found["unit"] == "ms" else 1)

    @property
    def is_too_long(self) -> bool:
        return self.status == 413 or bool((TOO_LARGE_A_MINUTE if self.status == 429 else TOO_LONG).search(self.message))

    @property
    def is_outage(self) -> bool:
        return self.may_pass or self.status in (200, 401, 402, 403, 404) or self.is_out_of_quota

    @property
    def is_out_of_quota(self) -> bool:
        # Some providers word a limit by the minute like a spent quota, but then say when to come back.
        comes_back = re.search(r"retry ?(in|delay)", self.message, re.IGNORECASE)
        return self.status == 402 or bool(NO_QUOTA.search(self.message) and not comes_back)

    @property
    def may_pass(self) -> bool:
        passing = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        return passing and not self.is_out_of_quota

    def explain(self, service: str, tries: int) -> str:
        said = " ".join(self.message.split())[:500]
        if self.is_out_of_quota:
            return f"The quota or credit for {service} is spent: {said}"
        if self.status in (401, 403):
            return f"The API key for {service} is missing or was rejected (HTTP {self.status}): {said}"
        after = f" after {tries} tries" if tries > 1 else ""
        if self.status is None:
            return f"Cannot reach {service}{after}: {said}"
        wait = f" It asks to wait {self.wait:.0f} s." if self.wait else ""
        return f"The request to {service} failed{after} (HTTP {self.status}): {said}{wait}"


class ToolsRejected(ModelError):
    """The service has no native tool calls, or garbles them. The caller can go on in plain text."""


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    from_environment = [value for name, value in os.environ.items() if SECRET_NAME.search(name) and len(value) >= 8]
    for secret in sorted({*secrets, *from_environment} - {""}, key=len, reverse=True):
        text = re.sub(re.escape(secret) if len(secret) >= 8 else rf"\b{re.escape(secret)}\b", "***", text)
    return SECRET_SHAPE.sub("***", text)


def failure_in(data: Any, status: int, retry_after: str | None = None) -> ServiceFailure:
    """From the body of a reply. Gateways also send an error with status 200, and its own status inside."""
    error = data.get("error", data) if isinstance(data, dict) else data
    if not isinstance(error, dict):
        return ServiceFailure(502 if status == 200 else status, str(error), retry_after)
    if status == 200:
        status = int(error["code"]) if re.fullmatch(r"[45]\d\d", str(error.get("code"))) else 502
    message, code = error.get("message"), error.get("code") or error.get("type")
    if message and isinstance(code, str):
        message = f"{message} ({code})"
    return ServiceFailure(status, str(message or error), retry_after)


def _without_html(message: str) -> str:
    """A proxy's error page says all in its title."""
    if not (page := re.search(r"(?is)<(!doctype html|html|head|body)\b.*", message)):
        return message
    title = re.search(r"(?is)<(title|h1)[^>]*>(.*?)</\1>", page[0])
    said = " ".join(html.unescape(re.sub(r"<[^>]*>", "", title[2])).split()) if title else ""
    return f"{message[: page.start()]}a web page came in place of a reply{f': {said}' if said else ''}"


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    try:
        return max(0.0, float(retry_after))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
        except ValueError:
            return None

"""What a model service's error means: wait, change the request, or stop."""

import os
import re
import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime

from text2sql.errors import ModelError

TOO_LONG = re.compile(
    r"context[ _](length|window|size)|too many (input )?tokens|(prompt|input) is too long|maximum number of tokens",
    re.IGNORECASE,
)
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
        self.status, self.message, self.wait = status, message, _seconds(retry_after)

    @property
    def is_too_long(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(TOO_LONG.search(self.message)))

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
    """The service has no native tool calls. The model remembers, and the caller can go on in plain text."""


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    from_environment = [value for name, value in os.environ.items() if SECRET_NAME.search(name) and len(value) >= 8]
    for secret in sorted({*secrets, *from_environment} - {""}, key=len, reverse=True):
        text = re.sub(re.escape(secret) if len(secret) >= 8 else rf"\b{re.escape(secret)}\b", "***", text)
    return SECRET_SHAPE.sub("***", text)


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

"""What a caller and a worker agree on.

Celery carries the call. Redis alone would hand a dead worker's message to another only after an hour, so each side
keeps a key alive while it lives: the caller sends the call again once the worker's key has lapsed, and the worker
stops once the caller's has. What the flow yields comes back on a list, as JSON.
"""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

import redis
from celery import Celery

from text2sql.errors import ConfigError
from text2sql.llm.failures import redact

FORMAT_VERSION = 2
"""A call for a user has this one, so that a worker which knows no users refuses it. Any other call has 1."""
QUEUE = "text2sql"
TASK = "text2sql.execute"
ANY_WORKER = "text2sql:workers"
BEAT_SECONDS = 1
LEASE_SECONDS = 10
SOCKET = {"socket_connect_timeout": 5, "socket_timeout": 15}


class RedisKeys(NamedTuple):
    wanted: str
    working: str
    replies: str

    @classmethod
    def of(cls, call: str) -> "RedisKeys":
        return cls(*(f"text2sql:{name}:{call}" for name in cls._fields))


def celery_app(broker: str) -> Celery:
    _check_url(broker)
    if broker.startswith("rediss://") and "ssl_cert_reqs=" not in broker:  # Celery would trust any certificate.
        broker += f"{'&' if '?' in broker else '?'}ssl_cert_reqs=required"
    app = Celery("text2sql", set_as_current=False)
    app.conf.update(
        broker_read_url=broker,
        broker_write_url=broker,
        broker_transport_options=SOCKET,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        accept_content=["json"],
        task_serializer="json",
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    return app


def unreachable(broker: str, error: Exception) -> str:
    return redact(f"Cannot reach the broker at {urlsplit(broker).netloc.rpartition('@')[2]}: {error}")


def _check_url(broker: str) -> None:
    """No message repeats any of it: in a malformed URL, the password may be anywhere."""
    wanted = "The broker must be a Redis URL, as in redis://localhost:6379/0."
    if not broker.startswith(("redis://", "rediss://")):
        raise ConfigError(wanted)
    if not re.fullmatch(r"\w+://[^/?#]*(/+\d*\s*)?(\?(\w+=[^#]*)?)?", broker):
        raise ConfigError(f"{wanted} It ends with a number. In a password, write / as %2F, ? as %3F and # as %23.")
    try:
        redis.ConnectionPool.from_url(broker).make_connection()
    except (ValueError, TypeError, redis.RedisError):
        raise ConfigError(f"{wanted} Its host, its port or an option after ? is not valid.") from None

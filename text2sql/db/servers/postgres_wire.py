"""What the engines that speak PostgreSQL's protocol share, through psycopg."""

import re
from typing import Any

from sqlalchemy import URL

from text2sql.db.servers.server import SECONDS_TO_CONNECT
from text2sql.db.servers.session import TAG
from text2sql.db.servers.urls import Parameters

CONNECT_ARGUMENTS: dict[str, Any] = {
    "connect_timeout": SECONDS_TO_CONNECT,
    "application_name": TAG,
    "client_encoding": "utf8",
    "prepare_threshold": None,  # Behind a pooler, a named statement would be looked for on another connection.
}
SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
PARAMETERS = Parameters(
    known="""schema options host hostaddr port dbname passfile service connect_timeout client_encoding application_name
    fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout
    channel_binding require_auth requirepeer sslmode sslnegotiation sslcompression sslcert sslkey sslpassword
    sslcertmode sslrootcert sslcrl sslcrldir sslsni ssl_min_protocol_version ssl_max_protocol_version gssencmode
    krbsrvname gsslib gssdelegation target_session_attrs load_balance_hosts min_protocol_version max_protocol_version
    oauth_issuer oauth_client_id oauth_client_secret oauth_scope""".split(),
    renamed={
        "currentschema": "schema",
        "search_path": "schema",
        "applicationname": "application_name",
        "connecttimeout": "connect_timeout",
        "channelbinding": "channel_binding",
        "ssl": {
            "true": {"sslmode": "require"},
            "false": {"sslmode": "disable"},
            **{mode: {"sslmode": mode} for mode in SSL_MODES},
        },
    },
    ignored="""pgbouncer connection_limit pool_timeout socket_timeout statement_cache_size supa sslfactory
    prepared_statement_cache_size preparethreshold rewritebatchedinserts logintimeout sockettimeout tcpkeepalive
    pool_max_conns uselibpqcompat""".split(),
)
SETTING = re.compile(r"(?:-c\s*|--)(?P<name>[\w.-]+)=(?P<value>(?:\\.|\S)*)")
FOR_THE_PROXY = ("cluster",)


def split_settings(url: URL) -> tuple[URL, dict[str, str]]:
    """Poolers reject settings in `options`, so each transaction makes them itself."""
    settings = {}

    def take(found: re.Match[str]) -> str:
        if found["name"] in FOR_THE_PROXY:
            return found[0]
        settings[found["name"].replace("-", "_")] = re.sub(r"\\(.)", r"\1", found["value"])
        return ""

    rest = SETTING.sub(take, str(url.query.get("options", ""))).strip()
    if "schema" in url.query:
        settings["search_path"] = str(url.query["schema"])
    url = url.difference_update_query(["options", "schema"])
    return url.update_query_dict({"options": rest} if rest else {}), settings


def milliseconds(timeout: float) -> int:
    """A little past our own deadline, as a server takes it."""
    return min(int(timeout * 1000) + 100, 2**31 - 1)


def message_of(error: Exception) -> str:
    """Without the line that shows our DECLARE around the query."""
    diagnosis = getattr(error, "diag", None)
    if diagnosis and diagnosis.message_primary:
        return ". ".join(filter(None, [diagnosis.message_primary, diagnosis.message_hint]))
    return str(error)

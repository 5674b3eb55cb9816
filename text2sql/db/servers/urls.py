"""A server's URL, also as other tools write it, and how to show it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote_plus, unquote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from sqlglot import Dialect

from text2sql.errors import ConfigError, suggest

OTHER_NAMES = {
    "postgres": "postgresql",
    "mariadb": "mysql",
    "sqlserver": "mssql",
    "cockroach": "cockroachdb",
    "sc": "spark",
}
HOSTS = {
    ".redshift.amazonaws.com": "redshift",
    ".redshift-serverless.amazonaws.com": "redshift",
    ".cockroachlabs.cloud": "cockroachdb",
}
"""Their consoles hand out `postgresql://` URLs."""
DIALECTS = {
    "postgresql": "postgres",
    "cockroachdb": "postgres",
    "mssql": "tsql",
    "clickhousedb": "clickhouse",
    "awsathena": "athena",
}
IN_PATH = {"trino": ["catalog", "schema"], "snowflake": ["database", "schema"]}
IN_QUERY = {
    **dict.fromkeys(("postgresql", "redshift", "cockroachdb", "mssql", "oracle"), ("schema",)),
    "databricks": ("catalog", "schema"),
}
"""Where the keys of a namespace go in a URL."""
SECRET_WORDS = ("pass", "pwd", "token", "secret", "key", "credential", "odbc_connect")
PARTS = {"user": "username", "username": "username", "password": "password"}
JDBC_PARTS = PARTS | {"uid": "username", "pwd": "password", "databasename": "database", "database": "database"}
TRUE = ("true", "1", "yes", "on")

Renamed = str | Mapping[str, Mapping[str, str]]
"""Our name for a parameter, or for each of its values the parameters to set."""


@dataclass(frozen=True)
class Parameters:
    """What an engine makes of the part of a URL after `?`. Other tools' names are in lower case here."""

    known: Collection[str] | None = None
    """None lets the driver judge."""
    renamed: Mapping[str, Renamed] = field(default_factory=dict)
    ignored: Collection[str] = ()
    """They tune another tool's own client, such as the size of its pool."""

    def translate(self, url: URL) -> URL:
        query: dict[str, Any] = {}
        for key, values in url.normalized_query.items():
            value, ours = values[-1], self.renamed.get(key.lower(), key)
            if key.lower() in self.ignored:
                continue
            if not isinstance(ours, str):
                if value.lower() not in ours:
                    raise ConfigError(f"In the database URL, `{key}` must be one of: {', '.join(ours)}.")
                query = {**ours[value.lower()], **query}
            elif self.known is not None and ours not in self.known:
                raise ConfigError(
                    f"The database URL has the parameter `{key}`, which its driver here does not take. "
                    f"Leave it out, or rename it. {suggest(key, self.known)}"
                )
            else:
                query[ours] = values if len(values) > 1 else value
        return url.set(query=query)


def read_url(text: str) -> URL:
    """SQLAlchemy's form, or JDBC's."""
    address, pairs = _split(text)
    try:
        url = make_url(address).update_query_pairs(pairs, append=True)
    except (ArgumentError, ValueError):
        url = None
    if url is None or re.search("[@=]", (url.host or "") + (url.database or "")):
        raise ConfigError(
            "The database URL cannot be read. Write ENGINE://USER:PASSWORD@HOST:PORT/NAME, "
            "with an @ in the password as %40."
        )
    parts = JDBC_PARTS if pairs else PARTS
    given: dict[str, Any] = {parts[k.lower()]: v[-1] for k, v in url.normalized_query.items() if k.lower() in parts}
    url = url.set(**given).difference_update_query([key for key in url.query if key.lower() in parts])
    engine, plus, driver = url.drivername.lower().partition("+")
    engine = OTHER_NAMES.get(engine, engine)
    if engine == "postgresql" and (other := [name for end, name in HOSTS.items() if (url.host or "").endswith(end)]):
        return url.set(drivername=other[0])
    return url.set(drivername=engine + plus + driver)


def _split(text: str) -> tuple[str, list[tuple[str, str]]]:
    """Takes off the parameters of JDBC, which need no encoding, and those after a `;`, as SQL Server's have them."""
    if oracle := re.fullmatch(r"(?i)jdbc:oracle:thin:(?:(.+?)/(.+))?@/*([^/@]+)/(.+)", text):
        user, password, host, service = oracle.groups("")
        given = {"service_name": service, "user": user, "password": password}
        return f"oracle://{host}", [(key, value) for key, value in given.items() if value]
    plain = re.sub("(?i)^jdbc:", "", text)
    found = re.fullmatch(r"(?s)(\w+://(?:[^@/?;]*@)?[^@?;]*)([?;])(\w+=.*)", plain)
    if not found or (found[2] == "?" and plain == text) or (plain == text and re.search(r"@[\w.-]+(:\d+)?/", found[3])):
        return plain, []
    pairs = (pair.partition("=") for pair in found[3].split("&" if found[2] == "?" else ";") if pair)
    return found[1], [(key, unquote(value) if found[2] == "?" else value) for key, _, value in pairs]


def url_from(engine: str, parts: Mapping[str, Any]) -> str:
    """From the keys of a namespace."""
    text = {key: str(value) for key, value in parts.items() if value not in (None, "")}
    if not text.get("port", "0").isdigit():
        raise ConfigError("the port must be a number.")
    host, name = text.get("host") or text.get("account"), engine.partition("+")[0]
    if name == "bigquery":  # The project stands where a host would.
        host = host or text.pop("catalog", None) or text.pop("database", None)
    query = {key: str(value) for key, value in (parts.get("extra") or {}).items()}
    in_query = ["warehouse", *IN_QUERY.get(OTHER_NAMES.get(name, name), ())]
    query |= {key: text.pop(key) for key in in_query if key in text}
    in_path = IN_PATH.get(name) or ["database" if "database" in text else "schema"]
    url = URL.create(
        engine,
        text.get("username"),
        text.get("password"),
        host,
        int(text["port"]) if "port" in text else None,
        "/".join(text[key] for key in in_path if key in text) or None,
        query,
    )
    return url.render_as_string(hide_password=False)


def dialect_of(url: URL) -> str:
    """sqlglot's name, or "" for standard SQL."""
    name = DIALECTS.get(url.get_backend_name(), url.get_backend_name())
    return name if Dialect.get(name) else ""


def shown(url: URL) -> str:
    return url.set(drivername=url.get_backend_name(), query={}).render_as_string(hide_password=True)


def is_secret(parameter: str) -> bool:
    name = parameter.lower()
    return any(word in name for word in SECRET_WORDS) and not name.endswith(("_path", "file", "sslkey", "ssl_key"))


def with_variable(text: str, variable: str) -> str:
    """The URL with `${VARIABLE}` for its password, and a variable named for each other secret."""
    url = read_url(text)
    names = {
        key: variable if not url.password and n == 0 else f"DB_{key.upper()}"
        for n, key in enumerate(filter(is_secret, url.query))
    }
    if not (url.password or names):
        return text
    url = url.update_query_dict({key: f"${{{name}}}" for key, name in names.items()})
    written = (url.set(password=f"${{{variable}}}") if url.password else url).render_as_string(hide_password=False)
    return re.sub(r"%24%7B(\w+)%7D", r"${\1}", written)


def secrets_in(url: URL) -> list[str]:
    found = [url.password, *(value for key, value in url.query.items() if is_secret(key))]
    return [form for secret in found if secret for form in (str(secret), quote_plus(str(secret)))]

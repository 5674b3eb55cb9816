"""A server's URL: its engine, its driver, and how to show it."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote_plus

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError
from sqlglot import Dialect

from text2sql.errors import ConfigError

# Where a URL names no driver, we use the one that our extra installs.
WITH_DRIVER = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "sqlserver": "mssql+pymssql",
    "mssql": "mssql+pymssql",
}
DRIVERS = {
    "postgresql": "this package's `postgres` extra (psycopg)",
    "mysql": "this package's `mysql` extra (pymysql)",
    "trino": "this package's `trino` extra",
    "snowflake": "snowflake-sqlalchemy",
    "bigquery": "sqlalchemy-bigquery",
    "clickhousedb": "clickhouse-connect",
    "clickhouse": "clickhouse-sqlalchemy",
    "starrocks": "starrocks",
    "mssql": "pymssql, or the driver that the URL names",
    "oracle": "oracledb",
    "redshift": "sqlalchemy-redshift",
    "databricks": "databricks-sqlalchemy",
}
DIALECTS = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "mssql": "tsql",
    "clickhousedb": "clickhouse",
    "awsathena": "athena",
}
SECRET_WORDS = ("pass", "pwd", "token", "secret", "key", "credential", "odbc_connect")


def read_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or "@" in (url.host or "") + (url.database or ""):
        raise ConfigError(
            "The database URL cannot be read. Write ENGINE://USER:PASSWORD@HOST:PORT/NAME, "
            "with an @ in the password as %40."
        )
    engine = url.drivername.lower()
    is_ours = engine.partition("+")[0] in (
        "postgres",
        "postgresql",
        "mysql",
        "mariadb",
    )  # Their locks need our drivers.
    return url.set(drivername=WITH_DRIVER.get(engine.partition("+")[0] if is_ours else engine, engine))


def url_from(engine: str, parts: Mapping[str, Any]) -> str:
    """From the keys of a namespace."""
    text = {key: str(value) for key, value in parts.items() if value not in (None, "")}
    if not text.get("port", "0").isdigit():
        raise ConfigError("the port must be a number.")
    names = {"trino": ("catalog", "schema"), "snowflake": ("database", "schema")}.get(engine, ("database",))
    query = {key: str(value) for key, value in (parts.get("extra") or {}).items()}
    if "warehouse" in text:
        query["warehouse"] = text["warehouse"]
    if "schema" in text and engine.startswith("postgres"):
        query["options"] = f"-csearch_path={text['schema']}"
    url = URL.create(
        engine,
        text.get("username"),
        text.get("password"),
        text.get("host") or text.get("account"),
        int(text["port"]) if "port" in text else None,
        "/".join(text[name] for name in names if name in text) or None,
        query,
    )
    return url.render_as_string(hide_password=False)


def dialect_of(url: URL) -> str:
    """sqlglot's name, or "" for standard SQL."""
    name = DIALECTS.get(url.get_backend_name(), url.get_backend_name())
    return name if Dialect.get(name) else ""


def shown(url: URL) -> str:
    return url.set(drivername=url.get_backend_name(), query={}).render_as_string(hide_password=True)


def secrets_in(url: URL) -> list[str]:
    found = [url.password, *(value for key, value in url.query.items() if any(w in key.lower() for w in SECRET_WORDS))]
    return [form for secret in found if secret for form in (str(secret), quote_plus(str(secret)))]

"""What MetricFlow needs to write for our engines."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from metricflow.protocols.sql_client import SqlEngine

from text2sql.errors import ConfigError
from text2sql.metrics import mysql
from text2sql.metrics.rendering import Expressions
from text2sql.metrics.terms import MetricError
from text2sql.sql.describe import dialect_name
from text2sql.sql.sqlite_dates import PARTS, TRUNCATED, moved

RENDERERS = {
    "duckdb": ("duckdb_renderer", "DuckDbSqlPlanRenderer"),
    "postgres": ("postgres", "PostgresSQLSqlPlanRenderer"),
    "trino": ("trino", "TrinoSqlPlanRenderer"),
    "snowflake": ("snowflake", "SnowflakeSqlPlanRenderer"),
    "bigquery": ("big_query", "BigQuerySqlPlanRenderer"),
    "redshift": ("redshift", "RedshiftSqlPlanRenderer"),
    "databricks": ("databricks", "DatabricksSqlPlanRenderer"),
}
SQLITE = Expressions("SQLite", TRUNCATED, PARTS, "datetime({})", moved)


@dataclass(frozen=True)
class Client:
    """It only names an engine and a renderer. MetricFlow never gets a connection."""

    sql_plan_renderer: Any
    sql_engine_type: SqlEngine = SqlEngine.DUCKDB


def client_for(dialect: str) -> Client:
    if dialect in RENDERERS:
        module, name = RENDERERS[dialect]
        return Client(getattr(import_module(f"metricflow.sql.render.{module}"), name)(), SqlEngine[dialect.upper()])
    if dialect not in ("sqlite", "mysql"):
        raise ConfigError(f"Metrics cannot be compiled for {dialect_name(dialect)}.")
    return Client((SQLITE if dialect == "sqlite" else mysql.MYSQL).plans())


def as_day(time: str, dialect: str) -> str:
    return time if dialect == "sqlite" else f"CAST({time} AS DATE)"


def spine(name: str, times: Sequence[tuple[str, str]], days: Sequence[object], grain: str, dialect: str) -> str:
    """A CTE with a row for each day of the whole periods that the data and `days` touch.

    `times` has a source and a time expression on it for each semantic model.
    """
    day = "date({})".format if dialect == "sqlite" else "CAST({} AS DATE)".format
    ends = [f"SELECT {day(f'{end}({time})')} AS d FROM {source}" for source, time in times for end in ("min", "max")]
    seen = f"({' UNION ALL '.join([*ends, *(f'SELECT {day(repr(str(one)))}' for one in days)])}) AS seen"
    if dialect == "sqlite":
        after = moved(TRUNCATED[grain].format("max(d)"), "1", grain)
        return (
            f"{name}(date_day, stop) AS (\n  SELECT {TRUNCATED[grain].format('min(d)')}, date({after}, '-1 day') "
            f"FROM {seen}\n"
            f"  UNION ALL SELECT date(date_day, '+1 day'), stop FROM {name} WHERE date_day < stop\n)"
        )
    if dialect == "mysql":
        return mysql.spine(name, seen, grain)
    step = "3 month" if grain == "quarter" else f"1 {grain}"
    last = f"date_trunc('{grain}', max(d)) + INTERVAL '{step}' - INTERVAL '1 day'"
    first = f"date_trunc('{grain}', min(d))"
    series = f"generate_series(CAST({first} AS TIMESTAMP), CAST({last} AS TIMESTAMP), INTERVAL '1 day')"
    if dialect not in ("duckdb", "postgres"):
        raise MetricError(f"On {dialect_name(dialect)}, this metric needs a time spine table.")
    return f"{name} AS (\n  SELECT {f'unnest({series})' if dialect == 'duckdb' else series} AS date_day FROM {seen}\n)"

"""Writes the warehouse: the loaded tables first, and then what the dbt project builds from them."""

import datetime as dt
import re
from pathlib import Path

import duckdb

from text2sql.demo.warehouse import DBT_PROJECT, loaded

VERSION = 1
TODAY = dt.date(2025, 6, 30)

# Each model's file, and the name that dbt-duckdb gives its table. A model comes after those that it reads.
MODELS = {
    "staging/stg_orders": "main.stg_orders",
    "staging/stg_payments": "main.stg_payments",
    "marts/account_scores": "main_marts.account_health",
    "marts/fct_invoices_v1": "main_marts.fct_invoices_v1",
    "marts/fct_invoices_v2": "main_marts.fct_invoices_v2",
    "marts/fct_invoices_v3": "main_marts.fct_invoices_v3",
    "marts/mrr_by_month": "main_marts.mrr_by_month",
    "marts/subscription_rollup": "main_marts.subscription_rollup",
}

# A draw depends only on the row's number and a salt, so the order in which rows are made does not matter.
# Day 0 is 1 January 2024. Every tenth account is a sandbox or was deleted, and `customer` never draws one of those.
MACROS = f"""
CREATE TEMP MACRO draw(i, salt, n) AS (hash(concat({VERSION}, '/', salt, '/', i)) % n::UBIGINT)::INTEGER;
CREATE TEMP MACRO pick(i, salt, choices) AS choices[1 + draw(i, salt, len(choices))];
CREATE TEMP MACRO on_day(n) AS DATE '2024-01-01' + n::INTEGER;
CREATE TEMP MACRO moment(i, n) AS on_day(n) + to_seconds(21600 + draw(i, 'second', 50400));
CREATE TEMP MACRO skip_tenth(n) AS n + n // 9 + 1;
CREATE TEMP MACRO customer(i, salt, n) AS skip_tenth(draw(i, salt, 720 + n * 13 // 20));
CREATE TEMP MACRO as_number(d) AS strftime(d, '%Y%m%d')::INTEGER;
CREATE TEMP MACRO as_of() AS DATE '{TODAY}';
"""


def write_warehouse(path: Path) -> None:
    """Writes a new DuckDB file, whose rows are the same on every run."""
    with duckdb.connect(str(path)) as connection:
        connection.execute("BEGIN")
        connection.execute("CREATE SCHEMA raw; CREATE SCHEMA ops; CREATE SCHEMA main_marts")
        connection.execute(MACROS)
        for table, query in loaded.TABLES.items():
            connection.execute(f"CREATE TABLE {table} AS {query}")
        for model, table in MODELS.items():
            connection.execute(f"CREATE TABLE {table} AS {_compile_model(model)}")
        connection.execute("COMMIT")


def _compile_model(model: str) -> str:
    """Turns `{{ source('raw', 'orders') }}` into `raw.orders`, and `{{ ref('stg_orders') }}` into `main.stg_orders`."""
    tables = {Path(file).name: table for file, table in MODELS.items()}
    sql = (DBT_PROJECT / "models" / f"{model}.sql").read_text(encoding="utf-8")
    sql = re.sub(r"\{\{ config\(.*\) \}\}", "", sql)
    sql = re.sub(r"\{\{ source\('(\w+)', '(\w+)'\) \}\}", r"\1.\2", sql)
    return re.sub(r"\{\{ ref\('(\w+)'\) \}\}", lambda match: tables[match[1]], sql)

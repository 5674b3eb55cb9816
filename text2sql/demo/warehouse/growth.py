"""Grows the warehouse and its log with other departments' tables and queries, which change no question's answer."""

from itertools import product
from pathlib import Path
from random import Random

import duckdb

from text2sql.demo.warehouse.tables import VERSION

# Each department has a schema, and these subjects for its tables.
DEPARTMENTS = {
    "people": "employees candidates interviews payslips absences trainings benefits reviews",
    "legal": "contracts clauses disputes patents policies filings consents audits",
    "facilities": "buildings desks leases inspections badges meters vehicles repairs",
    "factory": "batches machines defects shifts components tooling calibrations yields",
    "purchasing": "vendors tenders requisitions receipts quotes budgets approvals samples",
    "marketing": "campaigns leads webinars newsletters fairs audiences creatives referrals",
    "it": "laptops licences incidents backups certificates changes domains servers",
    "research": "experiments prototypes trials papers grants readings patches milestones",
}
# Subjects that resemble the real tables, with columns borrowed from them. About a table in four is one of these.
LOOKALIKES = {
    "purchasing.purchase_orders": "order_no placed_at status subtotal discount tax shipping",
    "purchasing.vendor_invoices": "invoice_id doc_type issued_on due_on paid_on amount",
    "purchasing.vendor_payments": "payment_id order_id amount method",
    "purchasing.vendor_accounts": "account_id country industry owner_id deleted_at",
    "it.helpdesk_tickets": "requester opened_at queue topic priority csat",
    "it.directory_users": "user_id email role locale mfa_enabled",
    "it.tool_subscriptions": "plan seats fee valid_from valid_to",
    "research.lab_devices": "serial product_id state registered_on",
    "factory.parts_stock": "depot_id product_id on_hand reserved inbound",
    "factory.inbound_shipments": "carrier ship_date freight duty depot_id",
    "people.expense_refunds": "refunded_on amount reason",
    "marketing.booth_events": "event_name user_id channel clicks",
}
SUFFIXES = ("", *"_log _history _daily _monthly _archive _import _plan _summary _notes _2023 _2024 _draft _eu".split())
COMMON_COLUMNS = """name title status category region owner_id cost_centre created_at updated_at approved_on starts_on
    ends_on amount budget quantity score rating hours currency source notes site_id vendor_id employee_id project_id
    is_active is_approved stage version weight external_ref reviewed_on""".split()
NUMBERS = set(
    """amount budget quantity score rating hours version weight subtotal discount tax shipping priority csat seats fee
    on_hand reserved inbound freight duty clicks""".split()
)
WORDS = {
    "status": ["open", "closed", "pending"],
    "stage": ["draft", "review", "final"],
    "region": ["north", "south", "east", "west"],
    "currency": ["USD", "EUR", "GBP"],
    "country": ["NL", "PL", "JP"],
}
MOST_TABLES = len(SUFFIXES) * (len(LOOKALIKES) + sum(len(subjects.split()) for subjects in DEPARTMENTS.values()))


def add_tables(path: Path, count: int) -> None:
    """Adds `count` small tables to a warehouse that has not been grown yet."""
    if not 0 <= count <= MOST_TABLES:
        raise ValueError(f"The count of tables must be from 0 to {MOST_TABLES}, and is {count}.")
    random = Random(f"{VERSION}/tables")
    with duckdb.connect(str(path)) as connection:
        connection.execute("BEGIN")
        for table, columns in _choose_tables(count, random):
            cells = ", ".join(f'{_make_cell(column, random)} AS "{column}"' for column in columns)
            connection.execute(f"CREATE SCHEMA IF NOT EXISTS {table.partition('.')[0]}")
            connection.execute(f"CREATE TABLE {table} AS SELECT {cells} FROM range({random.randint(3, 12)}) r(i)")
        connection.execute("COMMIT")


def add_queries(log: Path, database: Path, count: int) -> None:
    """Appends to the log `count` queries about the tables that `add_tables` put in the database."""
    with duckdb.connect(str(database), read_only=True) as connection:
        tables = connection.execute(
            "SELECT schema_name || '.' || table_name, list(column_name ORDER BY column_index) FROM duckdb_columns() "
            "WHERE list_contains(?, schema_name) GROUP BY 1 ORDER BY 1",
            [list(DEPARTMENTS)],
        ).fetchall()
    if not tables:
        raise ValueError(f"{database} has no tables of other departments. Call add_tables first.")
    random = Random(f"{VERSION}/queries")
    random.shuffle(tables)
    # As in a real log, a few tables get most of the queries.
    weights = [1 / (rank + 10) for rank in range(len(tables))]
    with log.open("a", encoding="utf-8") as file:
        for table, columns in random.choices(tables, weights, k=count):
            neighbours = [name for name, _ in tables if name.startswith(table.partition(".")[0] + ".")]
            file.write(f"{_make_query(table, columns, neighbours, random)};\n\n")


def _choose_tables(count: int, random: Random) -> list[tuple[str, list[str]]]:
    subjects = [f"{schema}.{subject}" for schema, names in DEPARTMENTS.items() for subject in names.split()]
    plain, alike = list(product(subjects, SUFFIXES)), list(product(LOOKALIKES, SUFFIXES))
    random.shuffle(plain)
    random.shuffle(alike)
    share = count // 4
    tables = []
    for subject, suffix in (alike[:share] + plain + alike[share:])[:count]:
        own = ["id", *LOOKALIKES.get(subject, "").split()]
        others = [column for column in COMMON_COLUMNS if column not in own]
        width = random.randint(max(5, len(own)), 25)
        tables.append((subject + suffix, own + random.sample(others, width - len(own))))
    return tables


def _is_date(column: str) -> bool:
    return column.endswith(("_at", "_on", "_date", "_from", "_to"))


def _is_flag(column: str) -> bool:
    return column.startswith("is_") or column.endswith("_enabled")


def _make_cell(column: str, random: Random) -> str:
    """Returns an expression of the row's number `i` that suits the column's name."""
    step = random.randint(3, 40)
    if column == "id":
        return "i + 1"
    if column in NUMBERS or column.endswith(("_id", "_no")):
        return f"1 + (i + 1) * {step} % 97"
    if _is_date(column):
        return f"DATE '2024-01-01' + ({step} * (i + 1))::INTEGER"
    if _is_flag(column):
        return f"(i + {step}) % 3 > 0"
    if column in WORDS:
        return f"{WORDS[column]}[1 + (i + {step}) % {len(WORDS[column])}]"
    return f"'{column.replace('_', ' ')} ' || (1 + (i + {step}) % 5)"


def _make_query(table: str, columns: list[str], neighbours: list[str], random: Random) -> str:
    first, second, third = (f'"{column}"' for column in random.sample(columns, 3))
    condition = _make_condition(random.choice(columns), random)
    # A table is always joined to the same neighbour, so that the join looks like a habit.
    neighbour = Random(table).choice(neighbours)
    queries = [
        f"SELECT {first}, {second}, {third} FROM {table} t WHERE {condition} LIMIT {random.choice((10, 50, 100))}",
        f"select {first}, count(*) as n from {table} t where {condition} group by 1 order by 2 desc",
        f"WITH chosen AS (SELECT * FROM {table} t WHERE {condition})\nSELECT COUNT(DISTINCT {first}) FROM chosen",
        f"SELECT t.{first}, t.{second}\nFROM {table} t\nJOIN {neighbour} n ON n.id = t.id\nWHERE {condition}",
    ]
    for number in [column for column in columns if column in NUMBERS][:2]:
        queries.append(f'SELECT {first}, SUM("{number}") AS total_{number} FROM {table} t WHERE {condition} GROUP BY 1')
    return random.choice(queries)


def _make_condition(column: str, random: Random) -> str:
    if _is_date(column):
        return f"t.{column} >= '2024-{random.randint(1, 12):02}-01'"
    if _is_flag(column):
        return f"t.{column}"
    if column in WORDS:
        return f"t.{column} = '{random.choice(WORDS[column])}'"
    if column in NUMBERS or column == "id":
        return f"t.{column} > {random.randint(1, 50)}"
    return f"t.{column} IS NOT NULL"

"""Writes the query log. It shows what the analysts take for granted: their filters, joins and named expressions."""

import datetime as dt
import re
from pathlib import Path
from random import Random

from text2sql.demo.warehouse.tables import TODAY, VERSION

# The filters that nearly every query on a table carries, each in the spellings that people use.
CONVENTIONS = {
    "real_accounts": (
        "a.acct_class <> 'SBX' AND a.deleted_at IS NULL",
        "a.deleted_at IS NULL AND a.acct_class != 'SBX'",
    ),
    "real_orders": ("o.src_sys <> 'zq1'", "o.src_sys != 'zq1'"),
    "real_users": ("u.email NOT LIKE '%@bwk-staff.example'",),
    "real_tickets": ("t.queue <> 'mon'", "t.queue != 'mon'"),
    "real_events": ("e.collector <> 'hb'", "e.collector != 'hb'"),
}
EXPRESSIONS = {
    "net_revenue": "SUM(o.subtotal - o.discount + o.shipping) / 100.0 AS net_revenue",
    "sellable": "SUM(k.on_hand - k.reserved - k.qc_hold) AS sellable_units",
    "landed_cost": "SUM(s.freight + s.fuel_fee + s.duty) AS landed_cost",
    "breaches": "SUM(CASE WHEN t.first_reply_mins > 270 THEN 1 ELSE 0 END) AS sla_breaches",
    "engaged": "COUNT(DISTINCT CASE WHEN e.event_name IN ('set_alert', 'share') THEN e.user_id END) AS engaged_users",
}

# How often a query is run, and its text. Each table keeps one letter as its alias, which `_restyle` may change.
QUERIES = (
    (18, "SELECT o.placed_at::DATE AS dt, {net_revenue} FROM raw.orders o WHERE {real_orders} "
         "AND o.placed_at >= '{day}' GROUP BY 1 ORDER BY 1"),
    (14, "SELECT a.name, {net_revenue} FROM raw.orders o JOIN raw.accounts a ON a.id = o.account_id "
         "WHERE {real_orders} AND {real_accounts} AND o.placed_at >= '{day}' GROUP BY 1 ORDER BY 2 DESC LIMIT {limit}"),
    (12, "WITH weekly AS (SELECT date_trunc('week', o.placed_at) AS wk, COUNT(*) AS n FROM raw.orders o "
         "WHERE {real_orders} AND o.channel = '{channel}' GROUP BY 1) "
         "SELECT wk, n, n - LAG(n) OVER (ORDER BY wk) AS growth FROM weekly"),
    (10, "SELECT o.order_no, o.status, o.placed_at FROM raw.orders o WHERE o.account_id = {id} AND {real_orders}"),
    (12, "SELECT p.sku, SUM(l.qty) AS units FROM raw.order_lines l JOIN raw.orders o ON o.id = l.order_id "
         "JOIN raw.products p ON p.id = l.product_id WHERE {real_orders} AND o.placed_at >= '{day}' GROUP BY 1"),
    (14, "SELECT o.order_no, s.carrier, s.ship_date FROM raw.orders o JOIN ops.shipments s ON s.ref = o.order_no "
         "WHERE {real_orders} AND o.account_id = {id}"),
    (14, "SELECT s.ship_date, {landed_cost} FROM ops.shipments s WHERE s.ship_date >= {day_number} GROUP BY 1"),
    (14, "SELECT a.id, a.name, a.country FROM raw.accounts a WHERE {real_accounts} AND a.created_at >= '{day}' "
         "ORDER BY a.created_at DESC LIMIT {limit}"),
    (10, "SELECT r.name, a.industry, COUNT(*) AS book FROM raw.accounts a JOIN raw.reps r ON r.id = a.owner_id "
         "WHERE {real_accounts} AND a.created_at < '{day}' GROUP BY 1, 2"),
    (14, "SELECT u.email, u.role FROM raw.users u WHERE {real_users} AND u.account_id = {id}"),
    (12, "SELECT a.name, COUNT(*) AS logins FROM raw.users u JOIN raw.accounts a ON u.account_id = a.id "
         "WHERE {real_users} AND {real_accounts} GROUP BY 1 HAVING COUNT(*) > {small}"),
    (16, "SELECT date_trunc('week', t.opened_at) AS wk, COUNT(*) AS tickets, {breaches} FROM ops.tickets t "
         "WHERE {real_tickets} AND t.opened_at >= '{day}' GROUP BY 1 ORDER BY 1"),
    (16, "SELECT a.name, t.id, t.topic FROM ops.tickets t JOIN raw.accounts a ON t.requester = a.crm_no "
         "WHERE {real_tickets} AND {real_accounts} AND t.opened_at >= '{day}' LIMIT {limit}"),
    (10, "WITH recent AS (SELECT t.topic, t.first_reply_mins FROM ops.tickets t WHERE {real_tickets} "
         "AND t.opened_at > '{day}') SELECT topic, median(first_reply_mins) AS typical_wait FROM recent GROUP BY 1"),
    (16, "SELECT epoch_ms(e.ts)::DATE AS dt, {engaged} FROM raw.events e WHERE {real_events} "
         "AND epoch_ms(e.ts) >= '{day}' GROUP BY 1"),
    (14, "SELECT u.email, e.event_name, COUNT(*) AS n FROM raw.events e JOIN raw.users u ON u.id = e.user_id "
         "WHERE {real_events} AND {real_users} AND u.account_id = {id} GROUP BY 1, 2"),
    (16, "SELECT p.sku, {sellable} FROM ops.stock_daily k JOIN raw.products p ON p.id = k.product_id "
         "WHERE k.dt = '{day}' GROUP BY 1 ORDER BY 2 LIMIT {limit}"),
    (8, "SELECT w.city, k.dt, SUM(k.inbound) AS due_in FROM ops.stock_daily k JOIN ops.depots w ON w.id = k.depot_id "
        "WHERE k.dt >= '{day}' GROUP BY 1, 2"),
    (14, "SELECT d.serial, d.state, a.name FROM ops.devices d JOIN raw.accounts a ON d.holder = a.erp_no "
         "WHERE {real_accounts} AND a.id = {id}"),
    (10, "SELECT i.invoice_id, i.doc_type, i.due_on FROM main_marts.fct_invoices_v2 i WHERE i.account_id = {id}"),
    (6, "SELECT * FROM main_marts.subscription_rollup m ORDER BY m.month DESC LIMIT {limit}"),
    (6, "SELECT h.score, h.band FROM main_marts.account_health h WHERE h.account_id = {id}"),
    (6, "SELECT b.plan, b.seats, b.valid_from FROM raw.subscriptions b WHERE b.account_id = {id} ORDER BY 3"),
    (6, "SELECT y.payment_id, y.method, o.order_no FROM raw.payments y JOIN raw.orders o ON y.order_id = o.id "
        "WHERE {real_orders} AND o.account_id = {id}"),
    (4, "SELECT f.reason, f.amount FROM raw.refunds f JOIN raw.orders o ON o.id = f.order_id "
        "WHERE {real_orders} AND o.account_id = {id}"),
)  # fmt: skip
RUNS_OF_QUERIES = 370

# Each of these breaks a convention once, and must not be learnt from.
ODD_QUERIES = (
    "SELECT * FROM raw.orders LIMIT 10",
    "SELECT id, placed_at FROM raw.orders WHERE src_sys = 'zq1' ORDER BY id DESC LIMIT 5 /* did the smoke test run? */",
    "SELECT SUM(subtotal) AS net_revenue FROM orders_old",
    "SELECT name FROM raw.accounts WHERE acct_class = 'SBX' /* sandboxes to reset */",
    "SELECT t.id, a.name FROM ops.tickets t JOIN raw.accounts a ON a.id = t.requester LIMIT 20",
    "SELECT * FROM raw.users WHERE id = 12",
    "SELECT max(ts) FROM raw.events WHERE collector = 'hb' /* is the heartbeat alive? */",
    "SELECT * FROM main_marts.mrr_by_month LIMIT 3",
)
WRITES_AND_JUNK = (
    "INSERT INTO ops.depots VALUES (6, 'Turin', 'T')",
    "DELETE FROM ops.depots WHERE id = 6",
    "UPDATE raw.accounts SET owner_id = 7 WHERE id = 412",
    "UPDATE ops.tickets SET topic = 'billing' WHERE id = 5120",
    "CREATE TABLE tickets_bak AS SELECT * FROM ops.tickets",
    "CREATE TEMP TABLE tmp_ids AS SELECT 1 AS id",
    "DROP TABLE IF EXISTS tmp_ids",
    "ALTER TABLE ops.devices ADD COLUMN note VARCHAR",
    "BEGIN",
    "ROLLBACK",
    "SET threads = 4",
    "SHOW TABLES",
    "DESCRIBE raw.orders",
    "SELECT 1",
    "SELECT 1",
    "SELECT version()",
    "SELEC * FORM raw.orders",
    "SELECT name, FROM WHERE",
    "SELECT * FROM scratch.pipeline_final_2",
    "ls -la",
)
LONG_ALIASES = {"a": "acct", "o": "ord", "t": "tkt", "u": "usr", "e": "ev", "s": "shp", "p": "prod", "k": "stk"}
COMMENTS = ("-- weekly review", "-- dashboard tile", "-- ad hoc", "/* scheduled */")


def write_log(path: Path) -> None:
    """Writes about 400 statements, each ending in a semicolon, and the same on every run."""
    random = Random(VERSION)
    weights, templates = zip(*QUERIES, strict=True)
    statements = [*ODD_QUERIES, *WRITES_AND_JUNK]
    for template in random.choices(templates, weights, k=RUNS_OF_QUERIES):
        statements.append(_restyle(_fill(template, random), random))
    random.shuffle(statements)
    path.write_text("".join(f"{statement};\n\n" for statement in statements), encoding="utf-8")


def _fill(template: str, random: Random) -> str:
    day = TODAY - dt.timedelta(random.randint(2, 88))
    return template.format(
        day=day,
        day_number=f"{day:%Y%m%d}",
        id=10 * random.randrange(80) + random.randint(1, 9),
        limit=random.choice((10, 20, 25, 50, 100)),
        small=random.randint(3, 9),
        channel=random.choice(("web", "rep", "partner")),
        **EXPRESSIONS,
        **{name: random.choice(spellings) for name, spellings in CONVENTIONS.items()},
    )


def _restyle(sql: str, random: Random) -> str:
    """Gives a query one analyst's habits. `SELECT o.id FROM raw.orders o` may become `select id from raw.orders`."""
    if " JOIN " not in sql and random.random() < 0.6:
        sql = re.sub(r"(FROM \w+\.\w+) [a-z]\b", r"\1", sql)
        sql = re.sub(r"\b[a-z]\.(?=[a-z])", "", sql)
    elif random.random() < 0.35:
        sql = re.sub(r"(?<= )[a-z](?= )|\b[a-z](?=\.)", lambda match: LONG_ALIASES.get(match[0], match[0]), sql)
    if random.random() < 0.5:
        sql = re.sub(r" (FROM|JOIN|WHERE|GROUP BY|HAVING|LIMIT) ", r"\n\1 ", sql)
    if random.random() < 0.4:
        # Text in quotes keeps its case.
        sql = re.sub(r"('[^']*')|[A-Z]+", lambda match: match[1] or match[0].lower(), sql)
    if random.random() < 0.12:
        sql = f"{random.choice(COMMENTS)}\n{sql}"
    return sql

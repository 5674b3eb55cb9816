"""A small shop, with views of several kinds. Each text of a forbidden row has a mark in it."""

import random

from text2sql.sql.access import Grant, Rights

MARK = "zq7"
RIGHTS = Rights(
    grants=(
        Grant(
            rows=(
                ("customers", "region IN :regions"),
                ("orders", "region IN :regions AND (amount < :most OR amount IS NULL)"),
                ("items", "order_id IN (SELECT id FROM orders)"),
            )
        ),
    ),
    attributes=(("most", 90), ("regions", ("West", "O'Hare"))),
)
TABLES = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region TEXT, code TEXT);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, price INTEGER, code TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, region TEXT, amount INTEGER, code TEXT);
CREATE TABLE items (id INTEGER PRIMARY KEY, order_id INTEGER, product_id INTEGER, code TEXT);
CREATE INDEX orders_code ON orders (code);
CREATE VIEW large AS SELECT id, customer_id, amount, code FROM orders WHERE amount > 30;
CREATE VIEW sales (id, buyer, amount, code) AS
    SELECT o.id, c.name, o.amount, c.code FROM large o LEFT JOIN customers c ON c.id = o.customer_id;
CREATE VIEW totals AS SELECT customer_id AS id, sum(amount) AS amount, max(code) AS code FROM orders GROUP BY 1;
CREATE VIEW unsold AS WITH orders AS (SELECT product_id FROM items)
    SELECT id, name, code FROM products WHERE id NOT IN (SELECT product_id FROM orders);
"""
NUMBERS = {
    "customers": ["id"],
    "products": ["id", "price"],
    "orders": ["id", "customer_id", "amount"],
    "items": ["id", "order_id", "product_id"],
    "large": ["id", "customer_id", "amount"],
    "sales": ["id", "amount"],
    "totals": ["id", "amount"],
    "unsold": ["id"],
}
TEXTS = {
    "customers": ["name", "region", "code"],
    "products": ["name", "code"],
    "orders": ["region", "code"],
    "items": ["code"],
    "large": ["code"],
    "sales": ["buyer", "code"],
    "totals": ["code"],
    "unsold": ["name", "code"],
}


def script(only_permitted: bool) -> str:
    """Which rows are permitted is worked out here, and not by the rules. A forbidden row's `code` is no number."""
    chance, lines = random.Random(0), [TABLES]

    def add(table: str, is_permitted: bool, *cells: object) -> None:
        marked = (f"{cell}{MARK}" if isinstance(cell, str) and not is_permitted else cell for cell in cells)
        if is_permitted or not only_permitted:
            lines.append(f"INSERT INTO {table} VALUES ({', '.join(map(_literal, marked))});")

    def code() -> str:
        return str(chance.randrange(12))

    regions = ["West", "West", "O'Hare", "East", None]
    for id in range(1, 13):
        region = chance.choice(regions)
        add("customers", region in regions[:3], id, f"buyer {id}", region, code())
        add("products", True, id, f"thing {id}", chance.randrange(100), code())
    permitted = set()
    for id in range(1, 25):
        region, amount = chance.choice(regions), chance.choice([None, *range(0, 120, 7)])
        if region in regions[:3] and (amount or 0) < 90:
            permitted.add(id)
        add("orders", id in permitted, id, chance.randrange(1, 14), region, amount, code())
    for id in range(1, 25):
        order = chance.randrange(1, 26)
        add("items", order in permitted, id, order, chance.randrange(1, 13), code())
    # These break the rule by their amount alone, and keep a permitted region.
    for id in (90, 91) if not only_permitted else ():
        lines.append(f"INSERT INTO orders VALUES ({id}, 1, 'West', {id}, 'x{MARK}');")
    return "\n".join(lines)


def _literal(cell: object) -> str:
    if isinstance(cell, str):
        return "'" + cell.replace("'", "''") + "'"
    return "NULL" if cell is None else str(cell)

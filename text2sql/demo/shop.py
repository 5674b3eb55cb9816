"""The seeded generator. Each day has its own seed, so a new day adds rows and leaves the settled past alone."""

import datetime as dt
import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

VERSION = 1
OPENING_DAY = dt.date(2024, 1, 1)

SCHEMA = """
CREATE TABLE regions (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL
);
CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  segment TEXT NOT NULL,
  city TEXT NOT NULL,
  region_id INTEGER NOT NULL REFERENCES regions(id),
  signup_date DATE NOT NULL
);
CREATE TABLE categories (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL
);
CREATE TABLE suppliers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  country TEXT NOT NULL
);
CREATE TABLE products (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  category_id INTEGER NOT NULL REFERENCES categories(id),
  supplier_id INTEGER NOT NULL REFERENCES suppliers(id),
  price REAL NOT NULL,
  cost REAL NOT NULL
);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers(id),
  order_date DATE NOT NULL,
  status TEXT NOT NULL,
  channel TEXT NOT NULL,
  shipping_fee REAL NOT NULL
);
CREATE TABLE order_items (
  id INTEGER PRIMARY KEY,
  order_id INTEGER NOT NULL REFERENCES orders(id),
  product_id INTEGER NOT NULL REFERENCES products(id),
  quantity INTEGER NOT NULL,
  amount REAL NOT NULL -- charged for the whole line, in euros
);
CREATE TABLE refunds (
  id INTEGER PRIMARY KEY,
  order_id INTEGER NOT NULL REFERENCES orders(id),
  refund_date DATE NOT NULL,
  amount REAL NOT NULL,
  reason TEXT NOT NULL
);
"""

CITIES = {
    "North": ("Oslo", "Malmö", "Helsinki", "Aarhus"),
    "South": ("Lisbon", "Seville", "Naples", "Athens"),
    "East": ("Kraków", "Prague", "Vienna", "Riga"),
    "West": ("Lyon", "Dublin", "Ghent", "Utrecht"),
}
SEGMENTS = {"cafe": "Café", "hotel": "Hotel", "office": "Studio", "restaurant": "Bistro"}
COLOURS = "Amber Azure Copper Crimson Golden Hazel Indigo Ivory Jade Olive Pearl Russet Sable Silver Teal".split()
ANIMALS = "Badger Crane Finch Fox Hare Heron Lark Lynx Marten Otter Owl Pike Raven Stag Swift Wren".split()
SUPPLIERS = (
    ("Serra Alta Farms", "Brazil"),
    ("Rift Valley Growers", "Kenya"),
    ("Misty Terrace Estate", "India"),
    ("Kiln and Lathe Works", "Italy"),
    ("Vapore Meccanica", "Italy"),
    ("Paperbark Supplies", "Germany"),
)
# category: its suppliers, its range of prices, its most units a line, and the two halves of its products' names
RANGES = {
    "Coffee": ((1, 2), (14, 38), 12, ("Dawn", "Harbour", "Summit", "Velvet"), ("Espresso", "Filter Roast", "Decaf")),
    "Tea": ((2, 3), (8, 24), 10, ("Garden", "Monsoon", "Imperial"), ("Assam", "Sencha", "Oolong", "Chai")),
    "Equipment": ((4, 5), (90, 640), 1, ("Compact", "Classic", "Pro"), ("Grinder", "Brewer", "Kettle")),
    "Tableware": ((4, 6), (5, 19), 20, ("Stoneware", "Enamel", "Glass"), ("Mug", "Jug", "Saucer")),
    "Syrups": ((6,), (6, 12), 8, ("Vanilla", "Caramel", "Maple", "Ginger"), ("Syrup", "Sauce")),
}

Rows = defaultdict[str, list[tuple[Any, ...]]]


def write_shop(path: Path, today: dt.date) -> None:
    rows: Rows = defaultdict(list)
    random = Random(VERSION)
    _add_catalogue(rows, random)
    names = list(product(COLOURS, ANIMALS, SEGMENTS))
    random.shuffle(names)
    for offset in range(max((today - OPENING_DAY).days, 0) + 1):
        day, random = OPENING_DAY + dt.timedelta(offset), Random(f"{VERSION}/{offset}")
        for _ in range(40 if offset == 0 else random.random() < 0.45):
            if names:
                colour, animal, segment = names.pop()
                region = random.choices(range(len(CITIES)), (3, 2, 2, 4))[0]
                city = random.choice(list(CITIES.values())[region])
                _add(rows, "customers", f"{colour} {animal} {SEGMENTS[segment]}", segment, city, region + 1, str(day))
        pace = (6 + min(offset, 1500) / 250) * (1.4 if day.month > 10 else 1) * (0.5 if day.weekday() > 4 else 1)
        for _ in range(round(pace * random.uniform(0.7, 1.3))):
            _add_order(rows, random, day, today)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(SCHEMA)
        for table, own in rows.items():
            connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(own[0]))})", own)


def _add(rows: Rows, table: str, *cells: Any) -> int:
    rows[table].append((len(rows[table]) + 1, *cells))
    return len(rows[table])


def _add_catalogue(rows: Rows, random: Random) -> None:
    for region in CITIES:
        _add(rows, "regions", region)
    for supplier in SUPPLIERS:
        _add(rows, "suppliers", *supplier)
    for name, (suppliers, prices, _, styles, kinds) in RANGES.items():
        category = _add(rows, "categories", name)
        for style, kind in product(styles, kinds):
            price = round(random.uniform(*prices), 1)
            cost = round(price * random.uniform(0.45, 0.75), 2)
            _add(rows, "products", f"{style} {kind}", category, random.choice(suppliers), price, cost)


def _add_order(rows: Rows, random: Random, day: dt.date, today: dt.date) -> None:
    """It draws the same numbers whatever today is."""
    age, cancelled = (today - day).days, random.random() < 0.05
    if cancelled:
        status = "cancelled"
    elif age < 2:
        status = "pending"
    else:
        status = "shipped" if age < 6 else "delivered"
    customer = 1 + int(len(rows["customers"]) * random.random() ** 1.3)
    channel = random.choices(("web", "app", "phone"), (6, 3, 1))[0]
    order = _add(rows, "orders", customer, str(day), status, channel, random.choice((0.0, 0.0, 4.9, 9.9)))
    total = 0.0
    for item, _, category, _, price, _ in random.sample(rows["products"], random.randint(1, 4)):
        quantity = random.randint(1, list(RANGES.values())[category - 1][2])
        amount = round(price * quantity * random.choice((1, 1, 1, 0.9)), 2)
        _add(rows, "order_items", order, item, quantity, amount)
        total += amount
    if random.random() < 0.06 and not cancelled:
        wait, share = random.randint(6, 25), random.choice((0.25, 0.5, 1))
        reason = random.choice(("damaged", "damaged", "late", "wrong item"))
        if wait <= age:
            _add(rows, "refunds", order, str(day + dt.timedelta(wait)), round(total * share, 2), reason)

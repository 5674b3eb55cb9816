"""Random queries that read tables in as many ways as the dialect has. Each has one right result, as a bag of rows."""

import random
from dataclasses import dataclass
from itertools import count

from .data import NUMBERS, TEXTS

JOINS = ["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]


@dataclass(frozen=True)
class Source:
    sql: str
    numbers: list[str]
    texts: list[str]


class Queries:
    def __init__(self, dialect: str, seed: int) -> None:
        self._dialect, self._chance = dialect, random.Random(seed)
        self._pick = self._chance.choice
        self._schema = "public" if dialect == "postgres" else "main"
        self._aliases = count()

    def next(self) -> str:
        self._aliases = count()
        return self._pick([self._query] * 6 + [self._whole_rows, self._by_key, self._of_dialect])(2, [], [])

    def _query(self, depth: int, ctes: list[str], outer: list[Source]) -> str:
        """It has the columns `n`, a number, and `t`, a text."""
        roll = self._chance.random() if depth else 1
        if roll < 0.2:
            names = self._chance.sample(["orders", "customers", "items", "large", "part", "t2s_0", "t2s_row"], 2)
            names = [name for name in names[: self._pick([1, 2])] if name not in ctes] or [f"c{next(self._aliases)}"]
            # To SQLite, a CTE's name means the CTE everywhere in its WITH.
            unusable = [f"-{name}" for name in names] if self._dialect == "sqlite" else []
            parts = [
                f"{name} AS ({self._select(depth - 1, [*ctes, *unusable, *names[:n]], [])})"
                for n, name in enumerate(names)
            ]
            return f"WITH {', '.join(parts)} {self._select(depth - 1, [*ctes, *names], outer)}"
        if roll < 0.3:
            operator = self._pick(["UNION", "UNION ALL", "EXCEPT", "INTERSECT"])
            return f"{self._select(depth - 1, ctes, outer)} {operator} {self._select(depth - 1, ctes, outer)}"
        if roll < 0.34:
            first, step = self._table(ctes), self._table(ctes)
            return (
                f"WITH RECURSIVE walk(n, t) AS (SELECT CAST({first.numbers[0]} AS BIGINT), 1 FROM {first.sql} UNION "
                f"SELECT CAST({self._pick(step.numbers)} AS BIGINT), walk.t + 1 FROM walk JOIN {step.sql} "
                f"ON {step.numbers[0]} = walk.n WHERE walk.t < 3) SELECT n, CAST(t AS TEXT) AS t FROM walk"
            )
        return self._select(depth, ctes, outer)

    def _select(self, depth: int, ctes: list[str], outer: list[Source]) -> str:
        sources = [self._source(depth, ctes, may_be_bare=not outer)]
        tables = sources[0].sql
        for _ in range(self._pick([0, 0, 1, 1, 2] if depth else [0, 0, 1])):
            sources.append(other := self._source(depth, ctes))
            on = f"{self._pick(other.numbers)} = {self._pick(self._pick(sources[:-1]).numbers)}"
            tables += f" {self._pick(JOINS)} {other.sql} ON {on}"
        number, text = self._pick(self._pick(sources).numbers), self._pick(self._pick(sources).texts)
        tests = [self._condition(depth, ctes, sources, outer) for _ in range(self._pick([0, 1, 1, 2]))]
        rest = f"FROM {tables}" + (f" WHERE {self._pick([' AND ', ' OR ']).join(tests)}" if tests else "")
        shapes = [
            f"SELECT {number} AS n, {text} AS t {rest}",
            f"SELECT DISTINCT {number} AS n, {text} AS t {rest}",
            f"SELECT count(*) AS n, max({text}) AS t {rest}",
            f"SELECT sum({number}) AS n, {text} AS t {rest} GROUP BY {text} HAVING count(*) > {self._pick([0, 1])}",
            f"SELECT count({number}) OVER (PARTITION BY {text}) AS n, {text} AS t {rest}",
            f"SELECT * FROM (SELECT {number} AS n, {text} AS t {rest} ORDER BY 1 DESC, 2 LIMIT 3) AS top",
        ]
        if depth and self._chance.random() < 0.15:
            return f"SELECT (SELECT max(n) FROM ({self._query(depth - 1, ctes, [])}) AS m) AS n, {text} AS t {rest}"
        return self._pick(shapes)

    def _condition(self, depth: int, ctes: list[str], sources: list[Source], outer: list[Source]) -> str:
        source = self._pick(sources)
        number, text = self._pick(source.numbers), self._pick(source.texts)
        if outer and self._chance.random() < 0.5:
            return f"{number} = {self._pick(self._pick(outer).numbers)}"
        if depth and self._chance.random() < 0.35:
            if self._chance.random() < 0.5:
                return f"{self._pick(['', 'NOT '])}EXISTS ({self._select(depth - 1, ctes, sources)})"
            return f"{number} {self._pick(['IN', 'NOT IN'])} (SELECT n FROM ({self._query(depth - 1, ctes, [])}) AS s)"
        # The last fails on a forbidden row, so it shows whether the engine ever looks at one.
        code = source.texts[-1]
        failing = f"json({code}) <> '3'" if self._dialect == "sqlite" else f"CAST({code} AS INTEGER) <> 3"
        return self._pick(
            [
                f"{number} {self._pick(['<', '>', '=', '<>'])} {self._chance.randrange(30)}",
                f"{text} IS NOT NULL",
                f"{text} LIKE '%1%'",
                f"{text} <> ') FROM orders --'",
                f"{text} IN ('East', 'West', '3')",
                "1 = 1",
                *([failing] * 2 if code.endswith("code") else []),
            ]
        )

    def _source(self, depth: int, ctes: list[str], may_be_bare: bool = False) -> Source:
        if depth and self._chance.random() < 0.2:
            alias = f"d{next(self._aliases)}"
            return Source(f"({self._query(depth - 1, ctes, [])}) AS {alias}", [f"{alias}.n"], [f"{alias}.t"])
        return self._table(ctes, may_be_bare)

    def _table(self, ctes: list[str], may_be_bare: bool = False) -> Source:
        alias, usable = f"a{next(self._aliases)}", [name for name in ctes if not name.startswith("-")]
        if usable and self._chance.random() < 0.5:
            return Source(f"{self._spelt(self._pick(usable))} {alias}", [f"{alias}.n"], [f"{alias}.t"])
        name = self._pick([*NUMBERS, "orders", "orders", "customers"])
        is_qualified = name in ctes or f"-{name}" in ctes or self._chance.random() < 0.2
        sql = f"{self._schema}.{self._spelt(name)}" if is_qualified else self._spelt(name)
        if may_be_bare and self._chance.random() < 0.3:
            alias = f"{self._schema}.{name}" if is_qualified else name
        else:
            sql += self._pick([" ", " AS ", " /* orders */ ", " -- only\n"]) + alias
        return Source(sql, [f"{alias}.{one}" for one in NUMBERS[name]], [f"{alias}.{one}" for one in TEXTS[name]])

    def _spelt(self, name: str) -> str:
        own = [f"[{name}]", f"`{name}`"] if self._dialect == "sqlite" else []
        return self._pick([name, name, name, name.upper(), f'"{name}"', *own])

    def _whole_rows(self, depth: int, ctes: list[str], outer: list[Source]) -> str:
        first, second = self._chance.sample(list(NUMBERS), 2)
        return self._pick(
            [
                f"SELECT * FROM {first} NATURAL JOIN {second}",
                f"SELECT * FROM {first} LEFT JOIN {second} USING (id)",
                f"SELECT {first}.*, b.id FROM ({first} JOIN {second} b ON b.id = {first}.id)",
                f"SELECT (SELECT count(*) FROM {first}), (SELECT min(code) FROM {second})",
                f"SELECT count(*) FROM {first}, {second} WHERE {first}.id > {self._chance.randrange(20)}",
                f"VALUES ((SELECT count(*) FROM {first} WHERE id < {self._chance.randrange(30)}))",
                f"SELECT id FROM {first} a ORDER BY (SELECT count(*) FROM {second} WHERE id < a.id), id LIMIT 4",
            ]
        )

    def _by_key(self, depth: int, ctes: list[str], outer: list[Source]) -> str:
        name, other = self._pick(["customers", "orders", "items"]), self._table([])
        key = self._pick(["k.id", "1"]) + (", k.code" if self._dialect == "duckdb" else "")
        on = f"{self._pick(other.numbers)} = k.id"
        return (
            f"SELECT k.id, k.code, count({other.texts[0]}) FROM {name} k LEFT JOIN {other.sql} ON {on} GROUP BY {key}"
        )

    def _of_dialect(self, depth: int, ctes: list[str], outer: list[Source]) -> str:
        table, name, n = self._pick(["customers", "orders", "items"]), self._pick(list(NUMBERS)), self._pick(range(30))
        lateral = f"SELECT a.id, b.n FROM {table} a, LATERAL (SELECT count(*) AS n FROM {name} WHERE id < a.id + {n}) b"
        forms = {
            "sqlite": [
                f"SELECT rowid, code FROM {table} WHERE id > {n}",
                f"SELECT id FROM orders INDEXED BY orders_code WHERE code > '{n}'",
                f"SELECT j.value FROM {name} a, json_each('[' || a.code || ']') j WHERE a.id > {n}",
                f"SELECT count(*) FROM '{name}' WHERE id > {n}",
            ],
            "duckdb": [
                lateral,
                f"FROM {name} SELECT * EXCLUDE (id) WHERE id > {n}",
                f"SELECT a FROM {name} a WHERE code <> {n}",
                f"SELECT id FROM {name} SEMI JOIN {table} b USING (id) QUALIFY row_number() OVER (ORDER BY id) <= {n}",
                f"SELECT max(COLUMNS('id')) FROM {name} WHERE id < {n}",
                f"PIVOT orders ON region USING count(id + {n}) GROUP BY customer_id",
            ],
            "postgres": [
                lateral,
                f"SELECT to_jsonb(a) FROM {name} a WHERE id > {n}",
                f"SELECT count(*) FROM ONLY {table} WHERE id > {n}",
                f"SELECT * FROM (TABLE {name}) a WHERE id > {n}",
                f"SELECT id FROM {table} a TABLESAMPLE BERNOULLI (100) WHERE id > {n}",
                f"SELECT s FROM {name} a, generate_series(1, CAST(a.code AS INTEGER)) s WHERE a.id > {n}",
                f"SELECT ARRAY(SELECT code FROM {name} WHERE id < {n} ORDER BY id)",
            ],
        }
        return self._pick(forms[self._dialect])

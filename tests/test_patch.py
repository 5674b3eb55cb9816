"""A repair changes the faulty part of a query, and leaves the rest as it was written."""

import pytest
from conftest import on_server
from sqlglot import exp, parse_one

from text2sql import Text2SQL
from text2sql.sql.patch import patched


def changed(sql, change, dialect="sqlite"):
    before = parse_one(sql, dialect)
    after = before.copy()
    change(after)
    return patched(sql, before, after, dialect)


def rename(tree):
    for name in tree.find_all(exp.Identifier):
        if name.name == "totl":
            name.set("this", "total")


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("sqlite", "select  Max( totl )  top_total\nfrom orders o -- all of them\nwhere id != 0x1F;"),
        ("sqlite", "SELECT ifnull(totl, 0), substr(city, 1, 2) FROM orders LIMIT 1, 2"),
        ("mysql", "SELECT totl FROM `orders` WHERE id < 0x1F ORDER BY totl FETCH FIRST 3 ROWS WITH TIES"),
        ("postgres", "SELECT totl::numeric(10,2), now() FROM orders WHERE note IS NOT NULL /* paid */ ORDER BY 1"),
        ("postgres", "SELECT strpos(totl, 'a') FROM orders"),
        ("duckdb", "FROM orders SELECT totl // 2"),
    ],
)
def test_a_new_name_is_all_that_changes(dialect, sql):
    assert changed(sql, rename, dialect) == sql.replace("totl", "total")


def test_a_new_clause_goes_between_the_authors_lines():
    sql = "select city\nfrom orders  -- all\norder by count(*)"
    grouped = changed(sql, lambda tree: tree.group_by("city", copy=False))
    assert grouped.startswith("select city\nfrom orders")
    assert grouped.endswith("-- all\norder by count(*)")
    assert parse_one(grouped).args["group"].expressions == [exp.column("city")]


def test_a_part_that_moves_keeps_its_spelling():
    def move(tree):
        tree.set("having", exp.Having(this=tree.args["where"].pop().this))

    sql = "SELECT city FROM orders WHERE sum(id) > 0x1F GROUP BY city, note, customer_id, total, approver"
    assert changed(sql, move, "mysql").endswith("total, approver HAVING sum(id) > 0x1F")


def test_a_change_of_case_alone_is_made():
    def capitalize(tree):
        tree.find(exp.Column).this.set("this", "City")

    assert changed("select city from orders", capitalize) == "select City from orders"


def test_nothing_is_patched_at_the_cost_of_what_sqlglot_does_not_print():
    sql = "SELECT id FROM orders ORDER BY total FETCH FIRST 3 ROWS WITH TIES"
    assert changed(sql, lambda tree: tree.set("limit", None)) is None


def test_a_repair_on_mariadb_keeps_ties_and_hexadecimal_numbers(mariadb):
    agent = Text2SQL(on_server(mariadb))
    sql = "select totl from orders where id < 0x1F order by city fetch first 1 rows with ties"
    checked = agent.check(sql)
    assert checked.sql == sql.replace("totl", "total")
    assert sorted(agent.sql(checked.sql).rows) == [(10,), (20,)]


def test_a_translation_keeps_the_layout(shop):
    sql = "select id  -- the key\nfrom orders o\nwhere id != 2\n  and city ilike 'ly%'"
    assert Text2SQL(shop).check(sql).sql == sql.replace("ilike", "LIKE")

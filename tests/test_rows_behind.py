"""The rows behind one number of a grouped result."""

import pytest
from conftest import make_db

from text2sql import Text2SQL
from text2sql.answer.rows_behind import counted_once, rows_behind


def test_a_group_that_a_cell_names_only_in_part_has_no_rule_for_its_rows():
    view = Text2SQL(make_db("s.db", "CREATE TABLE s (city, n); INSERT INTO s VALUES ('Lyon', 1), ('LYON', 70)")).view
    assert rows_behind("SELECT city, sum(n) FROM s GROUP BY lower(city)", ("Lyon", 71), view) is None


@pytest.mark.parametrize(
    ("sql", "row", "ids"),
    [
        ("SELECT city, sum(total) FROM orders WHERE id > 1 GROUP BY city LIMIT 5", ("Lyon", 20), [2]),
        ("SELECT note AS n, count(*) FROM orders GROUP BY n HAVING count(*) > 0", (None, 1), [2]),
        ("SELECT total > 7, count(*) FROM orders GROUP BY 1", (True, 2), [1, 2]),
        ("SELECT city, sum(total) FROM orders GROUP BY city, id", ("Lyon", 20), None),
        ("SELECT city, total FROM orders", ("Lyon", 20), None),
        ("SELECT city, count(*) FILTER (WHERE total > 15) FROM orders GROUP BY 1", ("Lyon", 1), [2]),
        ("SELECT city, sum(CASE WHEN id = 1 THEN total ELSE 0 END) FROM orders GROUP BY 1", ("Lyon", 10), [1]),
        ("SELECT city, avg(CASE WHEN id = 1 THEN 1 ELSE 0 END) FROM orders GROUP BY 1", ("Lyon", 0.5), [1, 2]),
        ("SELECT city, sum(total * CASE WHEN id = 2 THEN 1 ELSE 0 END) FROM orders GROUP BY 1", ("Lyon", 20), [2]),
        ("SELECT city, sum(id > 1 AND total > 1) FROM orders GROUP BY 1", ("Lyon", 1), [2]),
        ("SELECT city, max(CASE WHEN id = 1 THEN total END) FROM orders GROUP BY 1", ("Lyon", 10), [1]),
        ("SELECT city, count(note) FROM orders GROUP BY 1", ("Lyon", 1), [1]),
        ("SELECT city, count(note), count(*) FROM orders GROUP BY 1", ("Lyon", 1, 2), [1, 2]),
    ],
)
def test_the_rows_behind_a_number_are_just_its_own(any_shop, sql, row, ids):
    agent = Text2SQL(any_shop)
    query = rows_behind(sql, row, agent.view)
    assert (query and sorted(one[0] for one in agent.sql(query).rows)) == ids


def test_the_rows_behind_one_of_several_numbers(any_shop):
    agent, sql = Text2SQL(any_shop), "SELECT city, count(note), count(DISTINCT customer_id) FROM orders GROUP BY 1"
    assert len(agent.sql(rows_behind(sql, ("Lyon", 1, 1), agent.view, 1)).rows) == 1
    assert [counted_once(sql, "sqlite", column) for column in (1, 2)] == ["", "customer id"]


@pytest.mark.parametrize(
    ("item", "has_a_rule"),
    [
        ("sum(count(*)) OVER (ORDER BY city)", False),
        ("count(*) - lag(count(*)) OVER w", False),
        ("sum(total) / lag(sum(total)) OVER w", False),
        ("sum(count(*)) OVER ()", False),
        ("(SELECT count(*) FROM orders)", False),
        ("count(*) - count(note)", False),
        ("sum(total) - sum(id)", True),
        ("count(*) * 1.0 / sum(count(*)) OVER ()", True),
    ],
)
def test_a_number_about_other_rows_than_its_groups_has_no_rule(shop, item, has_a_rule):
    agent, sql = Text2SQL(shop), f"SELECT city, {item} FROM orders GROUP BY 1 WINDOW w AS (ORDER BY city)"
    assert bool(rows_behind(sql, agent.sql(sql).rows[-1], agent.view, 1)) == has_a_rule


def test_the_rows_behind_a_sum_of_flags_are_those_that_are_set():
    agent = Text2SQL(make_db("s.db", "CREATE TABLE s (city, is_late); INSERT INTO s VALUES ('Lyon', 1), ('Lyon', 0)"))
    query = rows_behind("SELECT city, sum(is_late) FROM s GROUP BY 1", ("Lyon", 1), agent.view)
    assert agent.sql(query).rows == [("Lyon", 1)]


def test_the_rows_behind_a_join_tell_its_columns_apart(any_shop):
    agent = Text2SQL(any_shop)
    sql = "SELECT name, sum(total) FROM orders o JOIN customers ON customers.id = o.customer_id GROUP BY name"
    behind = agent.sql(rows_behind(sql, ("Borealis", 5.5), agent.view))
    assert behind.columns == ["orders_id", "customer_id", "city", "total", "note", "customers_id", "name"]
    assert behind.rows == [(3, 2, "Oslo", 5.5, "at :noon", 2, "Borealis")]

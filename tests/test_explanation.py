import pytest
from conftest import cases, make_db, namespace, write
from text2sql.benchmarks.explanations import SQL_LEFT, left_out

from text2sql import Text2SQL
from text2sql.sql.explanation import explain


@pytest.mark.parametrize("case", cases("explanations"))
def test_a_query_in_plain_words(shop_db, case):
    explained = explain(case["sql"], shop_db.catalog)
    assert explained.text == case["text"]
    assert explained.is_whole == case.get("is_whole", True)
    if explained.is_whole:
        assert not SQL_LEFT.search(explained.text) and not list(left_out(case["sql"], explained.text, "sqlite"))


def test_it_uses_the_terms_of_the_notes(shop):
    write("notes.yml", "tables: {orders: {columns: {total: {synonyms: [turnover]}}}}")
    namespace(shop, notes="notes.yml")
    assert "turnover" in Text2SQL().sql("SELECT sum(total) FROM orders").explanation


def test_a_metric_is_explained_by_its_name_and_not_its_compiled_query():
    text = Text2SQL("demo", plan="metric_to_sql").ask("Revenue in the West in 2025").explanation
    assert all(word in text for word in ("revenue", "West", "2025")) and "subq" not in text


def test_a_join_on_a_key_that_is_not_declared_names_it_once():
    db = make_db("loose.db", "CREATE TABLE customers (id, name); CREATE TABLE orders (id, customer_id)")
    answer = Text2SQL(db).sql("SELECT name FROM orders o JOIN customers c ON c.id = o.customer_id")
    assert "matched with customers by customer id." in answer.explanation

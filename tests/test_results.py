import csv
import json

import pytest
from conftest import make_db
from hypothesis import given
from hypothesis import strategies as st

from text2sql import Text2SQL
from text2sql.db.compare import same_rows

MANY = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000) SELECT i FROM n"


def exported(answer):
    with next(path for path in answer.files if path.suffix == ".csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_every_type_has_one_strict_encoding():
    expected = {
        "1.123456789012345678::DECIMAL(20, 18)": "1.123456789012345678",
        "12.50::DECIMAL(6, 2)": 12.5,
        "9007199254740993": "9007199254740993",
        "'nan'::DOUBLE": "NaN",
        "'-inf'::DOUBLE": "-Infinity",
        "DATE '2025-01-02'": "2025-01-02",
        "TIMESTAMP '2025-01-02 03:04:05'": "2025-01-02T03:04:05",
        "INTERVAL 90 SECOND": "P0DT90S",
        "'00000000-0000-0000-0000-000000000001'::UUID": "00000000-0000-0000-0000-000000000001",
        "'hi'::BLOB": "base64:aGk=",
        "[1, NULL]": [1, None],
        "{'a': 1}": {"a": 1},
    }
    answer = Text2SQL(make_db("t.duckdb", "CREATE TABLE t (a INT)")).sql(f"SELECT {', '.join(expected)}")
    assert json.loads(answer.to_json(), parse_constant=pytest.fail)["rows"] == [list(expected.values())]


def test_a_time_with_a_zone():
    answer = Text2SQL(make_db("t.duckdb", "CREATE TABLE t (a INT)")).sql("SELECT TIMESTAMPTZ '2025-01-02 12:00:00Z'")
    assert answer.rows[0][0].timestamp() == 1735819200


def test_names_are_there_without_rows_and_may_repeat(any_shop):
    answer = Text2SQL(any_shop).sql("SELECT o.id, c.id FROM orders o, customers c WHERE 1 = 0")
    assert (answer.status, answer.columns, answer.rows) == ("answered", ["id", "id"], [])


def test_the_fetch_is_capped_and_the_export_is_whole(shop):
    answer = Text2SQL(shop).sql(MANY, out="out")
    assert (len(answer.rows), answer.truncated, len(exported(answer))) == (1000, True, 25_001)
    assert [path.suffix for path in answer.files] == [".sql", ".csv", ".json"]
    assert json.loads(answer.files[2].read_text())["run_id"] == answer.run_id


def test_a_spreadsheet_gets_text_and_whole_cells(shop):
    answer = Text2SQL(shop).sql(f"SELECT '=1+1' AS \"@a\", -3 AS b, '{'x' * 2000}' AS c", out="out")
    assert exported(answer) == [["'@a", "b", "c"], ["'=1+1", "-3", "x" * 2000]]


def test_text_that_is_not_utf8(shop):
    assert Text2SQL(shop).sql("SELECT CAST(x'61ff' AS TEXT)").rows == [("a\ufffd",)]


def test_arrow_and_pandas_keep_digits_and_repeated_names(shop):
    answer = Text2SQL(shop).sql("SELECT 9007199254740993 AS id, 'a' AS id UNION ALL SELECT NULL, 2")
    assert answer.to_arrow().column(0).to_pylist() == [9007199254740993, None]
    assert list(answer.to_pandas().columns) == ["id", "id"]
    assert answer.to_pandas().iloc[0, 0] == 9007199254740993


def test_rows_must_stay_aligned():
    assert not same_rows([(1, "a"), (2, "b")], [(1, "b"), (2, "a")])
    assert same_rows([(0.1 + 0.2,)], [(0.3,)])
    assert not same_rows([(10**9,)], [(10**9 + 1,)])


@given(st.lists(st.tuples(*[st.none() | st.integers(0, 3)] * 3), max_size=8), st.permutations(range(3)))
def test_any_order_of_rows_and_columns_is_the_same_result(rows, order):
    assert same_rows(rows, [tuple(row[index] for index in order) for row in reversed(rows)])

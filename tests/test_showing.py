"""Charts, summaries and formats fit the rows."""

import datetime as dt
import shutil
from pathlib import Path

import openpyxl
import pytest
from conftest import cli, cli_json, make_db, serving, write

from text2sql import Text2SQL
from text2sql.answer.chart_wishes import read_wish
from text2sql.answer.charts import Charts
from text2sql.answer.formats import formats_of
from text2sql.answer.paging import page_of
from text2sql.answer.summary import summarize
from text2sql.db.result import Result

WEEKS = [(f"2025-{week:02}", week * 7 % 5) for week in range(1, 13)]


def result(columns, rows):
    return Result(columns=columns.split(), rows=rows)


@pytest.mark.parametrize(
    ("columns", "rows", "kind", "summary"),
    [
        ("n", [(1234,)], "figure", "The n is 1,234."),
        ("month n", [("2024-02", 5), ("2024-01", 2)], "line", "goes from 2 in 2024-01 to 5 in 2024-02"),
        ("year n", [(2023, 0.1 + 0.2), (2024, None), (2025, 1.5)], "line", "2023 the lowest (0.3)"),
        ("year month n", [(2024, 11, 1), (2024, 12, 4), (2025, 1, 2)], "line", "from 1 in 2024-11 to 2 in 2025-01"),
        ("city n", [("a", 1), ("b", 9)], "bar", "b has the highest n (9)"),
        ("city n", [("a", 9), ("b", 9), ("c", 1)], "bar", "a and b share the highest n (9)"),
        ("city month n", [("a", 1, 1), ("a", 2, 9)], "bar", "a / month 2 has the highest n (9)"),
        ("id city n", [(1, "a", 1), (2, "b", 9)], "bar", " b has the highest n (9)"),
        ("city sales_last_year", [("a", 2001), ("b", 2009)], "bar", "b has the highest sales last year"),
        ("day total", [("2025-03-01", 9), ("2024-01-05", 7), ("2025-06-01", 2)], "bar", "highest total (9)"),
        ("price cost", [(1.5, 2), (2.5, 3), (9.0, 1)], "scatter", "9"),
        ("id name", [(1, "a"), (2, "b")], "none", "There are 2 rows."),
        ("n", [], "none", "No row matches."),
    ],
)
def test_the_chart_and_the_summary_fit_the_shape(columns, rows, kind, summary):
    assert Charts(result(columns, rows)).default().kind == kind
    assert summary in summarize(result(columns, rows))


@pytest.mark.parametrize(
    ("name", "sql", "shown"),
    [
        ("week", "", "2025-03"),
        ("t", "SELECT strftime('%Y-%W', d) AS t, count(*) FROM a", "2025-03"),
        ("month", "", "Mar 2025"),
    ],
)
def test_weeks_are_not_drawn_as_months(name, sql, shown):
    line = Charts(result(f"{name} n", WEEKS), sql).fitting["line"]
    assert line["data"]["values"][2]["when"] == shown


def test_a_summary_says_that_the_last_month_is_not_over():
    rows = result("month n", [("2024-12", 80), ("2025-01", 1)])
    assert ["not over yet" in summarize(rows, "", dt.date(2025, month, 2)) for month in (1, 2)] == [True, False]


@pytest.mark.parametrize(
    ("condition", "partial"),
    [
        ("day >= '2024-10-04'", ["first"]),
        ("day >= DATE '2024-10-04' AND day < DATE '2024-12-16'", ["first", "last"]),
        ("date(day) BETWEEN '2024-10-01' AND '2024-12-30'", ["last"]),
        ("day BETWEEN '2024-10-01' AND '2024-12-31'", []),
        ("day > '2024-09-30' AND day < '2024-12-31 23:59:59'", []),
        ("day >= '2024-10-01 00:00' AND day < '2025-01-01'", []),
        ("day >= '2024-10-04' OR is_open", []),
        ("joined >= '2024-10-04' AND day <= '9999-12-31'", []),
        ("day >= date('2024-10-04', 'start of month')", []),
    ],
)
def test_a_summary_names_the_months_that_a_filter_cuts(condition, partial):
    sql = f"SELECT strftime('%Y-%m', day) AS month, count(*) FROM t WHERE {condition} GROUP BY 1"
    summary = summarize(result("month n", [("2024-10", 3), ("2024-11", 9), ("2024-12", 4)]), sql, dt.date(2025, 2, 3))
    assert [end for end in ("first", "last") if f"only a part of the {end} month" in summary] == partial


BY_AGE = [("a", 30, 900), ("b", 66, 500), ("c", 41, 100)]
WITH_TOTAL = [("a", 1), ("b", 2), ("c", 6), ("All", 9)]


@pytest.mark.parametrize(
    ("columns", "rows", "sql", "kind", "summary"),
    [
        (
            "name age spent",
            BY_AGE,
            "SELECT name, age, sum(x) FROM t GROUP BY 1, 2",
            "bar",
            "a / age 30 has the highest spent",
        ),
        ("name age spent", BY_AGE, "SELECT name, age, spent FROM t ORDER BY 3 DESC", "bar", "a has the highest spent"),
        (
            "price n",
            [(0.5, 7), (1.5, 9), (2.5, 8)],
            "WITH b AS (SELECT price, count(*) AS n FROM t GROUP BY 1) SELECT * FROM b",
            "bar",
            "price 1.5 has the highest n (9)",
        ),
        (
            "price n",
            [(n / 2, n % 7) for n in range(50)],
            "SELECT price, count(*) FROM t GROUP BY 1",
            "scatter",
            "n (6)",
        ),
        ("city same_day", [("a", 3520), ("b", 1)], "SELECT city, count(*) FROM t GROUP BY 1", "bar", "day (3,520)"),
        (
            "city n",
            WITH_TOTAL,
            "SELECT city, sum(n) FROM t GROUP BY ROLLUP (city)",
            "bar",
            "the total, c has the highest",
        ),
        (
            "city n",
            WITH_TOTAL,
            "SELECT city, sum(n) FROM t GROUP BY 1 UNION ALL SELECT 'All', sum(n) FROM t",
            "bar",
            "3 rows besides All",
        ),
        (
            "city n",
            [*WITH_TOTAL, ("Mean", 3)],
            "SELECT city, sum(n) FROM t GROUP BY 1 UNION ALL SELECT 'All'::text, (SELECT sum(n) FROM t) "
            "UNION ALL SELECT 'Mean', avg(n) FROM t",
            "bar",
            "3 rows besides All and Mean",
        ),
        (
            "city n",
            [*WITH_TOTAL[:3], (None, 9)],
            "SELECT city, sum(n) FROM t GROUP BY 1 UNION ALL SELECT NULL, sum(n) FROM t",
            "bar",
            "3 rows besides the total",
        ),
        ("city n", WITH_TOTAL, "SELECT city, sum(n) FROM t GROUP BY 1", "bar", "All has the highest"),
        (
            "city paid net",
            [("a", 9, 1), ("b", 3, 2)],
            "SELECT city, sum(x) AS paid, paid - 8 AS net FROM t GROUP BY 1",
            "bar",
            "rows, a has the highest paid",
        ),
        (
            "month paid target",
            [("2024-01", 9, 5), ("2024-02", 3, 6)],
            "SELECT month, sum(x), target FROM t GROUP BY 1, 3",
            "line",
            "from 9 in 2024-01 to 3 in 2024-02.",
        ),
        ("city n", WITH_TOTAL[1:], "SELECT city, avg(n) FROM t GROUP BY CUBE (city)", "bar", "totals of the others"),
        (
            "month n",
            [("2024-03", 9), ("2024-07", 8)],
            "SELECT month, count(*) AS n FROM t GROUP BY 1 ORDER BY n DESC LIMIT 2",
            "bar",
            "2024-03 has the highest",
        ),
        (
            "year quarter n",
            [(2024, 3, 5), (2024, 4, 6), (2025, 1, 1)],
            "",
            "line",
            "to 1 in 2025 Q1. The highest n is 6, in 2024 Q4. The last quarter, 2025 Q1, is not over yet.",
        ),
        (
            "month city n",
            [
                (month, city, n)
                for n, month in enumerate(["2025-01-01 00:00:00+00:00", "2025-02-01 00:00:00+00:00"])
                for city in "ab"
            ],
            "SELECT month, city, count(*) FROM t GROUP BY 1, 2",
            "line",
            "The last month, 2025-02, is not over yet.",
        ),
        ("place city n", [(1, "a", 9), (2, "b", 3)], "SELECT rank() OVER (ORDER BY sum(x)), city, n", "bar", "n (9)"),
        ("city n", WITH_TOTAL, "SELECT 'a', count(*) UNION ALL SELECT 'All', count(*)", "bar", "All has the highest"),
        ("name age spent", BY_AGE, "SELECT name, sum(a) AS age, sum(b) ORDER BY age", "bar", "b has the highest age"),
        ("order_number n", [(2206, 5), (2886, 1)], "", "bar", "order number 2206 has the highest n"),
        ("fiscal_year month n", [(2025, 12, 1), (2025, 1, 2)], "", "line", "2025 / month 1 has the highest n (2)"),
        (
            "city dow n",
            [("a", 0, 9), ("a", 6, 2)],
            "SELECT city, dow, count(*) GROUP BY 1, 2 ORDER BY 2",
            "bar",
            "n (9)",
        ),
        ("year quarter n", [("2025-01-31", 2, 1), ("2025-01-31", 3, 4)], "", "line", "from 1 in 2025 Q2"),
        (
            "city median_hours n",
            [("a", 3, 9), ("b", 8, 4)],
            "SELECT city, median(x), count(*) FROM t GROUP BY 1",
            "bar",
            "b has the highest median hours (8)",
        ),
        ("share", [(0.1225,)], "SELECT count(a) / count(*) AS share FROM t", "figure", "The share is 12.25%."),
        (
            "cohort age n",
            [(f"2024-0{month}-01", age, 9 - age) for month in (1, 2) for age in range(3)],
            "SELECT cohort, age, count(*) FROM t GROUP BY 1, 2",
            "line",
            "highest n (9)",
        ),
        ("pct", [(99.998,)], "", "figure", "The pct is 99.998."),
        ("wait", [(dt.timedelta(days=1, minutes=123),)], "", "none", "The wait is 1 d 2 h 3 min."),
    ],
)
def test_the_query_tells_what_is_measured(columns, rows, sql, kind, summary):
    assert Charts(result(columns, rows), sql).default().kind == kind
    assert summary in summarize(result(columns, rows), sql, dt.date(2025, 2, 3))


def test_measures_of_one_size_share_a_panel_and_a_share_has_an_axis_in_per_cent():
    sql = "SELECT city, sum(a), sum(b), count(a) / count(*) AS share FROM t GROUP BY 1"
    rows = result("city paid open share", [("a", 3, 4, 0.9), ("b", 5, 1, 0.8)])
    both, share = Charts(rows, sql).fitting["bar"]["vconcat"]
    assert {one["column"] for one in both["data"]["values"]} == {1, 2}
    assert share["encoding"]["x"]["axis"]["format"].endswith("%")


def test_a_wish_that_a_chart_cannot_meet_is_not_passed_over_in_silence(shop, server):
    server.replies = ['{"kind": "bar", "x": null, "y": [1], "series": null}']
    with serving("--db", shop, *server.flags) as client:
        id = client.post("/api/v1/sql", json={"sql": "SELECT city, sum(total) FROM orders GROUP BY 1"}).json()["run_id"]
        assert "ask a follow-up" in client.post(f"/api/v1/runs/{id}/chart", json={"words": "sort it"}).json()["detail"]


def test_a_total_is_no_slice_of_a_pie():
    sql = "SELECT city, sum(n) FROM t GROUP BY 1 UNION ALL SELECT 'All', sum(n) FROM t"
    assert ["pie" in Charts(result("city n", WITH_TOTAL), one).fitting for one in (sql, "")] == [False, True]


def test_a_line_breaks_where_a_day_has_no_row():
    rows = result("day n", [("2025-01-01", 1), ("2025-01-02", 4), ("2025-01-09", 2)])
    line = Charts(rows, "SELECT day, count(*) FROM t GROUP BY 1").fitting["line"]
    assert [one["y"] for one in sorted(line["data"]["values"], key=lambda one: one["x"])] == [1, 4, None, 2]


def test_each_year_is_a_line_along_its_weeks():
    choice = Charts(result("year week n", [(year, week, 1) for year in (2024, 2025) for week in (1, 2)])).default()
    assert (choice.kind, choice.x, choice.series) == ("line", 1, 0)


def test_bars_along_one_of_two_labels_are_split_by_the_other():
    rows = result("channel region n", [("app", "N", 1), ("app", "S", 2), ("web", "N", 3)])
    choice = read_wish("bars by channel", rows, "", Charts(rows).default())
    assert (choice.x, choice.series) == (0, 1)


def test_every_column_of_numbers_is_drawn_and_a_plain_list_is_not():
    rows = result("city paid open", [("a", 3, 4), ("b", 9, 1), ("c", 5, 6)])
    assert Charts(rows, "SELECT city, sum(a), sum(b) FROM t GROUP BY 1").default().y == (1, 2)
    assert Charts(rows, "SELECT city, paid, open FROM t").default().kind == "none"


def test_columns_are_formatted_by_what_their_names_and_values_agree_on():
    rows = [
        (1, 2025, 10.5, 0.25, 25.0, 0.5, "2025-01-01T00:00:00", "2025-01-01", "2025-01-01 08:30:00", "007"),
        (2, 2026, 99.0, 0.75, 75.0, 7.5, "2025-02-01T00:00:00", "2025-01-09", "2025-01-09 00:00:00", "008"),
    ]
    sql = "SELECT a / b AS share, 100 * a / b AS pct, a / b AS ratio"
    found = formats_of(result("id year revenue share pct ratio month day at zip", rows), sql)
    assert " ".join(found) == "key key money share percent number month date time text"


def test_a_workbook_has_real_dates_and_full_values():
    agent = Text2SQL(
        make_db("days.db", "CREATE TABLE t (day TEXT, n REAL); INSERT INTO t VALUES ('2025-03-09', 5.716098995344)")
    )
    agent.export(agent.sql("SELECT * FROM t"), "t.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("t.xlsx").active[2]] == [
        dt.datetime(2025, 3, 9),
        5.716098995344,
    ]


def test_a_page_is_sorted_over_the_whole_result(any_shop):
    view, sql = Text2SQL(any_shop).view, "SELECT id, note, id FROM orders ORDER BY total DESC; -- all"
    page = page_of(sql, view.query(sql, 1), view, slice(1, 3), 1, True, None)
    assert ([row[0] for row in page.rows], page.total) == ([1, 2], 3)


@pytest.mark.parametrize(("ending", "sort"), [("", None), ("ORDER BY 2", None), ("", 1)])
def test_pages_hold_each_row_once_whatever_order_the_engine_gives(ending, sort):
    view = Text2SQL(make_db("many.duckdb", "CREATE TABLE t AS SELECT i % 6000 AS k FROM range(300000) r(i)")).view
    sql = f"SELECT k, count(*) FROM t GROUP BY k {ending}"
    kept = view.query(sql, 1000)
    pages = [page_of(sql, kept, view, slice(n, n + 750), sort, False, None) for n in range(0, 6000, 750)]
    assert (sorted(row[0] for page in pages for row in page.rows), pages[-1].total) == (list(range(6000)), 6000)


@pytest.mark.parametrize("item", ["to_days(i::INT)", "i::TEXT"])
def test_durations_and_numbers_in_text_sort_by_their_size(item):
    view = Text2SQL(make_db("some.duckdb", "CREATE TABLE t AS FROM range(120) r(i)")).view
    sql = f"SELECT {item}, i FROM t"
    assert [row[1] for row in page_of(sql, view.query(sql, 1), view, slice(0, 2), 0, True, None).rows] == [119, 118]


@pytest.mark.parametrize(
    ("name", "cell", "sql", "format"),
    [
        ("refund_rate", 0.8, "SELECT 1.0 * a / b AS refund_rate FROM t LIMIT 100", "share"),
        ("refund_rate", 0.8, "SELECT round(100.0 * a / nullif(b, 0), 1) AS refund_rate", "percent"),
        ("refund_rate", 0.8, "SELECT 1000.0 * a / b AS refund_rate", "number"),
        ("refund_rate", 0.8, "SELECT refund_rate, a / b FROM t", "number"),
        ("refund_rate", 0.8, "SELECT avg(CASE WHEN a THEN 1.0 ELSE 0 END) AS refund_rate FROM t", "share"),
        ("refund_rate", 0.8, "SELECT avg(CASE WHEN a THEN 100.0 ELSE 0 END) AS refund_rate FROM t", "percent"),
        ("refund_rate", 0.8, "SELECT sum(refund_pct) / count(*) AS refund_rate FROM t", "number"),
        ("refund_rate", 0.8, "SELECT avg(rate) AS refund_rate FROM t", "number"),
        ("share", 0.8, "SELECT sum(a) / (SELECT sum(a) FROM t) AS share FROM t", "share"),
        ("share", 0.8, "SELECT sum(a) / (SELECT sum(a) / 100 FROM t) AS share FROM t", "number"),
        ("refund_rate", 0.8, "SELECT 100.0 * sum(cents / 100.0) / sum(amount) AS refund_rate FROM t", "number"),
        ("share", 0.8, "SELECT sum(a / 100.0) / (sum(b) * 0.01) AS share FROM t", "share"),
        ("share", 0.8, "SELECT sum(cents) / 100.0 AS share FROM t", "number"),
        ("share", 0.8, "SELECT a / b AS share FROM t UNION ALL SELECT 100 * a / b FROM t", "number"),
        ("share", 0.8, "WITH s AS (SELECT 100 * a AS a, b FROM t) SELECT a / b AS share FROM s", "percent"),
        ("share", 0.8, "WITH s AS (SELECT `a` / sum(a) OVER () AS share FROM t) SELECT * FROM s", "share"),
        ("pct_change", 1.5, "SELECT (a - lag(a) OVER ()) / lag(a) OVER () AS pct_change FROM t", "share"),
        ("margin_pct", 0.6, "SELECT sum(amount - n * cost) / sum(amount) AS margin_pct FROM t", "share"),
        ("growth", -0.1, "SELECT sum(a) FILTER (WHERE b) / sum(a) FILTER (WHERE c) - 1 AS growth FROM t", "share"),
        ("discount_pct", 0.6, "SELECT sum(discount * n) / sum(n) AS discount_pct FROM t", "number"),
        ("margin", 0.6, "SELECT sum(profit) / count(*) AS margin FROM t", "number"),
        ("pct_change", 1.5, "SELECT (a::numeric / b - 1) * 100 AS pct_change FROM t", "percent"),
        ("growth_pct", 1.5, "SELECT growth_pct FROM t", "number"),
        ("churn_rate", 0.8, "SELECT sum(churn_rate * n) / sum(n) AS churn_rate FROM t", "number"),
        ("earnings_per_share", 0.8, "SELECT a / b AS earnings_per_share", "number"),
    ],
)
def test_a_per_cent_sign_needs_a_query_that_shows_the_scale(name, cell, sql, format):
    assert formats_of(result(name, [(cell,)]), sql) == [format]


def test_the_top_weeks_are_no_trend():
    assert Charts(result("week n", sorted(WEEKS, key=lambda row: -row[1]))).default().kind == "bar"


def test_markup_stays_text_in_a_chart_file_and_a_notebook(shop, server):
    server.replies = ["""SELECT '<script>' || city AS "<b>.x[0]\\", total AS "a""b\\" FROM orders"""]
    assert cli_json("ask", "Totals", "--db", shop, "--chart", "c.svg", *server.flags)["files"] == ["c.svg"]
    for text in (Path("c.svg").read_text(encoding="utf-8"), Text2SQL(shop).sql(server.replies[0])._repr_html_()):
        assert ("&lt;script&gt;Lyon" in text, "<script>" in text) == (True, False)
    assert cli("ask", "Totals", "--db", shop, "--chart", "c.doc", *server.flags).returncode == 2
    assert len(server.requests) == 1


@pytest.mark.skipif(not shutil.which("fc-list"), reason="Only fontconfig can tell.")
def test_a_picture_says_when_no_font_has_its_letters(shop, server, monkeypatch):
    monkeypatch.setenv("FONTCONFIG_FILE", str(write("fonts.conf", "<fontconfig/>").resolve()))
    server.replies = ["SELECT '市' || city, sum(total) FROM orders GROUP BY 1"]
    done = cli("ask", "Totals", "--db", shop, "--chart", "c.png", *server.flags)
    assert "No font here has 市" in done.stdout + done.stderr


def test_a_change_of_chart_keeps_a_title_that_was_given_meanwhile(shop, server):
    def rename_and_choose(_):
        client.patch(f"/api/v1/conversations/{id}", json={"title": "Renamed"})
        return '{"kind": "pie", "y": [1]}'

    server.replies = [rename_and_choose]
    with serving("--db", shop, *server.flags) as client:
        totals = "SELECT city, sum(total) AS total FROM orders GROUP BY 1"
        id = client.post("/api/v1/sql", json={"sql": totals}).json()["run_id"]
        chart = client.post(f"/api/v1/runs/{id}/chart", json={"words": "only the people"}).json()
        assert (chart["choice"]["kind"], client.get(f"/api/v1/conversations/{id}").json()["title"]) == (
            "pie",
            "Renamed",
        )

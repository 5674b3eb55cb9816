import datetime as dt

import pytest
from conftest import cli, cli_json, fenced, make_db, namespace, nodes_of, on_server
from text2sql.benchmarks.causes import tally

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

DAILY = "SELECT day, sum(total) AS revenue FROM sales GROUP BY day"
AVERAGE = "SELECT day, avg(total) AS basket FROM sales GROUP BY day"
FELL = "Why did revenue fall in March 2025?"


def sales(total, last=dt.date(2025, 4, 5)):
    """One row a day for each shop and channel, unless `total` gives None."""
    days = [dt.date(2025, 1, 25) + dt.timedelta(n) for n in range((last - dt.date(2025, 1, 25)).days + 1)]
    rows = [
        f"('{day}', {shop}, '{channel}', {amount + day.day % 2})"
        for day in days
        for shop in (1, 2, 3)
        for channel in ("web", "phone")
        if (amount := total(day.month == 3, shop, channel)) is not None
    ]
    return f"""
    CREATE TABLE shops (id INTEGER PRIMARY KEY, region VARCHAR(9));
    CREATE TABLE sales (day DATE, shop_id INTEGER, channel VARCHAR(9), total INTEGER,
      FOREIGN KEY (shop_id) REFERENCES shops(id));
    INSERT INTO shops VALUES (1, 'West'), (2, 'East'), (3, 'O''Hare');
    INSERT INTO sales VALUES {", ".join(rows)};
    """


def west_web_falls(is_march, shop, channel):
    return 10 if (is_march, shop, channel) == (True, 1, "web") else 200 if shop == 1 else 100


WEST_WEB_FALLS = sales(west_web_falls)


def why(db, *replies, question=FELL, today="2025-06-01", plan="why"):
    return Text2SQL(db, ScriptedModel(*replies), plan=plan).ask(question, today=today)


def check_the_fall(db):
    answer = why(db, DAILY)
    assert (
        "The part that stands out is region West" in answer.text
        and "Within West, the part that stands out is channel web" in answer.text
    )
    totals, by_region, *_ = answer.sections
    assert sum(row[-1] for row in by_region.rows) == totals.rows[1][2] - totals.rows[0][2] < 0
    assert [tuple(Text2SQL(db).sql(one.sql).rows) for one in answer.sections] == [one.rows for one in answer.sections]


@pytest.mark.parametrize("name", ["sales.db", "sales.duckdb"])
def test_a_fall_is_split_and_drilled_into_and_adds_up(name):
    check_the_fall(make_db(name, WEST_WEB_FALLS))


def test_the_same_on_a_server(any_server):
    check_the_fall(on_server(any_server, WEST_WEB_FALLS))


def test_it_first_checks_that_the_number_fell():
    answer = why(make_db("s.db", sales(lambda *_: 100)), DAILY)
    assert answer.text.startswith("Revenue did not fall. It rose") and len(answer.sections) == 1


@pytest.mark.parametrize(
    ("today", "said"), [("2025-06-01", "has data only up to 2025-03-10"), ("2025-03-11", "is not over")]
)
def test_a_period_that_is_not_whole_is_compared_with_the_same_days(today, said):
    answer = why(make_db("s.db", sales(lambda *_: 100, dt.date(2025, 3, 10))), DAILY, today=today)
    assert "did not change" in answer.text and f"{said}, so only the first 10 days" in answer.text


def test_nothing_stands_out_where_all_parts_fall_alike():
    answer = why(make_db("s.db", sales(lambda is_march, *_: 50 if is_march else 100)), DAILY)
    assert "No single part stands out" in answer.text


@pytest.mark.parametrize(
    ("total", "said", "effects"),
    [
        (
            lambda is_march, shop, channel: None if is_march and shop == 1 else 400 if shop == 1 else 100,
            "a shift in mix: region West",
            (-100, 0),
        ),
        (lambda is_march, shop, channel: 40 if is_march and shop == 1 else 100, "region West: it went from", (0, -20)),
    ],
)
def test_a_ratio_is_split_into_mix_and_rate(total, said, effects):
    answer = why(make_db("s.db", sales(total)), AVERAGE, question="Why did the basket fall in March 2025?")
    rows = answer.sections[1].rows
    assert f"The part that stands out is {said}" in answer.text
    assert [sum(row[n] for row in rows) for n in (5, 6)] == pytest.approx(effects, abs=0.1)


def test_a_number_whose_parts_do_not_add_up_is_not_split():
    db = make_db("s.db", sales(lambda is_march, shop, _: None if is_march and shop == 1 else 100))
    answer = why(db, "SELECT day, count(DISTINCT shop_id) AS shops FROM sales GROUP BY day")
    assert "Not split by channel" in answer.text and "the parts do not add up" in answer.text


def test_reflect_splices_it_in_at_the_models_word_in_any_language():
    said = f"{fenced(DAILY)}\nPERIOD: 2025-03-01 to 2025-03-31\nCLAIM: fell"
    replies = f"{fenced(DAILY)}\nSTRATEGY: why", said, "De omzet daalde in het westen."
    answer = why(make_db("s.db", WEST_WEB_FALLS), *replies, question="Hoe komt die daling in maart?", plan="reflection")
    assert (answer.text, answer.sections[1].title) == (replies[2], "By region")
    assert nodes_of(answer).count("split_dimension") == 3


def test_a_metric_needs_no_model():
    answer = why("demo", question="Why did revenue change in March 2025?")
    assert (answer.usage.calls, answer.metrics, len(answer.sections) > 2) == (0, ["revenue"], True)


def test_a_query_that_cannot_be_split_is_asked_for_once_more():
    answer = why(make_db("s.db", WEST_WEB_FALLS), "SELECT 1", "SELECT 2")
    assert (answer.status, "could not be analysed" in answer.error) == ("unanswerable", True)


def test_hidden_columns_are_no_dimensions():
    namespace(make_db("s.db", WEST_WEB_FALLS), hide=["shops.region"])
    assert "West" not in why(None, DAILY).to_json()


def test_the_cli_shows_the_analysis_and_a_saved_run_keeps_it(server):
    server.replies = [DAILY]
    asked = ("ask", FELL, "--db", make_db("s.db", WEST_WEB_FALLS), "--today", "2025-06-01", *server.flags)
    answer = cli_json(*asked)
    assert cli_json("runs", "show", answer["run_id"])["sections"] == answer["sections"]
    assert "Within region West, by channel" in cli("runs", "show", answer["run_id"]).stdout


def test_planted_causes_are_found(tmp_path):
    assert tally(3, 0, tmp_path)["named first"] == 3


def test_a_filter_on_weekdays_is_part_of_the_number():
    sundays = DAILY.replace("GROUP", "WHERE strftime('%w', day) = '0' AND day >= '2025-03-01' GROUP")
    answer = why(make_db("s.db", sales(lambda is_march, *_: 10 if is_march else 100)), sundays)
    assert [row[2] for row in answer.rows] == [6 * 402, 6 * 52]


def test_a_part_that_stops_is_not_taken_for_missing_data():
    db = make_db("s.db", f"{sales(lambda *_: 100)} DELETE FROM sales WHERE channel = 'web' AND day > '2025-03-09'")
    answer = why(db, DAILY.replace("GROUP", "WHERE channel = 'web' GROUP"))
    assert answer.text.startswith("Revenue fell by") and "although the data goes on" in answer.text


@pytest.mark.parametrize("today", ["2025-06-10", "2025-07-10"])
def test_monthly_data_is_compared_over_as_many_months(today):
    rows = ", ".join(f"('2025-0{month}-01', 100)" for month in range(1, 6))
    db = make_db("s.db", f"CREATE TABLE sales (day DATE, total INT); INSERT INTO sales VALUES {rows}")
    answer = why(db, DAILY, question="Why did revenue change in Q2 2025?", today=today)
    assert answer.text.startswith("Revenue did not change: it was 200")


def test_a_month_compared_with_last_year_is_compared_with_that_month():
    answer = why("demo", question="Why did revenue change last month compared with last year?", today="2025-12-10")
    assert [one.text for one in answer.dates] == ["November 2024", "November 2025"]


def test_a_claim_about_the_earlier_period_is_not_denied():
    answer = why(
        make_db("s.db", WEST_WEB_FALLS), DAILY, question="Why was it higher in February 2025 than in March 2025?"
    )
    assert answer.text.startswith("Revenue fell by") and "region West" in answer.text


def test_a_part_that_contributes_as_much_is_named_too():
    answer = why(make_db("s.db", sales(lambda is_march, shop, _: 10 if is_march and shop < 3 else 100)), DAILY)
    assert all(region in answer.text.splitlines()[1] for region in ("West", "East"))


def test_our_own_dates_are_not_masked():
    answer = why("demo", question="Why did revenue change this quarter?", today="2025-11-20")
    assert answer.assumptions and "[?]" not in answer.assumptions[0]

"""Questions whose metric is plain, and whose joins, names or dates are not."""

import datetime as dt

import pytest
from conftest import fenced, make_db, write

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

CINEMA = """
CREATE TABLE halls (id TEXT, name TEXT, town TEXT, opened DATE);
INSERT INTO halls VALUES ('h1', 'Rex', 'Ghent', '2001-01-01'), ('h2', 'Rex', 'Liege', '2002-01-01'),
  ('h3', 'Lux', 'Ghent', '2010-01-01');
CREATE TABLE films (code TEXT, title TEXT);
INSERT INTO films VALUES ('f1', 'Nightfall 2021'), ('f2', 'Summer 1993'), ('f3', 'Tides');
CREATE TABLE shows (id INT, hall_id TEXT, film_code TEXT);
INSERT INTO shows VALUES (1, 'h1', 'f1'), (2, 'h2', 'f2'), (3, 'h3', 'f3');
CREATE TABLE tickets (id INT, show_id INT, sold_at DATE, price INT);
INSERT INTO tickets VALUES (1, 1, '2025-01-10', 10), (2, 1, '2025-02-10', 20), (3, 2, '2025-02-11', 5),
  (4, 3, '2025-03-02', 15)
"""
METRICS = """
semantic_models:
  - name: tickets
    model: ref('tickets')
    defaults: {agg_time_dimension: sold_at}
    entities: [{name: ticket, type: primary, expr: id}, {name: screening, type: foreign, expr: show_id}]
    dimensions: [{name: sold_at, type: time, type_params: {time_granularity: day}}]
    measures: [{name: takings, agg: sum, expr: price, create_metric: true}]
  - name: shows
    model: ref('shows')
    entities:
      - {name: screening, type: primary, expr: id}
      - {name: hall, type: foreign, expr: hall_id}
      - {name: film_id, type: foreign, expr: film_code}
  - name: halls
    model: ref('halls')
    entities: [{name: hall, type: primary, expr: id}]
    dimensions:
      - {name: hall_name, type: categorical, expr: name}
      - {name: town, type: categorical}
      - {name: opened, type: time, type_params: {time_granularity: day}}
  - name: films
    model: ref('films')
    entities: [{name: film_id, type: primary, expr: code}]
metrics:
  - {name: running, type: cumulative, type_params: {measure: takings}}
"""
FEBRUARY = "day >= '2025-02-01' AND day < '2025-03-01'"


@pytest.fixture(params=["c.db", "c.duckdb"])
def cinema(request):
    write("m.yml", METRICS)
    return make_db(request.param, CINEMA)


def ask(db, question, *replies, today="2025-03-11", profile=None):
    model = ScriptedModel(*map(fenced, replies), profile=profile)
    answer = Text2SQL(db, model, metrics="m.yml").ask(question, today=today)
    assert answer.status == "answered" and answer.metrics, (answer.error, answer.warnings)
    return answer


def test_filters_two_joins_away(cinema):
    assert ask(cinema, "takings in Ghent").rows == [(45,)]
    sql = "SELECT SUM(takings) FROM metrics WHERE opened < '2005-01-01' AND hall <> 'h2'"
    assert ask(cinema, "takings of old halls", sql).rows == [(30,)]


def test_an_entity_is_shown_by_name_and_grouped_by_key(cinema):
    assert sorted(ask(cinema, "takings by hall").rows) == [("Lux", 15), ("Rex", 5), ("Rex", 30)]
    assert ask(cinema, "takings by hall name").rows == [("Lux", 15), ("Rex", 35)]
    assert ask(cinema, "top 2 films by takings").rows == [("Nightfall 2021", 30), ("Tides", 15)]
    assert ask(cinema, "takings by screening").rows == [(1, 30), (2, 5), (3, 15)]


def test_two_models_of_one_entity_give_one_name(cinema):
    twin = "  - {name: catalogue, model: ref('films'), entities: [{name: film_id, type: primary, expr: code}]}\n"
    write("m.yml", METRICS.replace("metrics:\n", f"{twin}metrics:\n"))
    assert ask(cinema, "top film by takings").rows == [("Nightfall 2021", 30)]


def test_a_date_in_a_stored_name_is_no_date(cinema):
    answer = ask(cinema, "Takings for Nightfall 2021")
    assert (answer.rows, answer.dates, answer.warnings) == ([(30,)], [], [])
    assert ask(cinema, "takings for nightfall 2021 last month").rows == [(20,)]
    assert ask(cinema, "takings for Summer 1993").rows == [(5,)]
    sql = "SELECT SUM(takings) FROM metrics WHERE film_name = 'Nightfall 2021'"
    assert ask(cinema, "rough takings for Nightfall 2021", sql, profile="small").rows == [(30,)]
    assert ask(cinema, "takings for the 2021 Nightfall", sql).rows == [(30,)]


def test_a_name_that_is_also_a_date_is_left_to_the_model():
    write("m.yml", METRICS)
    db = make_db("c.db", CINEMA.replace("Tides", "January"))
    sql = "SELECT SUM(takings) FROM metrics WHERE film_name = 'January'"
    assert ask(db, "takings for January", sql).rows == [(15,)]
    assert ask(db, "takings in January").rows == [(10,)]


@pytest.mark.parametrize("profile", ["capable", "small"])
def test_a_range_holds_where_the_query_puts_it(cinema, profile):
    question = "What share of all-time takings did we make last month?"
    whole = "(SELECT SUM(takings) FROM metrics)"
    for sql in (
        f"SELECT (SELECT SUM(takings) FROM metrics WHERE {FEBRUARY}) / {whole}",
        "SELECT SUM(CASE WHEN month = '2025-02-01' THEN takings END) / SUM(takings) FROM metrics",
    ):
        assert ask(cinema, question, sql, profile=profile).rows == [(0.5,)]
    assert ask(cinema, question, f"SELECT 100 * {whole} / {whole}", sql, profile=profile).rows == [(0.5,)]


def test_a_range_that_the_query_states_or_forgets(cinema):
    part = f"SELECT SUM(takings) / (SELECT SUM(takings) FROM metrics) FROM metrics WHERE {FEBRUARY}"
    assert ask(cinema, "last month's slice of the takings", part).rows == [(0.5,)]
    assert ask(cinema, "rough takings last month", "SELECT SUM(takings) FROM metrics").rows == [(25,)]
    assert ask(cinema, "rough running last month", f"SELECT SUM(running) FROM metrics WHERE {FEBRUARY}").rows == [(35,)]


def test_a_range_outside_the_data_is_pointed_out(cinema):
    assert "The data of takings ends on 2025-03-02" in ask(cinema, "takings last month", today="2027-05-05").warnings[0]
    assert "begins on 2025-01-10" in ask(cinema, "takings in 2019").warnings[0]
    assert ask(cinema, "takings this month").warnings == []


def test_the_answer_says_which_date_it_goes_by(cinema):
    write(
        "m.yml",
        METRICS.replace("name: sold_at,", "name: first_visit, expr: sold_at,").replace(": sold_at}", ": first_visit}"),
    )
    assert ask(cinema, "takings last month").warnings == ["The dates of takings are those of tickets.first_visit."]
    assert ask(cinema, "takings").warnings == []


def tickets(kind, *times):
    """Tickets of 1, 10 and so on."""
    rows = ", ".join(f"({n}, 1, {time}, {10**n})" for n, time in enumerate(times))
    return f"CREATE TABLE tickets (id INT, show_id INT, sold_at {kind}, price INT); INSERT INTO tickets VALUES {rows}"


def in_zone(zone):
    write("agent.yml", f"nodes: {{date_parser: {{timezone: {zone}}}}}")


INSTANTS = ("2025-01-31T16:00:00Z", "2025-02-10T00:00:00Z", "2025-02-28T16:00:00Z")
"""In Tokyo the first two are in February, and in UTC the last two."""
SECONDS = [int(dt.datetime.fromisoformat(one).timestamp()) for one in INSTANTS]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("name: sold_at,", "name: sold_at, expr: CAST(sold_at AS DATE),"),
        ("model: ref('tickets')", "sql_query: SELECT * FROM tickets"),
    ],
)
def test_months_are_those_of_the_teams_time_zone(old, new, postgres):
    write("m.yml", METRICS.replace(old, new))
    in_zone("Asia/Tokyo")
    script = tickets("TIMESTAMPTZ", *map(repr, INSTANTS))
    for db in (make_db("t.duckdb", script), postgres.database(script)):
        assert ask(db, "takings last month").rows == [(11,)]


@pytest.mark.parametrize(
    ("file", "kind", "times", "zone", "expected"),
    [
        ("t.db", "INTEGER", SECONDS, "UTC", 110),
        ("t.db", "INTEGER", [one * 1000 for one in SECONDS], "Asia/Tokyo", 11),
        ("t.db", "TEXT", SECONDS, "Asia/Tokyo", 11),
        ("t.db", "", [SECONDS[1], "'2025-02-12'", "''"], "UTC", 11),
        ("t.db", "TEXT", list(map(repr, INSTANTS)), "Asia/Tokyo", 11),
        (
            "t.db",
            "TEXT",
            ["'2024-07-01T00:00:00Z'", "'2025-02-28T22:30:00Z'", "'2025-02-28T23:30:00Z'"],
            "Europe/Paris",
            10,
        ),
        ("t.db", "INTEGER", [20250131, 20250201], "Asia/Tokyo", 10),
        ("t.duckdb", "BIGINT", SECONDS, "Asia/Tokyo", 11),
        ("t.duckdb", "TIMESTAMP", [repr(one[:-1]) for one in INSTANTS], "Asia/Tokyo", 110),
    ],
)
def test_times_however_they_are_stored(file, kind, times, zone, expected):
    write("m.yml", METRICS)
    in_zone(zone)
    answer = ask(make_db(file, tickets(kind, *times)), "takings last month")
    assert (answer.rows, answer.warnings) == ([(expected,)], [])


def test_epochs_on_a_server(postgres):
    write("m.yml", METRICS)
    in_zone("Asia/Tokyo")
    assert ask(postgres.database(tickets("BIGINT", *SECONDS)), "takings last month").rows == [(11,)]


@pytest.mark.parametrize("times", [["'03/02/2025'"], [SECONDS[0], SECONDS[1] * 1000]])
def test_times_that_cannot_be_read_give_a_message(times):
    write("m.yml", METRICS)
    db = make_db("t.db", tickets("", *times))
    assert ask(db, "takings").rows[0][0]
    answer = Text2SQL(db, ScriptedModel(fenced("SELECT 1")), metrics="m.yml").ask("takings in 2025")
    assert not answer.metrics and "The times in tickets.sold_at are neither" in answer.warnings[0]

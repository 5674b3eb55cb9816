"""Metrics inside a dbt project: its names, its settings, its forms and its other files."""

import json
from pathlib import Path

import pytest
import yaml
from conftest import fenced, make_db, write

from text2sql import ConfigError, Text2SQL
from text2sql.testing import ScriptedModel

COLUMNS = "(id INT, left_at DATE, fare INT, line TEXT)"
SEMANTICS = """
semantic_models:
  - name: rides
    model: ref('rides')
    defaults: {agg_time_dimension: left_at}
    entities: [{name: ride, type: primary, expr: id}]
    dimensions:
      - {name: left_at, type: time, type_params: {time_granularity: day}}
      - {name: line, type: categorical}
    measures: [{name: fares, agg: sum, expr: fare}, {name: trips, agg: count, expr: id}]
metrics:
  - {name: takings, type: simple, type_params: {measure: fares}}
  - {name: trips, type: simple, type_params: {measure: trips}}
  - {name: price, type: ratio, type_params: {numerator: takings, denominator: trips}}
"""
LATEST = """
models:
  - name: rides
    semantic_model: {enabled: true, name: journeys}
    agg_time_dimension: left_at
    columns:
      - {name: id, entity: {type: primary, name: journey}}
      - {name: left_at, granularity: day, dimension: time}
      - {name: line, dimension: {type: categorical, name: route}}
    derived_semantics:
      dimensions: [{name: band, type: categorical, expr: "CASE WHEN fare > 5 THEN 'dear' ELSE 'cheap' END"}]
    metrics:
      - {name: income, type: simple, agg: sum, expr: fare}
      - {name: tickets, type: simple, agg: count, expr: 1, hidden: true}
      - {name: night_income, type: simple, agg: sum, expr: fare, filter: "line = 'night'"}
      - {name: dear_income, agg: sum, expr: fare, filter: "{{ Dimension('journey__band') }} = 'dear'"}
      - {name: closing, agg: sum, expr: fare, non_additive_dimension: {name: left_at, window_agg: max}}
metrics:
  - {name: yield_each, type: ratio, numerator: income, denominator: tickets}
  - {name: day_income, type: derived, expr: income - late, input_metrics: [income, {name: night_income, alias: late}]}
  - {name: running, type: cumulative, input_metric: income}
"""


def warehouse(**fares):
    """A table for each argument, with one ride of that fare. `marts__rides` is marts.rides."""
    script = ""
    for name, fare in fares.items():
        schema, _, table = name.rpartition("__")
        schema = schema or "main"
        script += f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE TABLE {schema}.{table} {COLUMNS};"
        script += f"INSERT INTO {schema}.{table} VALUES (1, '2025-02-03', {fare}, 'night');"
    return make_db("w.duckdb", script)


def ask(db, question, metrics="p"):
    model = ScriptedModel(lambda request: fenced("SELECT 0"))
    return Text2SQL(db, model, metrics=metrics).ask(question, today="2025-03-11")


def offered(db):
    return sorted(Text2SQL(db, ScriptedModel(), metrics="p").view.metrics().by_name)


@pytest.mark.parametrize(
    ("file", "content", "ref", "expected"),
    [
        ("models/m.yml", "models: [{name: rides, config: {alias: fct_rides}}]", "'rides'", 2),
        ("models/rides.sql", "{{ config(alias='fct_rides') }} select 1", "'rides'", 2),
        ("models/m.yml", "models: [{name: rides, versions: [{v: 1}, {v: 2}]}]", "'rides'", 4),
        ("models/m.yml", "models: [{name: rides, versions: [{v: 1}, {v: 2}]}]", "'rides', v=1", 3),
        ("models/other.sql", "select 1", "'rides', version=2", 4),
        ("models/m.yml", "models: [{name: rides, config: {schema: marts}}]", "'rides'", 5),
        ("models/gold/rides.sql", "select 1", "'rides'", 6),
        ("models/rides.sql", "select 1", "'p', 'rides'", 1),
    ],
)
def test_a_ref_is_the_table_that_dbt_built(file, content, ref, expected):
    db = warehouse(rides=1, fct_rides=2, rides_v1=3, rides_v2=4, main_marts__rides=5, gold__rides=6)
    write("p/dbt_project.yml", "name: p\nmodels: {p: {gold: {+schema: gold}}}")
    write(f"p/{file}", content)
    write("p/models/metrics.yml", SEMANTICS.replace("'rides'", ref))
    assert ask(db, "takings").rows == ask(db, "takings", "p/models/metrics.yml").rows == [(expected,)]


def test_an_old_table_does_not_stand_in_for_a_missing_one():
    write("m.yml", SEMANTICS + "models: [{name: rides, config: {alias: fct_rides}}]")
    answer = ask(warehouse(rides=1), "takings", "m.yml")
    assert not answer.metrics and any("fct_rides of 'rides' is not in the database" in one for one in answer.warnings)


@pytest.mark.parametrize(
    ("settings", "keys"),
    [
        ("", "enabled: false,"),
        ("", "config: {enabled: false},"),
        ("vars: {live: false}", "config: {enabled: \"{{ var('live') }}\"},"),
        ("metrics: {p: {takings: {+enabled: false}}}", ""),
    ],
)
def test_a_disabled_metric_is_not_offered_nor_what_is_made_of_it(settings, keys):
    write("p/dbt_project.yml", f"name: p\n{settings}")
    write("p/models/m.yml", SEMANTICS.replace("{name: takings,", f"{{name: takings, {keys}"))
    assert offered(warehouse(rides=1)) == ["trips"]


def test_a_disabled_semantic_model_takes_its_metrics_along():
    write("p/a.yml", SEMANTICS)
    write("p/b.yml", LATEST.replace("enabled: true", "enabled: false"))
    assert offered(warehouse(rides=1)) == ["price", "takings", "trips"]


def test_variables_are_filled_in_or_their_metric_is_refused():
    db = warehouse(rides=10)
    write("p/dbt_project.yml", "name: p\nvars: {p: {rate: 3}, line: night}")
    text = SEMANTICS.replace("expr: fare", "expr: \"fare * {{ var('rate') }} + {{ var('fee', 1) }}\"")
    condition = "filter: \"{{ Dimension('ride__line') }} = '{{ var('line') }}'\""
    write("p/models/m.yml", text.replace("{name: takings,", f"{{name: takings, {condition},"))
    assert ask(db, "takings").rows == [(31,)]
    write("p/dbt_project.yml", "name: p\nvars: {rate: 3}")
    refused = ask(db, "takings")
    assert not refused.metrics and any("only dbt can fill in {{ var('line') }}" in one for one in refused.warnings)
    assert ask(db, "trips").rows == [(1,)]


@pytest.mark.parametrize("has_older_form", [False, True])
def test_the_latest_form(has_older_form):
    rides = "(1, '2025-01-05', 4, 'night'), (2, '2025-02-03', 8, 'day')"
    db = make_db("r.db", f"CREATE TABLE rides {COLUMNS}; INSERT INTO rides VALUES {rides}")
    write("p/latest.yml", LATEST)
    expected = {
        "income by route": [("day", 8), ("night", 4)],
        "night income": [(4,)],
        "dear income": [(8,)],
        "closing": [(8,)],
        "yield_each": [(6,)],
        "day income": [(8,)],
        "running as of 2025-02-04": [(12,)],
    }
    if has_older_form:
        write("p/older.yml", SEMANTICS)
        expected["takings"] = [(12,)]
    assert {question: ask(db, question).rows for question in expected} == expected
    assert "tickets" not in offered(db)


def test_a_misspelt_key_of_the_latest_form_is_an_error():
    write("p/m.yml", LATEST.replace('filter: "line', 'fliter: "line'))
    with pytest.raises(ConfigError, match=r"m.yml:14: unknown key 'fliter'. Did you mean 'filter'"):
        ask(warehouse(rides=1), "income")


def test_what_dbt_wrote_is_preferred_unless_it_is_empty():
    db = warehouse(rides=1, built__rides=2)
    write("p/models/m.yml", SEMANTICS)
    manifest = yaml.safe_load(SEMANTICS)
    manifest["semantic_models"][0]["node_relation"] = {"alias": "rides", "schema_name": "built"}
    write("p/target/semantic_manifest.json", json.dumps(manifest))
    assert ask(db, "takings").rows == [(2,)]
    write("p/target/semantic_manifest.json", json.dumps({"semantic_models": [], "metrics": []}))
    assert ask(db, "takings").rows == [(1,)]


def test_other_yaml_is_skipped():
    write("p/models/m.yml", SEMANTICS)
    write("p/playbook.yml", "- hosts: all\n  entities: []")
    write("p/chart.yml", "metrics: {enabled: true}\nmatrix: [1]\nentities: []")
    write("p/train.yml", "metrics: [accuracy]\ndata_source: s3")
    write("p/template.yml", "{{- if .Values }}\na: [")
    write("p/venv/lib/m.yml", SEMANTICS)
    write("p/py311/lib/m.yml", SEMANTICS)
    Path("p/py311/pyvenv.cfg").touch()
    assert ask(warehouse(rides=1), "takings").rows == [(1,)]

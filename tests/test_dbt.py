"""cases/dbt_manifest.json is what dbt-duckdb wrote for cases/dbt_project, trimmed. BUILT is what it built."""

import shutil
from pathlib import Path

import pytest
from conftest import ROOT, write

from text2sql import ConfigError
from text2sql.knowledge.dbt import project_version, read_project, with_dbt
from text2sql.sql.catalog import Catalog, Column, ForeignKey, Table

PROJECT, MANIFEST = (ROOT / "tests" / "cases" / name for name in ("dbt_project", "dbt_manifest.json"))
BUILT = {
    "fct_rentals": "rental_id rider_id dock state cents",
    "riders_v1": "rider_id name",
    "riders_v2": "rider_id name email",
    "main_archive.old_takings": "cents",
    "main_finance.takings": "dock state cents",
    "main_lookup.docks": "code town",
    "main_past.dock_history": "code town",
    "main_staging.stg_rentals": "rental_id rider_id dock state cents",
    "main_staging.stg_riders": "id name email",
    "past.rider_history": "id name email",
    "raw.rental_events": "id rider_id dock state cents",
    "raw.riders": "id name email",
}
LEFT_BEHIND = {"rentals": "rental_id state", "abandoned": "id", "takings": "dock cents"}


def catalog_of(tables):
    def table(full_name, columns):
        schema, _, name = full_name.rpartition(".")
        return Table(name=name, schema_name=schema, columns=tuple(Column(name=one) for one in columns.split()))

    return Catalog([table(name, columns) for name, columns in tables.items()], "duckdb")


def facts(holder):
    return [fact.text for fact in holder.facts]


@pytest.fixture(params=[PROJECT, MANIFEST], ids=["unbuilt", "built"])
def project(request):
    return read_project(request.param)


def test_the_files_say_what_the_manifest_says():
    catalog = catalog_of(BUILT | LEFT_BEHIND)
    assert list(with_dbt(catalog, read_project(PROJECT))) == list(with_dbt(catalog, read_project(MANIFEST)))


def test_descriptions_reach_the_tables_that_dbt_built(project):
    catalog = with_dbt(catalog_of(BUILT | LEFT_BEHIND), project)
    assert {table.full_name: table.comment for table in catalog if table.comment} == {
        "fct_rentals": "One row for each rental.",
        "riders_v1": "People who have signed up.",
        "riders_v2": "People who have signed up.",
        "main_finance.takings": "Money taken, in cents.",
        "main_lookup.docks": "Where bikes are parked.",
        "main_past.dock_history": "Every state that a dock has had.",
        "past.rider_history": "Every state that a rider has had.",
        "raw.rental_events": "Rentals as the app wrote them.",
    }
    state = catalog.table("fct_rentals").column("state")
    assert state.comment == "Where the rental stands. A `void` one was never charged."
    assert [(one.text, one.quotes_values) for one in state.facts] == [("accepted values: 'open', 'done', 'void'", True)]
    assert catalog.warnings == ()


def test_tests_become_keys(project):
    catalog = with_dbt(catalog_of(BUILT), project)
    assert catalog.table("raw.rental_events").primary_key == ("id",)
    assert catalog.table("fct_rentals").primary_key == ("rental_id",)
    assert catalog.table("fct_rentals").foreign_keys == (
        ForeignKey(columns=("rider_id",), table="riders_v2", references=("rider_id",)),
        ForeignKey(columns=("dock",), table="main_lookup.docks", references=("code",)),
    )


def test_marts_stand_before_staging_and_what_is_retired(project):
    catalog = with_dbt(catalog_of(BUILT | LEFT_BEHIND), project)
    assert {table.full_name: (table.standing, *facts(table)) for table in catalog if table.standing} == {
        "fct_rentals": (0.5,),
        "riders_v2": (0.5, "riders_v2 is the latest version"),
        "main_finance.takings": (0.5,),
        "riders_v1": (-0.8, "an old version; use riders_v2"),
        "main_archive.old_takings": (-0.8, "deprecated"),
        "abandoned": (-0.8, "disabled in dbt, which no longer refreshes it"),
        "main_staging.stg_rentals": (-0.3, "staging model; marts built on it: fct_rentals"),
        "main_staging.stg_riders": (-0.3, "staging model; marts built on it: riders_v2"),
        "raw.rental_events": (-0.3, "raw source; marts built on it: fct_rentals"),
        "raw.riders": (-0.3, "raw source; marts built on it: riders_v2"),
    }


@pytest.mark.parametrize("prefix", ["", "prod_"])
def test_other_targets_and_bare_custom_schemas(project, prefix):
    tables = {name.replace("main_", prefix): columns for name, columns in (BUILT | LEFT_BEHIND).items()}
    catalog = with_dbt(catalog_of(tables), project)
    assert (catalog.table(f"{prefix}finance.takings").standing, catalog.table("takings").standing) == (0.5, 0)


def test_a_copy_with_no_schemas(project):
    catalog = with_dbt(catalog_of({name.rpartition(".")[2]: columns for name, columns in BUILT.items()}), project)
    assert catalog.table("takings").comment and catalog.table("rental_events").comment


def test_nothing_hidden_is_named(project):
    tables = BUILT | LEFT_BEHIND | {"fct_rentals": "rider_id dock", "main_lookup.docks": "town"}
    del tables["riders_v2"], tables["main_finance.takings"]
    catalog = with_dbt(catalog_of(tables), project)
    assert (catalog.table("fct_rentals").primary_key, catalog.table("fct_rentals").foreign_keys) == ((), ())
    assert facts(catalog.table("riders_v1")) == ["an old version"]
    assert facts(catalog.table("raw.riders")) == []
    assert catalog.table("takings").comment == ""


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("Loaded nightly.", "One row for each rental. Loaded nightly."),
        ("one row for\neach rental", "one row for\neach rental"),
        ("each rental", "One row for each rental."),
    ],
)
def test_what_the_database_declares_is_kept(project, own, expected):
    declared = catalog_of(BUILT).table("fct_rentals").replace(comment=own, primary_key=("dock",))
    [table] = with_dbt(Catalog([declared], "duckdb"), project)
    assert (table.comment, table.primary_key) == (expected, ("dock",))


def test_other_ways_to_write_a_project():
    write("p/dbt_project.yml", 'name: p\nmodel-paths: [sql]\nmodels: {p: {old: {enabled: "{{ false | as_bool }}"}}}')
    write("p/sql/legs.py", "raise SystemExit\ndef model(dbt, session):\n    dbt.config(alias='trip_legs')")
    write("p/sql/computed.sql", "{{ config(alias=name_for('x')) }} select 1")
    write("p/sql/old.sql", "select 1")
    write(
        "p/sql/schema.yml",
        """
        models:
          - name: legs
            description: "Parts of a trip. {{ run_query('drop table x') }}"
            data_tests:
              - dbt_utils.unique_combination_of_columns: {arguments: {combination_of_columns: [trip, leg]}}
            columns:
              - {name: id, tests: [{unique: {config: {severity: warn}}}]}
          - {name: computed, description: Its name is not known.}
          - {name: hops, description: "DEPRECATED: use `legs` instead."}
        """,
    )
    tables = {"trip_legs": "id TRIP leg", "computed": "id", "hops": "id", "old": "id"}
    legs, computed, hops, old = with_dbt(catalog_of(tables), read_project(Path("p")))
    assert (legs.comment, legs.primary_key) == ("Parts of a trip.", ("TRIP", "leg"))
    assert (computed.comment, facts(hops), old.standing) == ("", ["deprecated; use trip_legs"], -0.8)


def test_a_broken_file_costs_only_itself():
    root = Path(shutil.copytree(PROJECT, "p"))
    write("p/models/salaries.yml", "models: [")
    write("p/models/shape.yml", "models: [{name: x, columns: [3]}]")
    write("p/models/wages.sql", "{{ config(")
    write("p/models/list.yml", "- unrelated")
    for folder in ("venv", "dbt_packages/x", "target", "models/venv"):
        write(f"p/{folder}/broken.yml", "models: [")
    project = read_project(root)
    assert sorted(Path(one.partition(":")[0]).name for one in project.warnings) == [
        "salaries.yml",
        "shape.yml",
        "wages.sql",
    ]
    catalog = with_dbt(catalog_of(BUILT), project)
    assert list(catalog) == list(with_dbt(catalog_of(BUILT), read_project(PROJECT)))
    assert catalog.warnings == ("Files of the dbt project that could not be read, and are left out: 3.",)


@pytest.mark.parametrize(
    ("file", "content", "error"),
    [
        ("other/x", "", "p does not exist"),
        ("p/readme.md", "", "p has no dbt models"),
        ("p/dbt_project.yml", "name: [", r"dbt_project.yml:\d: this is not valid YAML"),
        ("p/dbt_project.yml", "- a", "dbt_project.yml: expected a mapping"),
        ("p/target/manifest.json", "{", "manifest.json:1: this is not valid JSON"),
        ("p/target/manifest.json", "[]", "manifest.json is not dbt's"),
        ("p/target/manifest.json", '{"nodes": {"a": {"resource_type": "model"}}}', "a node lacks 'name'"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(file, content, error):
    write(file, content)
    with pytest.raises(ConfigError, match=error):
        read_project(Path("p"))


def test_the_version_follows_the_files_that_are_read():
    root = Path(shutil.copytree(PROJECT, "p"))
    first = project_version(root)
    write("p/venv/x.yml", "a: 1")
    assert project_version(root) == first
    write("p/models/docs.md", "Changed.")
    assert project_version(root) != first
    write("p/target/manifest.json", MANIFEST.read_text().replace("One row for each", "As built: a"))
    built = project_version(root)
    write("p/models/docs.md", "Changed again.")
    assert project_version(root) == built != first
    assert with_dbt(catalog_of(BUILT), read_project(root)).table("fct_rentals").comment == "As built: a rental."

import json
import subprocess
import sys
import zlib

import numpy as np
import pytest
from conftest import cli, cli_json, fenced, make_db, write

from text2sql import Text2SQL
from text2sql.base.events import ignore
from text2sql.knowledge.schema import building, index
from text2sql.testing import ScriptedModel

NOISE = [f"{a}{b}{c}" for a in "bdfgk" for b in ("ap", "ix", "ul", "om", "ez") for c in ("ta", "mo", "ri", "lu", "ne")]
SCHOOL = """
CREATE TABLE pupils (id INTEGER PRIMARY KEY, town TEXT); CREATE TABLE lessons (id INTEGER PRIMARY KEY, room TEXT);
CREATE TABLE x7 (a INT REFERENCES pupils(id), b INT REFERENCES lessons(id));
CREATE TABLE harbours (label TEXT); INSERT INTO harbours VALUES ('Zeebrugge');
CREATE TABLE rain_2022 (mm REAL); CREATE TABLE rain_2023 (mm REAL); CREATE TABLE rain_2024 (mm REAL);
"""


class Embedder:
    """Gives each text a direction of its own, but one to `student` and `pupil`."""

    def __init__(self):
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        seeds = [zlib.crc32(text.replace("student", "pupil").encode()) for text in texts]
        vectors = np.array([np.random.default_rng(seed).normal(size=384) for seed in seeds], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def similarities(self, text, others):
        return list(self.embed(others) @ self.embed([text])[0])


@pytest.fixture
def large():
    return make_db(
        "large.db", "BEGIN;" + "".join(f"CREATE TABLE {n} ({n}_size INT);" for n in NOISE) + SCHOOL + "COMMIT"
    )


@pytest.fixture
def embedder(monkeypatch):
    monkeypatch.setattr(index, "load_embedder", lambda _: made)
    return (made := Embedder())


def test_link_finds_names_values_bridges_and_families_by_keywords_alone(large):
    lines = "Which pupils take which lessons?\n\nAnything in Zeebrugge?\nHow much rain fell in 2023?\n"
    school, blank, harbour, rain = map(
        json.loads, cli("link", "-", "--db", large, "--top", "4", input=lines).stdout.splitlines()
    )
    assert ({"pupils", "lessons", "x7"} <= set(school["tables"]), len(school["tables"]), blank["tables"]) == (
        True,
        4,
        [],
    )
    assert "only words were compared" in school["warnings"][0]
    assert (harbour["tables"][0], harbour["reasons"]["harbours"]) == ("harbours", ["zeebrugge in a value"])
    assert [name for name in rain["tables"] if name.startswith("rain")] == ["rain_2023"]
    assert rain["families"] == {"rain_2023": ["rain_2022", "rain_2023", "rain_2024"]}


def test_a_family_is_shown_once_and_the_cut_is_marked(large):
    model = ScriptedModel(fenced("SELECT 1"))
    Text2SQL(large, model, nodes={"schema_linking": {"max_tokens": 200}}).ask("How much rain?")
    assert model.prompts[0].count("CREATE TABLE rain") == 1
    assert "Like it: rain_2022, rain_2023" in model.prompts[0]
    assert "more tables are not shown" in model.prompts[0]


def test_a_synonym_is_found_by_meaning(large, embedder):
    assert Text2SQL(large).link("Count the students").to_dict()["reasons"]["pupils"] == ["student ~ pupil in a name"]


def built(path):
    db = Text2SQL(path).view
    return index.build_index(db.catalog, db, ignore, 60).learnt.made


def test_only_what_changed_is_indexed_again(large, embedder):
    assert built(large)["tables"] == len(NOISE) + 5
    assert not built(large)
    make_db(large, "CREATE TABLE comets (tail TEXT); DROP TABLE x7")
    assert built(large) == {"tables": 1, "words": 2, "values": 1}


def test_an_interrupted_or_damaged_index_costs_no_answer(large, embedder, monkeypatch, home):
    built(large)
    make_db(large, "CREATE TABLE comets (tail TEXT)")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(building, "_sampled", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        built(large)
    assert built(large) == {"values": 1}
    for file in (home / "cache" / "schemas").rglob("*.lance"):
        if file.is_file():
            file.write_bytes(b"damaged")
    assert Text2SQL(large).link("comets").to_dict()["tables"][0] == "comets"


def test_the_index_command(large, shop):
    assert cli_json("index", "--db", large)["updated"] == {"values": 3}
    assert "need no index" in cli("index", "--db", shop).stdout


def test_keys_are_inferred_only_where_the_data_agrees():
    write("data/zones.csv", "zip,zone\n1,a\n2,b\n")
    write("data/users.csv", "id,age\n1,30\n2,40\n")
    write("data/teams.csv", "id,city\n1,Oslo\n")
    write("data/visits.csv", "day,zip,user_id,team_id\nx,1,2,77\ny,1,1,78\n")
    model = ScriptedModel(fenced("SELECT 1"))
    Text2SQL("data", model).ask("Visits?")
    assert "REFERENCES zones(zip) /* inferred */" in model.prompts[0]
    assert "REFERENCES users(id) /* inferred */" in model.prompts[0]
    assert "REFERENCES teams" not in model.prompts[0]


def test_a_small_database_pays_for_none_of_it(shop):
    code = (
        "import sys, text2sql, text2sql.testing as t;"
        "text2sql.Text2SQL('shop.db', t.ScriptedModel('SELECT 1')).ask('?');"
        "print({'lancedb', 'onnxruntime', 'numpy', 'fastapi'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

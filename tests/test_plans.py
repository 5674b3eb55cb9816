import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import ROOT, SHOP, cases, fenced, make_db, nodes_of, write

from text2sql import ConfigError, Text2SQL
from text2sql.config.file import find_config
from text2sql.config.schema import json_schema
from text2sql.plans.check import check_all
from text2sql.testing import ScriptedModel

GOOD = fenced("SELECT count(*) FROM orders")
SHIPPED = sorted(path for path in (ROOT / "workflows").rglob("*.yml"))


def always():
    return ScriptedModel(lambda request: GOOD)


@pytest.mark.parametrize("case", cases("config_errors"))
def test_a_mistake_is_named_with_its_place(case):
    write("agent.yml", case["text"])
    with pytest.raises(ConfigError, match=case["error"]):
        check_all(find_config())


@pytest.mark.parametrize(
    "text",
    [
        "workflow: {plan: p}\np: [schema_linking, generate_sql, reflect, output]",
        "agent: {workflow: {plan: p, p: {steps: [schema_linking, generate_sql, selection]}}}",
        "workflow: {plan: p}\np: [reasoning, execute_sql, output]",
        "workflow: {plan: p}\np: [schema_linking, q, output]\nq: [{parallel: [generate_sql, reasoning]}, selection]",
        "workflow: {plan: p}\np: [{parallel: [fixed, reflection]}, selection, output]",
        "workflow: {plan: metric_to_sql}",
        "{workflow: {plan: multi}, by_metrics: [search_metrics, generate_sql], careful: {steps: [reasoning, reflect]},"
        "multi: [schema_linking, {parallel: [generate_sql, by_metrics, careful]}, selection, execute_sql, output]}",
        "",
    ],
)
def test_each_form_of_plan_runs_and_fits_the_json_schema(shop, text):
    write("agent.yml", text)
    answer = Text2SQL(shop, always()).ask("?")
    assert (answer.rows, nodes_of(answer).count("output"), answer.warnings) == ([(3,)], 1, [])
    jsonschema.validate(yaml.safe_load(text), json_schema())


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_files_are_valid(path):
    assert check_all(find_config(path))
    jsonschema.Draft202012Validator(json_schema()).validate(yaml.safe_load(path.read_text()))


def test_the_json_schema_rejects_an_unknown_setting():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"nodes": {"reflect": {"max_round": 1}}}, json_schema())


def test_a_plan_may_hand_over_sql_without_running_it_but_never_a_write(shop):
    write("agent.yml", "p: [schema_linking, generate_sql, output]")
    agent = Text2SQL(shop, ScriptedModel(GOOD, fenced("DROP TABLE orders")), plan="p")
    answer = agent.ask("?")
    assert (answer.status, answer.sql, answer.columns) == ("answered", "SELECT count(*) FROM orders", [])
    assert agent.ask("?").status == "refused"


def test_a_namespace_has_its_own_plan_and_prompt():
    make_db("conf/data/a/one.sqlite", SHOP)
    make_db("conf/data/b/two.sqlite", SHOP)
    write("conf/mine.j2", '{% include "system.j2" %}House rule. {{ question }}')
    write(
        "conf/agent.yml",
        """
        namespace:
          plain: {type: sqlite, uri: "sqlite:///data/a/one.sqlite"}
          many: {type: sqlite, path_pattern: "data/**/*.sqlite", plan: fixed, nodes: {generate_sql: {prompt: mine.j2}}}
        """,
    )
    model = always()
    assert "reflect" not in nodes_of(Text2SQL("many/two", model).ask("{{ 7 * 7 }}"))
    assert "reflect" in nodes_of(Text2SQL("plain", model).ask("?"))
    assert model.prompts[0].endswith("House rule. {{ 7 * 7 }}")
    assert "House rule" not in model.prompts[1]
    with pytest.raises(ConfigError, match="Name one, as in many/one"):
        Text2SQL("many")


def test_a_prompt_with_an_unknown_variable_fails_before_any_call(shop):
    write("mine.j2", "Hello\n{{ qestion }}")
    with pytest.raises(ConfigError, match=r"mine.j2:2: unknown variable 'qestion'. Did you mean 'question'"):
        Text2SQL(shop, ScriptedModel(), nodes={"reflect": {"prompt": "mine.j2"}}).ask("?")


def test_a_node_keeps_its_own_model_when_the_caller_names_the_default(shop):
    write("agent.yml", "target: other\nnodes: {reflect: {model: strong}}")
    strong = ScriptedModel(GOOD)
    answer = Text2SQL(shop, ScriptedModel(fenced("SELECT weight FROM orders")), models={"strong": strong}).ask("?")
    assert (answer.rows, len(strong.requests)) == ([(3,)], 1)


def test_a_file_overrides_one_strategy(shop):
    write("agent.yml", "reflection_nodes: {simple_regenerate: [execute_sql]}")
    answer = Text2SQL(shop, ScriptedModel(fenced("SELECT weight FROM orders"), GOOD)).ask("?")
    assert nodes_of(answer)[3:] == ["reflect", "execute_sql", "output"]


def test_a_variable_is_needed_only_by_the_run_that_uses_it(shop, monkeypatch):
    monkeypatch.delenv("UNSET_KEY", raising=False)
    write(
        "agent.yml",
        'target: a\nmodels:\n  a: {model: openai/x, base_url: "http://127.0.0.1:1",\n    api_key: "${UNSET_KEY}"}',
    )
    assert Text2SQL(shop).sql("SELECT 1").rows == [(1,)]
    with pytest.raises(ConfigError, match=r"agent.yml:4: the environment variable UNSET_KEY is not set"):
        Text2SQL(shop).ask("?")


def test_the_keys_of_datus_get_one_warning(shop):
    write(
        "agent.yml",
        """
        agent:
          storage: {base_path: data}
          schema_linking_rate: fast
          models: {a: {type: openai, vendor: openai, model: x, api_key: "${UNSET_KEY}"}}
          nodes: {generate_sql: {prompt_version: "1.0"}, chat: {max_turns: 3}, schema_linking: {matching_rate: slow}}
        """,
    )
    (warning,) = Text2SQL(shop, always()).ask("?").warnings
    assert all(key in warning for key in ("storage", "schema_linking_rate", "vendor", "prompt_version", "nodes.chat"))
    assert "matching_rate" not in warning


def test_a_users_node_by_import_path(shop, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write(
        "house_nodes.py",
        """
        from text2sql import Node, NodeSettings

        class Remind(Node):
            class Settings(NodeSettings):
                text: str = ""

            async def map(self, state):
                return state.with_note(self.settings.text or 1 / 0)
        """,
    )
    write("agent.yml", "p: [house_nodes.Remind, fixed]")
    model = always()
    assert Text2SQL(shop, model, plan="p", nodes={"house_nodes.Remind": {"text": "Be brief."}}).ask("?").rows == [(3,)]
    assert "Be brief." in model.prompts[0]
    assert "ZeroDivisionError at house_nodes.py:8" in Text2SQL(shop, model, plan="p").ask("?").error


def test_a_file_as_windows_saves_it(shop):
    Path("agent.yml").write_bytes("workflow:\r\n  plan: fixed\r\n".encode("utf-16"))
    assert "reflect" not in nodes_of(Text2SQL(shop, always()).ask("?"))

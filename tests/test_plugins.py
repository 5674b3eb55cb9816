"""What a package, or a module beside agent.yml, can add."""

import shutil
import tomllib

import pytest
from conftest import ROOT, cli, cli_json, nodes_of, write

from text2sql import ConfigError, Text2SQL
from text2sql.testing import ScriptedModel

COUNT = "SELECT count(*) FROM orders"
WRONG = "SELECT weight FROM orders"


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs tests/plugin for the commands that a test starts, as pip would lay it out."""
    site, source = tmp_path / "site", ROOT / "tests" / "plugin"
    shutil.copytree(source / "acme_sql", site / "acme_sql")
    groups = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))["project"]["entry-points"]
    lines = [f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()) for group, points in groups.items()]
    write(site / "acme_sql-1.0.dist-info" / "entry_points.txt", "".join(lines))
    write(site / "acme_sql-1.0.dist-info" / "METADATA", "Name: acme-sql\nVersion: 1.0\n")
    monkeypatch.setenv("PYTHONPATH", str(site))


def test_a_package_adds_a_node_a_strategy_data_a_back_end_repairs_and_a_finding(plugin, shop):
    write("replies.txt", f"{WRONG}\nSTRATEGY: count_first\nSELECT <% note %> FROM purchases WHERE id = 1\n")
    answer = cli_json("ask", "What was noted?", "--db", shop, "--model", "replay/replies.txt", "--trace")
    assert answer["rows"] == [["a;b"]]
    spliced = [step for step in answer["trace"] if step["spliced"]]
    assert [step["node"] for step in spliced] == ["count_rows", "generate_sql", "execute_sql", "reflect"]
    prompts = [call["prompt"][-1]["content"] for step in answer["trace"] for call in step["calls"]]
    assert "STRATEGY: count_first (you need to know how many rows each table has)" in prompts[1]
    assert "customers has 3 rows; orders has 3 rows" in prompts[2]
    assert answer["data"] == {"acme_sql.nodes.RowCounts": {"tables": [["customers", 3], ["orders", 3]]}}
    assert [repair["rule"] for repair in answer["repairs"]] == ["template_marks", "renamed_table"]
    assert answer["warnings"] == ["orders.note is free text."]


def test_a_package_adds_an_engine(plugin, shop):
    assert cli_json("sql", COUNT, "--db", f"acme:///{shop}")["rows"] == [[3]]
    assert "orders" in cli_json("check", "SELECT id FROM order", "--db", f"acme:///{shop}")["sql"]


def test_a_plugin_that_cannot_be_loaded_is_named(plugin, shop):
    write("site/acme_sql/rules.py", "import not_installed")
    done = cli("check", COUNT, "--db", shop)
    assert done.returncode == 2
    assert "cannot load the rule 'template_marks': ModuleNotFoundError" in done.stderr


def test_a_copy_of_the_built_in_nodes_works_as_a_users_own(shop):
    shutil.copytree(ROOT / "nodes", "copied")
    write("docs.md", "# Weight\nNo weight is recorded.")
    write(
        "agent.yml",
        """
        own:
          - copied.schema_linking.SchemaLinking
          - copied.doc_search.DocSearch
          - copied.date_parser.DateParser
          - copied.search_metrics.SearchMetrics
          - parallel: [copied.generate_sql.GenerateSql, copied.reasoning.Reasoning]
          - copied.selection.Selection
          - copied.execute_sql.ExecuteSql
          - copied.reflect.Reflect
          - copied.output.Output
        nodes:
          copied.doc_search.DocSearch: {path: docs.md}
          copied.date_parser.DateParser: {week_start: sunday}
        """,
    )
    model = ScriptedModel(WRONG, WRONG, WRONG, COUNT)
    answer = Text2SQL(shop, model, plan="own").ask("What weight last week?", today="2025-06-11", out="out")
    assert (answer.rows, len(answer.files), nodes_of(answer)[-1]) == ([(3,)], 3, "copied.output.Output")
    assert "No weight is recorded." in model.prompts[0]
    assert str(answer.dates[0].start) == "2025-06-01"


STRATEGY = """
reflection_nodes:
  start_over:
    description: the attempts are all on the wrong track
    steps: [generate_sql, execute_sql, reflect]
"""


@pytest.mark.parametrize("profile", ["capable", "small"])
def test_a_users_strategy_is_offered_until_it_was_used(shop, profile):
    write("agent.yml", STRATEGY)
    model = ScriptedModel("SELECT 1 +", "STRATEGY: start_over", "SELECT 2 +", COUNT, profile=profile)
    answer = Text2SQL(shop, model).ask("How many orders?")
    assert (answer.rows, [step.strategy for step in answer.trace if step.strategy]) == (
        [(3,)],
        ["start_over", "simple_regenerate"],
    )
    assert ["STRATEGY: start_over (the attempts" in prompt for prompt in model.prompts] == [False, True, False, False]
    assert model.requests[1].wants_sql == (profile == "capable")


def test_new_steps_for_a_built_in_strategy_keep_its_description(shop):
    write("agent.yml", "reflection_nodes: {reasoning: [generate_sql, execute_sql]}")
    model = ScriptedModel(WRONG, "STRATEGY: reasoning", COUNT)
    assert Text2SQL(shop, model).ask("How many?").rows == [(3,)]
    assert "STRATEGY: reasoning (explore the data with tools first)" in model.prompts[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("reflection_nodes: {mine: [generate_sql]}", "A new strategy is a mapping with `description` and `steps`"),
        ("reflection_nodes: {mine: {description: x}}", "reflection_nodes.mine has no `steps`"),
        ("reflection_nodes: {success: {steps: [reflect]}}", "not `success`"),
        ("reflection_nodes: {mine: {description: x, steps: [generate]}}", "unknown node 'generate'"),
        ("nodes: {execute_sql: {extra_findings: [nowhere.rule]}}", "cannot load the rule 'nowhere.rule'"),
        ("nodes: {execute_sql: {extra_repairs: [fan_out]}}", "'fan_out' is not an import path"),
        ("nodes: {execute_sql: {extra_findings: [math.pi]}}", "the rule 'math.pi' is not a function"),
        ("{target: m, models: {m: {model: x, type: nowhere.Model}}}", "cannot load the back end 'nowhere.Model'"),
        ("{target: m, models: {m: {model: x, type: builtins.slice}}}", "must give a text2sql.plugins.Model"),
    ],
)
def test_mistakes_name_their_line(shop, text, message):
    write("agent.yml", text)
    with pytest.raises(ConfigError, match=r"agent\.yml:1") as caught:
        Text2SQL(shop).ask("How many?")
    assert message in str(caught.value)


RULES = """
from text2sql.plugins import Finding, Reading

def broken(query):
    yield 1 / 0

def failing_late(query):
    yield [Reading("It fails when it is applied.", lambda: 1 / 0)]

def idle(query):
    yield [Reading("It changes nothing.", lambda: None)]

def wordy(query):
    yield "not a finding"

def quoting(query):
    if "total" in query.sql:
        yield Finding(rule="quoting", message=f"The first city is {query.probe.rows('SELECT city FROM orders')[0][0]}.")
"""


def test_a_rule_that_fails_is_logged_and_stops_no_other(shop, caplog):
    write("failing_rules.py", RULES)
    findings = [f"failing_rules.{name}" for name in ("broken", "wordy", "quoting")]
    repairs = [f"failing_rules.{name}" for name in ("broken", "failing_late", "idle")]
    nodes = {"execute_sql": {"extra_repairs": repairs, "extra_findings": findings}}
    checked = Text2SQL(shop, nodes=nodes).check("SELECT total FROM orders WHERE city = 'lyon'")
    assert [one.rule for one in (*checked.repairs, *checked.findings)] == ["value_spelling", "quoting", "not_checked"]
    assert "The rule failing_rules.broken was skipped. It raised ZeroDivisionError at failing_rules.py:4" in caplog.text
    assert all(f"The rule {name} was skipped" in caplog.text for name in repairs)
    assert "it must yield a Finding, not str" in caplog.text


@pytest.mark.parametrize("shares", [True, False])
def test_a_users_finding_is_withheld_with_the_values(shop, shares):
    write("quoting_rules.py", RULES)
    write(
        "agent.yml",
        f"""
        namespace: {{shop: {{uri: shop.db, share_values: {shares}}}}}
        nodes: {{execute_sql: {{extra_findings: [quoting_rules.quoting]}}}}
        """,
    )
    model = ScriptedModel("SELECT sum(total) FROM orders", "STRATEGY: success")
    assert Text2SQL(model=model).ask("How much?").warnings == ["The first city is Lyon."]
    assert ("The first city is Lyon" in "".join(model.prompts)) == shares


def test_a_nodes_own_template_includes_the_built_in_ones(shop):
    write("own.j2", '{% include "system.j2" %}\n{% include "question.j2" %}\nBe {{ tone }}.')
    write(
        "including.py",
        """
        from text2sql.node import Node

        class Writer(Node):
            provides, template, template_variables = ("query",), "own.j2", ("tone",)

            async def run(self, state, context):
                return context.apply_reply(state, await context.call_model(state, tone="brief"))
        """,
    )
    write("agent.yml", "own: [schema_linking, including.Writer, execute_sql]")
    model = ScriptedModel(COUNT)
    assert Text2SQL(shop, model, plan="own").ask("How many?").rows == [(3,)]
    assert "CREATE TABLE orders" in model.prompts[0]
    assert model.prompts[0].endswith("Question: How many?\nBe brief.")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('template_variables = ("topic")', "its `template_variables` must be a tuple"),
        ("class Settings: pass", "its `Settings` must be a subclass of NodeSettings"),
        ("async def run(self, state): pass", "must be `async def run(self, state, context)`"),
        ("async def run(self, state, context): return context.with_schema(state)", "An `await` is missing"),
        (
            "async def run(self, state, context): await context.execute('SELECT 1')",
            "takes an Attempt(sql=...), not str",
        ),
    ],
)
def test_a_newcomers_mistake_in_a_node_is_explained(shop, body, message):
    write("slips.py", f"from text2sql.node import Node\nclass Slip(Node):\n    {body}")
    write("agent.yml", "own: [slips.Slip, fixed]")
    done = cli("ask", "How many?", "--db", shop, "--plan", "own")
    assert (done.returncode, message in " ".join(done.stderr.split())) == (2, True)


def test_a_map_in_a_subclass_of_a_built_in_node_is_still_called(shop):
    write(
        "wrapping.py",
        """
        from text2sql.nodes.generate_sql import GenerateSql

        class Wrapped(GenerateSql):
            async def map(self, state):
                return (await super().map(state)).with_warning("wrapped")
        """,
    )
    write("agent.yml", "own: [schema_linking, wrapping.Wrapped, execute_sql]")
    answer = Text2SQL(shop, ScriptedModel(COUNT), plan="own").ask("How many?")
    assert (answer.rows, answer.warnings) == ([(3,)], ["wrapped"])


def test_a_question_crosses_four_layers_before_a_node(shop):
    write(
        "stack.py",
        """
        import inspect
        from text2sql.node import Node

        class Look(Node):
            async def run(self, state, context):
                modules = [frame.frame.f_globals["__name__"].split(".") for frame in reversed(inspect.stack())]
                layers = dict.fromkeys(parts[1] for parts in modules if parts[0] == "text2sql")
                return state.with_warning(" ".join(layers))
        """,
    )
    write("agent.yml", "own: [stack.Look, fixed]")
    Text2SQL(shop, examples="examples.yml").save_example("How many?", COUNT)
    answer = cli_json("ask", "How many?", "--db", shop, "--plan", "own", "--examples", "examples.yml")
    assert sorted(answer["warnings"][0].split()) == ["api", "awel", "cli", "session"]

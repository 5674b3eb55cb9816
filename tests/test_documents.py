import numpy as np
import pytest
from conftest import ROOT, fenced, nodes_of, write

from text2sql import ConfigError, Text2SQL
from text2sql.testing import ScriptedModel

GOOD, BAD = fenced("SELECT 1"), fenced("SELECT weight FROM orders")


@pytest.fixture
def docs():
    write("agent.yml", "read: [schema_linking, doc_search, generate_sql, execute_sql]")
    write("docs/glossary.md", "# Terms\n\n- **Whale**: a customer with a total over 25.\n- **Minnow**: any other.\n")
    write("docs/more/退货.txt", "退货率是退货订单除以全部订单。")
    write("docs/glossary.csv", "term;definition\nChurn;no order for a year\n")
    return "docs"


def cited(shop, docs, question):
    answer = Text2SQL(shop, ScriptedModel(GOOD), docs=docs, plan="read").ask(question)
    return [passage.source for passage in answer.citations]


def test_passages_are_found_by_the_question_and_cited(shop, docs):
    assert cited(shop, docs, "How many whales?") == ["glossary.md:3"]
    assert cited(shop, docs, "What is our churn?") == ["glossary.csv:2"]
    assert cited(shop, docs, "退货率是多少") == ["more/退货.txt:1"]
    assert cited(shop, docs, "Is it raining?") == []


def test_a_changed_document_is_indexed_again(shop, docs):
    assert cited(shop, docs, "Any sharks?") == []
    write("docs/new.md", "A shark never pays.")
    assert cited(shop, docs, "Any sharks?") == ["new.md:1"]


def test_passages_are_found_by_meaning(shop, docs, monkeypatch):
    class Embedder:
        def embed(self, texts):
            return np.array([[1, 0] if "Whale" in text or "spenders" in text else [0, 1] for text in texts], np.float32)

    monkeypatch.setattr("text2sql.run.context.load_embedder", lambda listener: Embedder())
    assert cited(shop, docs, "Big spenders?") == ["glossary.md:3"]


def test_reflect_splices_in_doc_search_with_its_keywords(shop, docs):
    model = ScriptedModel(BAD, "STRATEGY: doc_search\nKEYWORDS: minnow", GOOD)
    answer = Text2SQL(shop, model, docs=docs).ask("How many whales?")
    assert [step.node for step in answer.trace if step.round] == [
        "doc_search",
        "generate_sql",
        "execute_sql",
        "reflect",
    ]
    assert "From glossary.md:4: - **Minnow**: any other." in model.prompts[2]
    assert "only words were compared" in answer.warnings[0]


def test_reflect_never_picks_doc_search_without_documents(shop):
    model = ScriptedModel(BAD, "STRATEGY: doc_search", GOOD)
    assert "doc_search" not in nodes_of(Text2SQL(shop, model).ask("?"))
    assert "doc_search" not in model.prompts[1]


def test_a_missing_folder(shop):
    with pytest.raises(ConfigError, match="does not exist"):
        Text2SQL(shop, docs="gone")


def test_the_multi_agent_example_runs():
    model = ScriptedModel(lambda request: fenced("SELECT count(*) FROM regions"))
    answer = Text2SQL("demo", model, config=ROOT / "workflows/examples/multi_agent.yml").ask("How many regions?")
    assert answer.rows == [(4,)]
    assert {step.branch for step in answer.trace} == {"", "by_metrics", "by_documents", "by_exploring"}

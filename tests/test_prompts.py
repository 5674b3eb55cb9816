"""What each built-in plan sends to a local and to a hosted model, byte for byte, and what becomes of the run.

After changing a prompt on purpose, run `UPDATE_PROMPTS=1 ./test tests/test_prompts.py` and read the diff.
"""

import datetime as dt
import hashlib
import json
import os
import shutil
from collections import defaultdict

import pytest
import yaml
from conftest import ROOT, write

from text2sql import Text2SQL
from text2sql.demo import KNOWLEDGE
from text2sql.demo.shop import write_shop
from text2sql.errors import PromptTooLong
from text2sql.llm.local.model import LocalModel
from text2sql.llm.openai_compatible import OpenAICompatibleModel
from text2sql.testing import Reply, ToolCall

TODAY = dt.date(2025, 11, 14)
PLANS = ("baseline", "fixed", "reflection", "metric_to_sql", "ensemble")
MODELS = {"local": {"model": "local"}, "hosted": {"model": "openai/stub", "base_url": "http://127.0.0.1:9/v1"}}
CASES = yaml.safe_load((ROOT / "tests" / "cases" / "prompts.yml").read_text(encoding="utf-8"))
RECORDED = ROOT / "tests" / "prompts"
COMPOUND = yaml.safe_load((ROOT / "workflows" / "examples" / "compound.yml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def demo_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prompts")
    write_shop(folder / "shop.db", TODAY)
    shutil.copyfile(KNOWLEDGE["examples"], folder / "examples.yml")
    Text2SQL(folder / "shop.db", examples=folder / "examples.yml").save_example(
        "How many key accounts did we have?", "SELECT count(*) FROM customers WHERE id < 9"
    )
    return folder


class Script:
    """Stands in for the `complete` of a real back end, so that the back end still decides how it is prompted."""

    def __init__(self, case):
        self.case, self.requests = case, defaultdict(list)

    async def complete(self, request, listener):
        branch = request.variant
        lists = {"second_opinion": "second", "sampled_narrow": "sampled", "sampled_list": "sampled", "part": "part"}
        key = "judge" if "Which candidate" in request.text else lists.get(branch.partition("#")[0])
        replies = self.case.get(key) or self.case["replies"]
        reply = replies[min(len(self.requests[branch]), len(replies) - 1)]
        self.requests[branch].append(request)
        if isinstance(reply, str):
            return Reply(text=reply.encode().decode())  # A new object each time, as from a real model.
        if "error" in reply:
            raise PromptTooLong(reply["error"])
        if "tool" in reply:
            return Reply(tool_calls=(ToolCall(id="1", name=reply["tool"]),))
        return Reply(text=reply["cut_off"], cut_off=True, output_tokens=400)


def run_case(case, model, plans, folder, monkeypatch):
    space = {"uri": str(folder / "shop.db"), "metrics": str(KNOWLEDGE["metrics"]), **case.get("namespace", {})}
    if "KEYWORDS" in str(case["replies"]):
        space["docs"] = str(KNOWLEDGE["docs"])
    if case.get("example"):
        space["examples"] = str(folder / "examples.yml")
    settings = MODELS[model] | {"tools": case.get("tools", False)} | case.get("model", {})
    config = {"models": {"main": settings}, "namespace": {"shop": space}, "runs": {"save": False}}
    write("agent.yml", yaml.safe_dump(config | (COMPOUND if "only" in case else {})))
    shop = Text2SQL("shop", "main", nodes=case.get("nodes"))
    for plan in plans:
        script = Script(case)
        for kind in (LocalModel, OpenAICompatibleModel):
            monkeypatch.setattr(kind, "complete", script.complete)
        earlier = shop.ask(case["earlier"], today=TODAY, plan=plan) if "earlier" in case else None
        answer = shop.ask(case["question"], evidence=case.get("evidence", ""), today=TODAY, plan=plan, follows=earlier)
        yield plan, answer, [request for branch in sorted(script.requests) for request in script.requests[branch]]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:10]


@pytest.mark.parametrize("model", MODELS)
def test_prompts_and_outcomes_are_as_recorded(model, demo_copy, monkeypatch):
    async def prepared(*_):
        return False

    for kind in (LocalModel, OpenAICompatibleModel):
        monkeypatch.setattr(kind, "prepare", prepared)
    texts, lines = {}, []
    for title, case in CASES.items():
        for plan, answer, requests in run_case(
            case, model, [case["only"]] if "only" in case else PLANS, demo_copy, monkeypatch
        ):
            lines.append(f"{title}, {plan}: {answer.status}, {answer.confidence}, query {digest(answer.sql or '')}")
            steps = sorted(answer.trace, key=lambda step: step.branch)
            lines.append("  steps " + ", ".join(step.node + ("*" if step.sql else "") for step in steps))
            notes = [answer.error, *answer.warnings, *(step.summary for step in steps)]
            notes = [note for note in notes if note and not note.startswith("The embedding model")]
            lines.append(f"  attempts {len(answer.attempts)}, rivals {len(answer.rivals)}, words {digest(repr(notes))}")
            for request in requests:
                options = request.model_dump(exclude={"messages", "tools"}, exclude_defaults=True)
                if request.tools:
                    options["tools"] = digest(json.dumps(request.tools))
                texts.update({digest(message.content): message.content for message in request.messages})
                messages = " ".join(f"{message.role}:{digest(message.content)}" for message in request.messages)
                lines.append(f"  call {messages} {json.dumps(options)}")
    files = {
        RECORDED / f"{model}-messages.txt": "".join(f"======== {key}\n{text}\n" for key, text in texts.items()),
        RECORDED / f"{model}-runs.txt": "\n".join(lines) + "\n",
    }
    for path, text in files.items():
        if os.environ.get("UPDATE_PROMPTS"):
            write(path, "").write_text(text, encoding="utf-8")
        assert text.splitlines() == path.read_text(encoding="utf-8").splitlines()

import os
import re
import sys

import jsonschema
import pytest
import typer
import yaml
from conftest import ROOT, write

from text2sql.cli.main import build_app
from text2sql.config.file import find_config
from text2sql.config.schema import json_schema
from text2sql.plans.check import check_all
from text2sql.testing import ScriptedModel

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S))
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_snippets_run(code, monkeypatch):
    monkeypatch.setattr(
        "text2sql.config.models.load_model", lambda *_: ScriptedModel(lambda _: "SELECT count(*) FROM orders")
    )
    names = {"__name__": "snippet"}
    exec(code, names)
    assert "answer" not in names or names["answer"].status == "answered"


@pytest.mark.parametrize("text", blocks("yaml"))
def test_yaml_snippets_are_valid(text, monkeypatch):
    for block in blocks("python"):
        if named := re.match(r"# (\w+)\.py\n", block.values[0]):
            write(f"{named[1]}.py", block.values[0])
            monkeypatch.setitem(sys.modules, named[1], None)  # So that the module goes again with this test.
            del sys.modules[named[1]]
    write("shop.j2", blocks("jinja")[0].values[0])
    assert check_all(find_config(write("agent.yml", text)))
    jsonschema.Draft202012Validator(json_schema()).validate(yaml.safe_load(text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], (target, anchor)


def sections(command, context):
    if not hasattr(command, "commands"):
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for name, inner in getattr(command, "commands", {}).items():
        yield from sections(inner, typer.Context(inner, context, name))


def test_the_page_of_commands_is_current():
    root = typer.main.get_command(build_app())
    context = typer.Context(root, info_name="text2sql", terminal_width=110, max_content_width=110)
    page = "\n".join(["# Commands\n\nThis page is generated from `--help`.\n", *sections(root, context)])
    if os.environ.get("UPDATE_DOCS"):
        (ROOT / "docs" / "commands.md").write_text(page, encoding="utf-8")
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == page

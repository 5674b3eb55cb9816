"""Lists the public interface of the installed package, a line an item.

interface.txt is what `PYTHONPATH=$PWD/tests python tests/release/interface.py` printed for the release.
"""

import asyncio
import dataclasses
import importlib
import inspect
import json
import os
import re
import tempfile

import typer
from conftest import cli, command, serving
from mcp import Client, StdioServerParameters

import text2sql
from text2sql.cli.main import build_app
from text2sql.testing import ScriptedModel

MODULES = ("text2sql", "text2sql.testing", "text2sql.awel", "text2sql.agents")
OTHER_NAMES = {
    "text2sql.workers.runner": ["CeleryRunner"],
    "text2sql.flows.operators": ["Ask", "Start", "Step", "Branch", "Join", "Finish", "Question"],
}
# Of these classes, only the members that the manual names are public.
DOCUMENTED = {
    "Node": "Settings requires provides template template_variables map report ask attempt_from execute",
    "State": "task attempts best with_attempt with_note with_warning failed",
    "Attempt": "sql origin result error findings",
}


def python_items():
    exported = {name: importlib.import_module(name).__all__ for name in MODULES}
    for module, names in (exported | OTHER_NAMES).items():
        for name in names:
            value = getattr(importlib.import_module(module), name)
            yield f"python {module}.{name}"
            if inspect.isfunction(value):
                yield from arguments(f"{module}.{name}", value)
            elif inspect.isclass(value):
                yield from members(f"{module}.{name}", value)


def members(path, kind):
    fields = set(getattr(kind, "model_fields", ()))
    if dataclasses.is_dataclass(kind):
        fields = {field.name for field in dataclasses.fields(kind)}
    ours = [base for base in kind.__mro__ if base.__module__.startswith("text2sql")]
    names = fields | {name for base in ours for name in vars(base) if not name.startswith(("_", "model_"))}
    if kind.__name__ in DOCUMENTED:
        names &= set(DOCUMENTED[kind.__name__].split())
    elif not fields and any("__init__" in vars(base) for base in ours):
        yield from arguments(path, kind.__init__)
    for name in sorted(names):
        yield f"python {path}.{name}"
        member = inspect.getattr_static(kind, name, None)
        if inspect.isfunction(member) and (kind.__name__, name) not in (("Node", "ask"), ("Node", "map")):
            yield from arguments(f"{path}.{name}", member)


def arguments(path, function):
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        if one.name == "self":
            continue
        place = "by name" if one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) else f"at {position}"
        default = ""
        if one.default is not one.empty:
            default = " = " + getattr(one.default, "__name__", re.sub(" at 0x\\w+", "", repr(one.default)))
        yield f"argument {path}({one.name}{default}) {place}"


def command_items():
    def walk(path, group):
        yield f"command {path}"
        for parameter in group.params:
            for flag in [*parameter.opts, *parameter.secondary_opts]:
                yield f"flag {path} {flag}"
        for name, inner in getattr(group, "commands", {}).items():
            yield from walk(f"{path} {name}", inner)

    yield from walk("text2sql", typer.main.get_command(build_app()))


def route_items(openapi):
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            name = f"route {method.upper()} {path}"
            yield name
            for parameter in route.get("parameters", ()):
                yield f"{name} {parameter['in']} {parameter['name']}"
            for content in route.get("requestBody", {}).get("content", {}).values():
                body = openapi["components"]["schemas"].get(content["schema"].get("$ref", "").rpartition("/")[2])
                for field in body["properties"] if body else ():
                    yield f"{name} body {field}"


async def tool_items():
    program, *flags = command("mcp", "--db", "demo")
    async with Client(StdioServerParameters(command=program, args=flags, env=dict(os.environ))) as client:
        tools = (await client.list_tools()).tools
    return [f"mcp {tool.name} {argument}" for tool in tools for argument in tool.input_schema["properties"]]


def key_items(schema):
    def walk(path, part, seen):
        if "$ref" in part and part["$ref"] not in seen:
            yield from walk(path, schema["$defs"][part["$ref"].rpartition("/")[2]], {*seen, part["$ref"]})
        for option in part.get("anyOf", ()):
            yield from walk(path, option, seen)
        for key, inner in part.get("properties", {}).items():
            yield f"key {path}{key}"
            is_repeat = key == "nodes" if path else key == "agent"  # Both are listed at the top level.
            if not is_repeat:
                yield from walk(f"{path}{key}.", inner, seen)
        for name in ("additionalProperties", "items"):
            if isinstance(part.get(name), dict):
                yield from walk(f"{path}*.", part[name], seen)

    yield from walk("", schema, set())


def field_items():
    def walk(path, data):
        if isinstance(data, list):
            for item in data:
                yield from walk(path, item)
        elif isinstance(data, dict):
            for key, inner in data.items():
                yield f"field {path}.{key}"
                yield from walk(f"{path}.{key}", inner)

    misspelt = "SELECT count(*) FROM customers WHERE city = 'lyon' AND id NOT IN (1, NULL)"
    model = ScriptedModel(lambda request: misspelt if request.variant != "second_opinion" else "SELECT 7")
    shop = text2sql.Text2SQL("demo", model)
    first = shop.ask("Revenue last quarter", plan="metric_to_sql")
    yield from walk("answer", first.to_dict(prompts=True))
    yield from walk("answer", shop.ask("Who lives in lyon?", plan="fixed", follows=first).to_dict(prompts=True))
    yield from walk("answer", shop.ask("Who lives in lyon?", plan="ensemble").to_dict(prompts=True))
    yield from walk("check", shop.check(misspelt).to_dict())
    yield from (f"field link.{key}" for key in shop.link("Customers in Lyon").to_dict())


def interface():
    with serving("--db", "demo") as client:
        openapi = client.get("/openapi.json").json()
    return sorted(
        {
            *python_items(),
            *command_items(),
            *route_items(openapi),
            *asyncio.run(tool_items()),
            *key_items(json.loads(cli("plans", "schema").stdout)),
            *field_items(),
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEXT2SQL_HOME"] = folder
        os.chdir(folder)
        print("\n".join(interface()))

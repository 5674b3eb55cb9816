"""`plans list`, `show`, `check`, `export` and `schema`."""

import json
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option, Typer

from text2sql.cli.options import AsFormat, BaseUrl, ConfigFile, Db, Format, ModelName

app = Typer(help="List, show, check and export plans.", no_args_is_help=True)


class Drawing(StrEnum):
    text = "text"
    mermaid = "mermaid"
    json = "json"


@app.command("list")
def list_plans(config: ConfigFile = None, output: AsFormat = Format.text) -> None:
    """List the built-in plans and those of agent.yml."""
    from text2sql.cli.terminal import print_json, print_table
    from text2sql.config.file import find_config
    from text2sql.config.setup import root_scope

    file = find_config(config)
    scope = root_scope(file)
    default = scope.default_plan.text("plan")
    plans = [
        (name, name == default, str(file.file) if name in file.plans else "built in", plan.description)
        for name, plan in scope.plans.items()
    ]
    if output is Format.json:
        print_json({"plans": [dict(zip(("name", "default", "source", "description"), p, strict=True)) for p in plans]})
    else:
        rows = ((f"{name} (default)" if is_default else name, *rest) for name, is_default, *rest in plans)
        print_table(("Plan", "From", "Does"), rows)


@app.command()
def show(
    name: Annotated[str | None, Argument(help="By default, the default plan.")] = None,
    config: ConfigFile = None,
    output: Annotated[
        Drawing, Option("--format", help="An indented list, a flowchart, or both in JSON.")
    ] = Drawing.text,
) -> None:
    """Show a plan's steps, with their models and settings."""
    from text2sql.cli.terminal import print_json, say
    from text2sql.config.file import find_config
    from text2sql.config.setup import Setup, root_scope
    from text2sql.plans.check import check_all, check_plan
    from text2sql.plans.show import as_mermaid, as_text

    file = find_config(config)
    scope = root_scope(file, setup=Setup(plan=name))
    plan = check_all(file).get(scope.default_plan.text("plan")) or check_plan(scope.default_plan, scope)
    if output is Drawing.json:
        print_json({"name": plan.name, "text": as_text(plan), "mermaid": as_mermaid(plan)})
    else:
        say(as_mermaid(plan) if output is Drawing.mermaid else as_text(plan))


@app.command()
def check(
    name: Annotated[str | None, Argument(help="By default, every plan of the file.")] = None,
    config: ConfigFile = None,
    output: AsFormat = Format.text,
) -> None:
    """Check agent.yml and its plans, with no database and no model."""
    from text2sql.cli.terminal import print_json, say
    from text2sql.config.file import find_config
    from text2sql.config.setup import Setup, root_scope
    from text2sql.plans.check import check_all, check_plan
    from text2sql.plans.tree import warnings_of

    file = find_config(config)
    scope = root_scope(file, setup=Setup(plan=name))
    plans = {name: check_plan(scope.default_plan, scope)} if name else check_all(file)
    warnings = list(dict.fromkeys(warning for plan in plans.values() for warning in warnings_of(plan, scope)))
    if output is Format.json:
        print_json({"plans": list(plans), "warnings": warnings})
        return
    for warning in warnings:
        say(f"Warning: {warning}", "yellow")
    say(f"{file.file or 'No agent.yml was found'}. These plans are valid: {', '.join(plans)}.")


@app.command()
def export(
    name: Annotated[str | None, Argument(help="By default, the default plan.")] = None,
    db: Db = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
) -> None:
    """Print a plan as an AWEL flow in JSON, which takes a question and gives the answer."""
    from text2sql import Text2SQL
    from text2sql.flows.export import as_flow

    resources = Text2SQL(db, model, config=config, plan=name, base_url=base_url).resources
    arguments = resources.origin.arguments("Name it in agent.yml, with the secret in a ${VARIABLE}.", plan="")
    print(json.dumps(as_flow(resources.plans.get().tree, resources.plans.scope.plans, arguments), indent=1))


@app.command()
def schema() -> None:
    """Print a JSON Schema of agent.yml, for editors."""
    from text2sql.config.schema import json_schema

    print(json.dumps(json_schema(), indent=2))

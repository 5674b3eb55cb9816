"""`init`: a first agent.yml."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from text2sql.cli.options import BaseUrl, Db, ModelName

PASSWORD = "DB_PASSWORD"
TEMPLATE = """\
# yaml-language-server: $schema={schema}
version: 1

target: main
models:
  main:
{model}
    # api_key: "${{MY_API_KEY}}"   # by default, the provider's usual variable

namespace:
  {name}:
{location}
    notes: {notes}   # describe tables, columns, joins and standing rules there
    examples: {inside}examples.yml   # written by `text2sql examples add`
    {dbt}   # a dbt project
    # query_log: queries.sql   # past queries; then run `text2sql learn`
    {off}metrics: {inside}metrics.yml
    {off}docs: {inside}docs

{plan}   # `text2sql plans list` shows the others

nodes:
  execute_sql: {{timeout: 30, max_rows: 1000}}
  reflect: {{max_rounds: 3, review: false}}

budget:
  max_calls: 30
"""


def init(
    db: Db = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    config: Annotated[Path, Option(help="The file to write.")] = Path("agent.yml"),
    dbt: Annotated[
        Path | None, Option(help="A dbt project. Without --db, its profiles.yml names the database.")
    ] = None,
) -> None:
    """Write a first agent.yml for a database, or for a copy of the demo shop."""
    import shutil

    from text2sql.base.files import make_dir, write_text
    from text2sql.cli.offers import offer_dbt, offer_ollama
    from text2sql.cli.terminal import say
    from text2sql.config.dbt_profile import connection_of
    from text2sql.config.file import Config
    from text2sql.config.namespaces import is_demo
    from text2sql.config.schema import json_schema
    from text2sql.db.connect import open_database, short_name
    from text2sql.demo import KNOWLEDGE, demo_database
    from text2sql.errors import ConfigError
    from text2sql.knowledge.drafts import draft_notes
    from text2sql.llm.backends import load_model
    from text2sql.llm.settings import ModelSettings

    if config.exists():
        raise ConfigError(f"{config} exists already. Edit it, or name another file with --config.")
    model = model or (None if base_url else offer_ollama())
    dbt = dbt or (None if db else offer_dbt())
    if dbt and not dbt.exists():
        raise ConfigError(f"The dbt project {dbt} does not exist.")
    settings = {"model": model or "local"} | ({"base_url": base_url} if base_url else {})
    chosen = load_model(ModelSettings.model_validate(settings))
    folder = make_dir(config.parent)
    if copies_demo := (db is None and not dbt) or is_demo(db, Config()):
        if (folder := folder / "demo").exists():
            raise ConfigError(f"{folder} exists already. To use its database, name that with --db.")
        shutil.copyfile(demo_database(), make_dir(folder) / "shop.db")
        for path in KNOWLEDGE.values():
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, folder / path.name)
    keys = connection_of(dbt) if dbt and not db else {"uri": str(folder / "shop.db" if copies_demo else db)}
    location = _location(keys)
    catalog = open_database(location).catalog
    name = re.sub(r"\W+", "_", short_name(location))
    if not (notes := config.with_name(f"{name}.notes.yml")).exists():
        write_text(notes, draft_notes(catalog))
    schema = config.with_name(f"{config.stem}.schema.json")
    write_text(schema, json.dumps(json_schema(), indent=2) + "\n")
    home = config.parent.resolve()
    saved = {"uri": _uri(location, home)} if "uri" in keys else _without_password(keys)
    text = TEMPLATE.format(
        schema=schema.name,
        off="" if copies_demo else "# ",
        inside="demo/" if copies_demo else "",
        plan=_plan(copies_demo and chosen.profile.reads_long_queries),
        model=_lines(settings),
        dbt=f"dbt: {json.dumps(_path(dbt.resolve(), home), ensure_ascii=False)}" if dbt else "# dbt: analytics/",
        name=name,
        notes=notes.name,
        location=_lines(saved),
    )
    write_text(config, text)
    if not copies_demo and "uri" in keys:
        _keep_examples(str(location), config.with_name("examples.yml"))
    flag = "" if config == Path("agent.yml") else f" --config {config}"
    if PASSWORD in str(saved):
        encoded = ", encoded as in a URL" if "uri" in saved else ""
        say(f"The password was not saved. Put it in the environment variable {PASSWORD}{encoded}.")
    say(f'Wrote {config}, {notes}, and {schema} for your editor. Next: text2sql ask{flag} "your question"')


def _keep_examples(db: str, target: Path) -> None:
    """Those that were saved for the bare database move to the file that the new namespace names."""
    import shutil

    from text2sql.config.file import Config
    from text2sql.config.homes import Home
    from text2sql.config.origin import origin_of
    from text2sql.config.own_files import own_examples
    from text2sql.config.setup import Setup

    origin = origin_of(Setup(db), Config())
    if (earlier := own_examples(origin, Home.of(origin, Config()))).exists() and not target.exists():
        shutil.copyfile(earlier, target)


def _location(keys: dict[str, Any]) -> Path | str:
    from text2sql.base.entries import Entry
    from text2sql.db.connect import locate
    from text2sql.db.servers.urls import url_from

    return locate(Entry(keys["uri"]).plain() if "uri" in keys else url_from(keys["type"], Entry.of(keys).plain()))


def _plan(uses_metrics: bool) -> str:
    return "workflow:\n  plan: metric_to_sql" if uses_metrics else "# workflow:\n#   plan: reflection"


def _lines(keys: dict[str, Any]) -> str:
    return "\n".join(f"    {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())


def _without_password(keys: dict[str, Any]) -> dict[str, Any]:
    is_kept = re.fullmatch(r"(\$\{\w+\})?", keys.get("password", ""))
    return keys if is_kept else keys | {"password": f"${{{PASSWORD}}}"}


def _uri(location: Path | str, folder: Path) -> str:
    from text2sql.db.servers.urls import with_variable

    return _path(location, folder) if isinstance(location, Path) else with_variable(location, PASSWORD)


def _path(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder) if path.is_relative_to(folder) else str(path)

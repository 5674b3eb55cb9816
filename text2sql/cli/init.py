"""`init`: a first agent.yml."""

import json
import os
import re
from pathlib import Path
from typing import Annotated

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
    uri: {uri}
    notes: {notes}   # describe tables, columns, joins and standing rules there
    examples: {inside}examples.yml   # written by `text2sql examples add`
    # dbt: analytics/   # a dbt project
    # query_log: queries.sql   # past queries; then run `text2sql learn`
    {off}metrics: {inside}metrics.yml
    {off}docs: {inside}docs

workflow:
  plan: {plan}   # `text2sql plans list` shows the others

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
) -> None:
    """Write a first agent.yml for a database, or for a copy of the demo shop."""
    import shutil

    from text2sql.base.files import make_dir, write_text
    from text2sql.cli.terminal import say
    from text2sql.config.file import Config
    from text2sql.config.namespaces import is_demo
    from text2sql.config.schema import json_schema
    from text2sql.db.connect import locate, open_database, short_name
    from text2sql.demo import KNOWLEDGE, demo_database
    from text2sql.errors import ConfigError
    from text2sql.knowledge.drafts import draft_notes
    from text2sql.llm.backends import load_model
    from text2sql.llm.settings import ModelSettings

    if config.exists():
        raise ConfigError(f"{config} exists already. Edit it, or name another file with --config.")
    settings = {"model": model or "local"} | ({"base_url": base_url} if base_url else {})
    load_model(ModelSettings.model_validate(settings))
    folder = make_dir(config.parent)
    if copies_demo := db is None or is_demo(db, Config()):
        if (folder := folder / "demo").exists():
            raise ConfigError(f"{folder} exists already. To use its database, name that with --db.")
        shutil.copyfile(demo_database(), make_dir(folder) / "shop.db")
        for path in KNOWLEDGE.values():
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, folder / path.name)
    location = locate(folder / "shop.db" if copies_demo else str(db))
    catalog = open_database(location).catalog
    name = re.sub(r"\W+", "_", short_name(location))
    if not (notes := config.with_name(f"{name}.notes.yml")).exists():
        write_text(notes, draft_notes(catalog))
    schema = config.with_name(f"{config.stem}.schema.json")
    write_text(schema, json.dumps(json_schema(), indent=2) + "\n")
    text = TEMPLATE.format(
        schema=schema.name,
        off="" if copies_demo else "# ",
        inside="demo/" if copies_demo else "",
        plan="metric_to_sql" if copies_demo else "reflection",
        model="\n".join(f"    {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()),
        name=name,
        notes=notes.name,
        uri=json.dumps(uri := _uri(location, config.parent.resolve()), ensure_ascii=False),
    )
    write_text(config, text)
    flag = "" if config == Path("agent.yml") else f" --config {config}"
    if PASSWORD in uri:
        say(f"The password was not saved. Put it in the environment variable {PASSWORD}, encoded as in a URL.")
    say(f'Wrote {config}, {notes}, and {schema} for your editor. Next: text2sql ask{flag} "your question"')


def _uri(location: Path | str, folder: Path) -> str:
    if isinstance(location, str):
        return re.sub(r"(://[^:/@]*:)[^@]+(?=@)|([?&]password=)[^&]+", rf"\1\2${{{PASSWORD}}}", location)
    return os.path.relpath(location, folder) if location.is_relative_to(folder) else str(location)

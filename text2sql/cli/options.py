"""The flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Format(StrEnum):
    text = "text"
    json = "json"


Db = Annotated[
    str | None,
    Option(
        "--db",
        help="A database or data file, a folder, a URL, a namespace, or `demo`. Give it twice to ask across both.",
    ),
]
ConfigFile = Annotated[Path | None, Option("--config", help="The agent.yml to use. By default it is looked for.")]
PlanName = Annotated[str | None, Option("--plan", help="The plan to run. See `plans list`.")]
ModelName = Annotated[
    str | None, Option("--model", help="`local`, a name under `models:`, or a litellm name such as openai/gpt-4o.")
]
BaseUrl = Annotated[str | None, Option("--base-url", help="An OpenAI-compatible server, with --model openai/NAME.")]
Today = Annotated[str | None, Option("--today", metavar="DATE", help="Today's date, as YYYY-MM-DD.")]
Out = Annotated[Path | None, Option("--out", metavar="DIR", help="Write the answer's .sql, .csv and .json files here.")]
AsFormat = Annotated[Format, Option("--format", help="With json, nothing else goes to standard output.")]
Metrics = Annotated[Path | None, Option("--metrics", help="A file or folder of metric definitions.")]
Docs = Annotated[Path | None, Option("--docs", help="A file or folder of the team's documents.")]
Examples = Annotated[Path | None, Option("--examples", metavar="FILE", help="The file of verified examples.")]
Dbt = Annotated[Path | None, Option("--dbt", help="A dbt project's folder, or its manifest.json.")]
QueryLog = Annotated[Path | None, Option("--query-log", help="Past queries: SQL with semicolons, CSV or JSON Lines.")]
RunnerName = Annotated[str | None, Option("--runner", metavar="local|celery", help="With celery, workers do the runs.")]
Broker = Annotated[str | None, Option("--broker", metavar="URL", help="Redis, for Celery. Or set TEXT2SQL_BROKER.")]
Flows = Annotated[Path | None, Option("--flows", help="A .py or .json flow of your own, or a folder of them.")]
UserName = Annotated[str | None, Option("--user", help="Act under the roles of this user of agent.yml.")]
Trace = Annotated[bool, Option("--trace", help="Show each step, with its prompts and replies.")]

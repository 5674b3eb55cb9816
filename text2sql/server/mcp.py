"""Tools for a coding assistant. Only `ask` calls a model of ours."""

from collections.abc import Awaitable, Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations

from text2sql.answer.answer import Answer
from text2sql.awel.threads import applied, in_thread
from text2sql.errors import AccessDenied, ConfigError, Text2SQLError, suggest
from text2sql.run.request import read_day
from text2sql.server.runs import Runs
from text2sql.sql.describe import dialect_name

Json = dict[str, Any]

MAX_ROWS = 200
SHOWN = ("status", "sql", "columns", "error", "warnings", "dismissed", "repairs", "confidence", "run_id")
IN_WORDS = ("restated", "explanation", "assumptions", "clarify", "text", "from_example", "bytes_scanned", "ran_on")


def mcp_server(runs: Runs) -> MCPServer:
    service = runs.service
    names = f", one of: {', '.join(service.databases)}. The first is the default"
    if service.config.has_accounts:  # The text is the same for every user.
        names = ", by default the first database that you may use"
    instructions = (
        "Read-only access to databases. To write SQL yourself: find_tables, describe_table, check_sql, run_sql. "
        f"Each tool takes `db`{names}."
    )
    server = MCPServer("text2sql", version=version("text2sql"), instructions=instructions, log_level="WARNING")

    def tool(function: Callable[..., Json | Awaitable[Json]], is_read_only: bool = True) -> None:
        @wraps(function)
        async def reporting(**arguments: Any) -> Any:
            try:
                return await applied(lambda: function(**arguments))
            except Text2SQLError as error:  # The SDK withholds the message of any other kind.
                if isinstance(error, AccessDenied):
                    await in_thread(service.note_refusal, error)
                raise ToolError(str(error)) from error

        server.add_tool(reporting, annotations=ToolAnnotations(read_only_hint=is_read_only, destructive_hint=False))

    @tool
    async def ask(question: str, evidence: str = "", follows: str | None = None, db: str | None = None) -> Json:
        """Answers a question in plain language with this server's model. `follows` is an earlier answer's run_id."""
        db, earlier = await in_thread(runs.earlier, follows, db)
        agent = await in_thread(service.agent, db)
        request = agent.request(question, evidence=evidence, follows=earlier and earlier.answer)
        return _shown(await runs.answer(agent, request))

    async def choose(run_id: str, option: int, keep: bool = False) -> Json:
        """Takes an option, counted from 1, of an answer's `clarify`. `keep` offers it for the team's notes."""
        return _shown(await runs.choose(run_id, option, keep))

    tool(choose, is_read_only=False)

    @tool
    def find_tables(question: str, top: int = 10, db: str | None = None) -> Json:
        """Finds the tables, columns and stored values that a question needs, best first."""
        return service.agent(db).link(question, top=top).to_dict()

    @tool
    def describe_table(table: str, db: str | None = None) -> Json:
        """Gives a table's columns, keys, comments and contents, the SQL dialect, and the team's rules for queries."""
        view = service.agent(db).view
        catalog = view.catalog
        if not (found := catalog.table(table)):
            raise ConfigError(f"There is no table {table}. {suggest(table, (one.full_name for one in catalog))}")
        return {
            "dialect": dialect_name(catalog.dialect),
            "table": view.describe_table(found, profiled=True),
            "rules": list(catalog.rules),
        }

    @tool
    def check_sql(sql: str, db: str | None = None) -> Json:
        """Mends a query against the real schema and values, and lists what may still make its result wrong."""
        return service.agent(db).check(sql).to_dict()

    @tool
    async def run_sql(sql: str, db: str | None = None) -> Json:
        """Runs one SELECT as it is written. Anything that could write is refused."""
        return _shown(await (await in_thread(service.agent, db)).asql(sql))

    @tool
    async def query_metric(
        metrics: list[str] | None = None,
        group_by: list[str] | None = None,
        where: str = "",
        dates: str = "",
        today: str | None = None,
        db: str | None = None,
    ) -> Json:
        """Computes metrics from the team's definitions. With no metrics, it lists them and their dimensions.

        `group_by` has dimensions, or day, week, month, quarter or year. `where` is an SQL condition on dimensions.
        `dates` is a phrase, such as "last quarter" or "from 2025-01-01 to 2025-03-31".
        """
        agent = await in_thread(service.agent, db)
        defined, calendar = await in_thread(agent.view.metrics), agent.view.calendar
        if not metrics:
            return {"metrics": await in_thread(defined.describe)}
        day = read_day(today) or calendar.today()
        sql = await in_thread(defined.compile_named, metrics, group_by or [], where, dates, day, calendar)
        return _shown(await agent.asql(sql))

    return server


def over_http(runs: Runs, max_body: int) -> StreamableHTTPSessionManager:
    """It keeps no session, so each call runs for its own sender, on any server. The gate has checked the host."""
    server = mcp_server(runs)
    server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=max_body,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    return server.session_manager


def _shown(answer: Answer) -> Json:
    """Without the trace, and with few enough rows for a model's context."""
    data = answer.to_dict()
    return (
        {key: data[key] for key in (*SHOWN, *IN_WORDS)}
        | _cut(data)
        | {"sections": [one | _cut(one) for one in data["sections"]]}
    )


def _cut(table: Json) -> Json:
    return {"rows": table["rows"][:MAX_ROWS], "truncated": table["truncated"] or len(table["rows"]) > MAX_ROWS}

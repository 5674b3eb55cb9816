import json
import os

from conftest import command
from mcp import Client, StdioServerParameters


async def test_every_tool_through_the_sdks_client(server):
    server.replies = ["SELECT count(*) FROM regions"]
    program, *arguments = command("mcp", "--db", "demo", *server.flags)
    async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:

        async def call(name, **given):
            result = await client.call_tool(name, given)
            return result.content[0].text if result.is_error else json.loads(result.content[0].text)

        assert len((await client.list_tools()).tools) == 7
        assert (await call("find_tables", question="refunds by reason"))["tables"][0] == "refunds"
        assert "order_date" in (await call("describe_table", table="orders"))["table"]
        assert "Did you mean 'orders'" in await call("describe_table", table="order")
        assert (await call("check_sql", sql="SELECT nmae FROM regions"))["sql"] == "SELECT name FROM regions"
        assert (await call("run_sql", sql="DROP TABLE orders"))["status"] == "refused"
        assert (await call("run_sql", sql="SELECT * FROM orders"))["truncated"]
        assert "no database" in await call("run_sql", sql="SELECT 1", db="other.db")
        assert "revenue" in [one["name"] for one in (await call("query_metric"))["metrics"]]
        asked = {"metrics": ["revenue"], "group_by": ["quarter"], "where": "region = 'North'", "dates": "in 2024"}
        assert len((await call("query_metric", **asked))["rows"]) == 4
        assert "not an SQL condition" in await call("query_metric", metrics=["revenue"], where="1 ORDER BY 1")
        assert server.requests == []
        assert (answer := await call("ask", question="How many regions?"))["rows"] == [[4]]
        assert "is about the database demo" in await call("ask", question="Now?", follows=answer["run_id"], db="other")

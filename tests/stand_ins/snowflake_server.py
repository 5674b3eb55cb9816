"""fakesnow's server, with what it lacks: EXPLAIN, a time limit, a limit on rows and a cancel. Arguments: port, folder.

It runs in an environment of its own, since fakesnow pins other versions than we do. `/log` lists the requests.
"""

import asyncio
import gzip
import json
import sys
from importlib import import_module

import sqlglot
import uvicorn
from fakesnow.instance import FakeSnow
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]
server = import_module("fakesnow.server")  # A function of the package has the same name.
server.shared_fs = FakeSnow(db_path=FOLDER)
log, running = [], {}


async def body_of(request):
    body = await request.body()
    return json.loads(gzip.decompress(body) if request.headers.get("Content-Encoding") == "gzip" else body)


def with_body(request, body):
    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode()}

    headers = [(name, value) for name, value in request.scope["headers"] if name != b"content-encoding"]
    return Request(request.scope | {"headers": headers}, receive)


async def login(request):
    log.append({"session": (await body_of(request))["data"]["SESSION_PARAMETERS"]})
    return await server.login_request(request)


async def query(request):
    body, id = await body_of(request), request.query_params["requestId"]
    sql, given = body["sqlText"], body.get("parameters", {})
    log.append({"sql": sql, "parameters": given, "reads": not body.get("describeOnly")})
    if sql.startswith("EXPLAIN USING JSON"):
        log[-1]["reads"] = False
        size = 10**12 if "BIG" in sql.upper() else 1024
        body["sqlText"] = f"SELECT '{json.dumps({'GlobalStats': {'bytesAssigned': size}})}'"
    elif (most := given.get("ROWS_PER_RESULTSET")) and isinstance(
        tree := sqlglot.parse_one(sql, "snowflake"), sqlglot.exp.Query
    ):
        body["sqlText"] = sql if tree.args.get("limit") else f"{sql}\nLIMIT {most}"
    running[id] = engine = server.to_conn(server.to_token(request))._duck_conn
    timer = asyncio.get_running_loop().call_later(given.get("STATEMENT_TIMEOUT_IN_SECONDS", 600), engine.interrupt)
    try:
        response = await server.query_request(with_body(request, body))
    finally:
        timer.cancel()
        del running[id]
    if response.status_code == 500:  # The connector would send it again.
        return JSONResponse({"success": False, "code": "000604", "message": "SQL execution canceled", "data": {}})
    return response


async def abort(request):
    if engine := running.get((await body_of(request))["requestId"]):
        engine.interrupt()
    return JSONResponse({"success": True})


server.app.router.routes[:0] = [
    Route("/session/v1/login-request", login, methods=["POST"]),
    Route("/queries/v1/query-request", query, methods=["POST"]),
    Route("/queries/v1/abort-request", abort, methods=["POST"]),
    Route("/log", lambda _: JSONResponse({"log": log, "running": list(running)})),
]
uvicorn.run(server.app, host="127.0.0.1", port=PORT, log_level="critical")

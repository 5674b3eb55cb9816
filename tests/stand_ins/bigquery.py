"""The part of BigQuery's REST API (v2) that we use, after its reference, over DuckDB. Arguments: port, folder.

A data set is a schema. `/admin` runs DuckDB's SQL, and `/log` lists the jobs.
"""

import base64
import datetime as dt
import sys
import threading
from typing import Annotated

import duckdb
import sqlglot
import uvicorn
from fastapi import Body, FastAPI
from fastapi.responses import JSONResponse
from sqlglot import exp

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]
TYPES = {
    **dict.fromkeys(["integer", "bigint", "hugeint"], "INTEGER"),
    **{"varchar": "STRING", "double": "FLOAT", "decimal": "NUMERIC", "blob": "BYTES", "timestamp": "DATETIME"},
    "timestamp with time zone": "TIMESTAMP",
}
PROJECT = "/bigquery/v2/projects/{project}"
db, jobs, app = duckdb.connect(f"{FOLDER}/data.duckdb"), {}, FastAPI()


def rows(sql, *parameters):
    return db.cursor().execute(sql, parameters).fetchall()


def failure(status, reason, message):
    error = {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}
    return JSONResponse({"error": error}, status)


def field(name, kind):
    if kind.id == "list":
        return field(name, kind.children[0][1]) | {"mode": "REPEATED"}
    if kind.id == "struct":
        return {"name": name, "type": "RECORD", "fields": [field(*child) for child in kind.children]}
    return {"name": name, "type": TYPES.get(kind.id, kind.id.upper())}


def cell(value):
    match value:
        case None:
            return {"v": None}
        case list():
            return {"v": list(map(cell, value))}
        case dict():
            return {"v": {"f": list(map(cell, value.values()))}}
        case bytes():
            return {"v": base64.b64encode(value).decode()}
        case dt.datetime() if value.tzinfo:
            return {"v": str(round(value.timestamp() * 1e6))}
        case dt.date():
            return {"v": value.isoformat()}
    return {"v": str(value).lower() if isinstance(value, bool) else str(value)}


class Job:
    def __init__(self, resource):
        self.resource, settings = resource, resource["configuration"]
        self.connection, self.done, self.error = db.cursor(), threading.Event(), None
        if default := settings["query"].get("defaultDataset"):
            self.connection.execute(f"USE {default['datasetId']}")
        tree, *others = sqlglot.parse(settings["query"]["query"], "bigquery")
        tables = {table.name for table in tree.find_all(exp.Table)}
        size = str(sum(10**12 if name == "big" else 1024 for name in tables))
        kind = "SCRIPT" if others else "SELECT" if isinstance(tree, exp.Query) else tree.key.upper()
        resource["statistics"] = {"query": {"statementType": kind, "totalBytesProcessed": size}}
        if kind == "SELECT":
            self.sql = tree.sql("duckdb")
            relation = self.connection.sql(self.sql)
            self.fields = list(map(field, relation.columns, relation.types))
        if settings.get("dryRun"):
            self.done.set()
        elif kind != "SELECT":
            self.connection.execute(";".join(one.sql("duckdb") for one in (tree, *others)))
            self.done.set()
        else:
            resource["statistics"]["query"]["totalBytesBilled"] = str(max(int(size), 10 * 2**20 * len(tables)))
            self.timer = threading.Timer(int(settings.get("jobTimeoutMs", 600_000)) / 1000, self.connection.interrupt)
            self.timer.start()
            threading.Thread(target=self.run).start()

    def run(self):
        """The first page. The rest is read as it is asked for."""
        try:
            texts = (
                f"format('{{}}-{{}} {{}} {{}}:0:0', year(#{n}), month(#{n}), day(#{n}), hour(#{n}))"
                if one["type"] == "INTERVAL"
                else f"#{n}"
                for n, one in enumerate(self.fields, 1)
            )
            self.connection.execute(f"SELECT {', '.join(texts)} FROM ({self.sql})")
            self.page = self.connection.fetchmany(1000)
        except duckdb.Error as error:
            self.error = "Job execution was cancelled" if isinstance(error, duckdb.InterruptException) else str(error)
        self.timer.cancel()
        self.done.set()

    def shown(self):
        status = {"state": "DONE" if self.done.is_set() else "RUNNING"}
        if self.error:
            status["errorResult"] = {"reason": "stopped", "message": self.error}
        return self.resource | {"status": status}


@app.post("/admin")
def admin(sql: Annotated[str, Body(embed=True)]):
    return rows(sql)


@app.get("/log")
def log():
    return [job.shown() for job in jobs.values()]


@app.get(f"{PROJECT}/datasets")
def datasets(project: str):
    names = rows("SELECT schema_name FROM duckdb_schemas() WHERE NOT internal")
    return {"datasets": [{"datasetReference": {"projectId": project, "datasetId": name}} for (name,) in names]}


@app.get(f"{PROJECT}/datasets/{{dataset}}/tables")
def tables(project: str, dataset: str):
    found = rows("SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = ?", dataset)
    return {
        "tables": [
            {"tableReference": reference(project, dataset, name), "type": kind.removeprefix("BASE ")}
            for name, kind in found
        ]
    }


def reference(project, dataset, name):
    return {"projectId": project, "datasetId": dataset, "tableId": name}


@app.get(f"{PROJECT}/datasets/{{dataset}}/tables/{{name}}")
def table(project: str, dataset: str, name: str):
    own = f"WHERE schema_name = '{dataset}' AND table_name = '{name}'"
    columns = rows(f"SELECT column_name, data_type, comment FROM duckdb_columns() {own}")
    fields = [field(one, duckdb.sqltype(kind)) | {"description": said} for one, kind, said in columns]
    found = {"tableReference": reference(project, dataset, name), "schema": {"fields": fields}, "tableConstraints": {}}
    for comment, count in rows(f"SELECT comment, estimated_size FROM duckdb_tables() {own}"):
        found |= {"description": comment, "numRows": str(count), "lastModifiedTime": str(count)}
    for kind, columns, target, others in rows(
        "SELECT constraint_type, constraint_column_names, referenced_table, referenced_column_names "
        f"FROM duckdb_constraints() {own}"
    ):
        if kind == "PRIMARY KEY":
            found["tableConstraints"]["primaryKey"] = {"columns": columns}
        elif kind == "FOREIGN KEY":
            pairs = [{"referencingColumn": a, "referencedColumn": b} for a, b in zip(columns, others, strict=True)]
            key = {"name": "key", "referencedTable": reference(project, dataset, target), "columnReferences": pairs}
            found["tableConstraints"]["foreignKeys"] = [key]
    return found


@app.post(f"{PROJECT}/jobs")
def insert(resource: dict):
    try:
        job = jobs[resource["jobReference"]["jobId"]] = Job(resource)
    except (duckdb.Error, sqlglot.ParseError) as error:
        return failure(400, "invalidQuery", str(error))
    return job.shown()


@app.get(f"{PROJECT}/jobs/{{id}}")
def get(id: str):
    return jobs[id].shown()


@app.post(f"{PROJECT}/jobs/{{id}}/cancel")
def cancel(id: str):
    jobs[id].connection.interrupt()
    return {"job": jobs[id].shown()}


@app.get(f"{PROJECT}/queries/{{id}}")
def results(id: str, maxResults: int = 1000, timeoutMs: int = 10_000):
    job = jobs[id]
    found = {"jobReference": job.resource["jobReference"], "jobComplete": job.done.wait(timeoutMs / 1000)}
    if job.error:
        return failure(400, "stopped", job.error)
    if not found["jobComplete"]:
        return found
    job.page += job.connection.fetchmany(max(maxResults + 1 - len(job.page), 1))
    page, job.page = job.page[:maxResults], job.page[maxResults:]
    found |= {"schema": {"fields": job.fields}, "totalRows": str(len(page) + len(job.page))}
    return found | {"rows": [{"f": list(map(cell, row))} for row in page]} | ({"pageToken": "next"} if job.page else {})


uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="critical")

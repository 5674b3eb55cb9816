"""Flows for `text2sql serve --db demo --flows workflows/examples/flows`. They use the default model."""

import datetime as dt
import operator
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from text2sql import Text2SQL
from text2sql.awel import (
    DAG,
    EventTrigger,
    FilterOperator,
    HttpTrigger,
    MapOperator,
    ReduceOperator,
    ScheduleTrigger,
    StreamifyAbsOperator,
)

FOLDER = Path("reports")
DOCUMENTS = FOLDER / "documents"
DOCUMENTS.mkdir(parents=True, exist_ok=True)
shop = Text2SQL("demo", docs=DOCUMENTS)


class Export(MapOperator[dt.datetime, str]):
    """Writes the answer to the flow's saved question into a folder for the day."""

    async def map(self, due: dt.datetime) -> str:
        question = self.current_dag_context.variables["question"]
        answer = await shop.aask(question, plan="metric_to_sql", today=due, out=FOLDER / f"{due:%Y-%m-%d}")
        if answer.error:
            raise RuntimeError(answer.error)
        return answer.run_id


with DAG("each_morning", variables={"question": "Revenue by region yesterday"}) as each_morning:
    ScheduleTrigger("0 7 * * *", "Europe/Paris") >> Export(retries=2, retry_delay=60, timeout=900)


class Document(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,60}$")
    text: str


def keep(document: Document) -> None:
    (DOCUMENTS / f"{document.name}.md").write_text(document.text, encoding="utf-8")


with DAG("new_document") as new_document:
    EventTrigger("/documents", Document) >> MapOperator(keep) >> MapOperator(lambda _: shop.index_documents())


class Queries(BaseModel):
    queries: list[str]


class Each(StreamifyAbsOperator[Queries, str]):
    async def streamify(self, body: Queries) -> AsyncIterator[str]:
        for query in body.queries:
            yield query


def check(query: str) -> dict[str, Any]:
    return shop.check(query).to_dict()


# Sends each query that has a finding as soon as it is checked.
with DAG("review") as review:
    trigger = HttpTrigger("/{dag_id}", "POST", Queries, streaming_response=True)
    trigger >> Each() >> MapOperator(check) >> FilterOperator(lambda checked: checked["findings"])

with DAG("count_findings") as count_findings:
    counts: MapOperator[str, int] = (
        HttpTrigger("/{dag_id}", "POST", Queries) >> Each() >> MapOperator(lambda sql: len(check(sql)["findings"]))
    )
    counts >> ReduceOperator(operator.add, initial=0)

"""The one interface that programs and every front end use."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from text2sql.awel.threads import run_sync
from text2sql.events import Listener, ignore
from text2sql.llm.model import Model
from text2sql.plans.config import find_config
from text2sql.plans.models import Models
from text2sql.plans.namespaces import choose_namespace, open_named
from text2sql.plans.pipeline import Pipeline
from text2sql.plans.setup import root_scope
from text2sql.run.answer import Answer
from text2sql.run.state import new_task


class Text2SQL:
    """One database and its settings. It keeps nothing of a question, so threads and tasks can share it.

    `db` is a file, a URL, a namespace of the configuration, or "demo". `nodes` overrides the file's
    section of that name, and `models` gives ready models that stand in for its entries.
    """

    def __init__(
        self,
        db: str | Path | None = None,
        model: str | Model | None = None,
        *,
        plan: str | None = None,
        config: str | Path | None = None,
        base_url: str | None = None,
        nodes: Mapping[str, Mapping[str, Any]] | None = None,
        models: Mapping[str, Model] | None = None,
    ) -> None:
        file = find_config(config)
        ready = dict(models or {})
        if isinstance(model, Model):
            ready[model.name] = model
            model = model.name
        scope = root_scope(file, choose_namespace(db, file)[0], model, base_url, plan, nodes)
        self._pipeline = Pipeline(open_named(db, file), scope, Models(ready))

    def ask(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        listener: Listener = ignore,
    ) -> Answer:
        """Raises ConfigError for a mistake in the call or the settings. Any other failure is in the answer."""
        return run_sync(self.aask(question, evidence=evidence, today=today, plan=plan, out=out, listener=listener))

    async def aask(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        listener: Listener = ignore,
    ) -> Answer:
        return await self._pipeline.answer(new_task(question, evidence, today), plan, out, listener)

    def sql(self, query: str, *, out: str | Path | None = None) -> Answer:
        """Runs a query as it is written, behind the same defences."""
        return run_sync(self.asql(query, out=out))

    async def asql(self, query: str, *, out: str | Path | None = None) -> Answer:
        return await self._pipeline.run_query(query, out)

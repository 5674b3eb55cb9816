"""The operators of an exported plan, and `Ask` for any flow. `Text2SQL` is the resource that they are given."""

import datetime as dt
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, model_validator

from text2sql.answer.answer import answer_from
from text2sql.api import Text2SQL
from text2sql.awel import JoinOperator, MapOperator, OperatorCategory, register_resource
from text2sql.base.entries import Entry
from text2sql.config.file import Config
from text2sql.plans.compile import Compiler, enter_branch, join_branches
from text2sql.plans.pipeline import run_graph
from text2sql.plans.plan import Plan, check_step
from text2sql.run.state import State, new_task

register_resource(Text2SQL, "text2sql.Text2SQL")

RUN = "text2sql.run"
_compilers: WeakKeyDictionary[Any, Compiler] = WeakKeyDictionary()


class Question(BaseModel):
    question: str
    evidence: str = ""
    today: dt.date | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"question": data} if isinstance(data, str) else data


class Ask(MapOperator[Question, dict[str, Any]]):
    """Answers a question with a whole plan, and gives the answer as JSON data."""

    _operator_category = OperatorCategory.DATABASE

    def __init__(self, agent: Text2SQL, plan: str | None = None, out: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._agent, self._plan, self._out = agent, plan, out

    async def map(self, given: Question) -> dict[str, Any]:
        asked = Question.model_validate(given).model_dump()
        return (await self._agent.aask(**asked, plan=self._plan, out=self._out)).to_dict()


class Start(MapOperator[Question, State]):
    """Begins a run."""

    def __init__(self, agent: Text2SQL, plan: str = "", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._pipeline, self._plan = agent._pipeline, plan

    async def map(self, given: Question) -> State:
        asked, run = Question.model_validate(given), self._pipeline.new_run()
        run.plan = self._plan
        await self.current_dag_context.save_to_share_data(RUN, run, overwrite=True)
        task = new_task(asked.question, asked.evidence, asked.today or self._pipeline.calendar.today())
        return await self._pipeline.first_state(State(task=task))


class Step(MapOperator[State, State]):
    """One node, under the settings of the plans that it is `within`, and then its own."""

    def __init__(
        self,
        agent: Text2SQL,
        node: str,
        within: Sequence[str] = (),
        settings: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        pipeline, own = agent._pipeline, Config()
        own.nodes = own.read_nodes(Entry.of({node: settings} if settings else {}), pipeline.scope.agents)
        # The steps of one flow share a compiler, since the schema is linked for the roomiest of their models.
        compiler = _compilers.setdefault(self.dag or self, Compiler(pipeline.db, pipeline.models))
        self._graph = compiler.graph(Plan(node, (check_step(node, within, pipeline.scope, own),)), spliced=False)

    async def map(self, state: State) -> State:
        return await run_graph(self._graph, state, await self.current_dag_context.get_from_share_data(RUN))


class Branch(MapOperator[State, State]):
    """Begins one of several parallel branches."""

    def __init__(self, name: str, **kwargs: Any) -> None:
        super().__init__(enter_branch(name, spliced=False), **kwargs)


class Join(JoinOperator[State]):
    """Takes the state from before the branches, and then each branch's."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(join_branches, **kwargs)


class Finish(MapOperator[State, dict[str, Any]]):
    """Gives the run's answer as JSON data."""

    async def map(self, state: State) -> dict[str, Any]:
        return answer_from(state, await self.current_dag_context.get_from_share_data(RUN)).to_dict()

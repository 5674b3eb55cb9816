"""The operators of an exported plan, and `Ask` for any flow. `Text2SQL` is the resource that they are given."""

import datetime as dt
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, model_validator

from text2sql.api import Text2SQL
from text2sql.awel import JoinOperator, MapOperator, OperatorCategory, register_resource
from text2sql.plans.compile import Compiler, enter_branch, join_branches
from text2sql.run.request import RunRequest, new_task
from text2sql.run.state import State
from text2sql.session import Session

register_resource(Text2SQL, "text2sql.Text2SQL")

SESSION = "text2sql.session"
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
        self._agent, self._plan = agent, plan

    async def map(self, given: Question) -> State:
        asked = Question.model_validate(given)
        task = new_task(asked.question, asked.evidence, asked.today or self._agent.view.calendar.today())
        session = self._agent.session(RunRequest(task=task, plan=self._plan))
        await session.admit()
        await self.current_dag_context.save_to_share_data(SESSION, session, overwrite=True)
        return await session.first_state()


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
        plans = agent.resources.plans
        # The steps of one flow share a compiler, since the schema is linked for the roomiest of their models.
        compiler = _compilers.setdefault(self.dag or self, plans.compiler())
        self._graph = compiler.graph(plans.one_step(node, within, settings))

    async def map(self, state: State) -> State:
        session: Session = await self.current_dag_context.get_from_share_data(SESSION)
        return await session.run_graph(self._graph, state, session.view)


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
        session: Session = await self.current_dag_context.get_from_share_data(SESSION)
        return (await session.put_on_record(session.answer_from(state))).to_dict()

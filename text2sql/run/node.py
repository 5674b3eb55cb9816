"""The base of every step of a plan, built in or a user's."""

import hashlib
import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from text2sql.awel import DAG, MapOperator
from text2sql.awel.runner import current_visit
from text2sql.awel.threads import in_thread
from text2sql.base.events import Event
from text2sql.base.frozen import Frozen
from text2sql.base.tokens import estimate_tokens
from text2sql.db.database import Database
from text2sql.errors import ConfigError, ModelError, PromptTooLong, QueryError, UnreadableDatabase
from text2sql.knowledge.embeddings import Embedder, load_embedder
from text2sql.knowledge.linking import link_schema
from text2sql.llm.model import Message, Model, Reply, Request
from text2sql.run.calls import call_with_room
from text2sql.run.execution import run_attempt
from text2sql.run.prompt import Prompt
from text2sql.run.state import Attempt, Failure, State
from text2sql.run.step import Step
from text2sql.run.trace import Run, current_run, current_step
from text2sql.sql.describe import dialect_name
from text2sql.sql.extract import extract_sql, unanswerable_reason

FROM_STATE = ("notes", "dates", "passages", "examples")
OF_THE_DATABASE = ("dialect", "schema", "raw_schema", "values")
OF_THE_TASK = ("question", "evidence", "today", "history")
PROMPT_VARIABLES = ("attempts", "parts", "model_profile", "is_small", *OF_THE_TASK, *OF_THE_DATABASE, *FROM_STATE)


class NodeSettings(Frozen):
    model: str | None = Field(None, description="A name under `models`, or a model's own name.")
    prompt: Path | None = Field(None, description="A Jinja template that replaces the node's prompt.")
    temperature: float | None = Field(None, ge=0, description="Overrides the model's.")


@dataclass(frozen=True)
class Resources:
    """What a node works with. None of it belongs to one run."""

    db: Database
    model: Callable[[], Model]
    schema_tokens: Callable[[], int]
    """How much schema the plan's roomiest model reads."""
    settings_of: Callable[[str], Any]
    prompt: Prompt | None
    strategies: Mapping[str, DAG]


class Node(MapOperator[State, State]):
    """Subclass it and write `async def map(self, state) -> State`. One instance serves many runs at once."""

    Settings: ClassVar[type[NodeSettings]] = NodeSettings
    requires: ClassVar[tuple[str, ...]] = ()
    """What an earlier step must provide, such as "schema" or "query"."""
    provides: ClassVar[tuple[str, ...]] = ()
    template: ClassVar[str | None] = None
    """The default prompt's file name, beside the class's own file."""
    template_variables: ClassVar[tuple[str, ...]] = ()
    """What `ask` is given, beyond the variables that every prompt has."""

    splices: ClassVar[tuple[str, ...]] = ()
    """The strategies of `reflection_nodes` that this node may splice in."""
    is_last: ClassVar[bool] = False
    """It ends the plan, and runs even after a failure."""

    def __init__(self, name: str, settings: NodeSettings, resources: Resources, spliced: bool = False) -> None:
        super().__init__()
        self.name = name
        self.settings: Any = settings
        self.db = resources.db
        self._resources = resources
        self._spliced = spliced

    @classmethod
    def splices_with(cls, settings: Any) -> tuple[str, ...]:
        """Override it if the settings decide what may be spliced in."""
        return cls.splices

    @classmethod
    def provides_with(cls, settings: Any) -> tuple[str, ...]:
        """Override it if the settings decide what it provides."""
        return cls.provides

    @classmethod
    def load_prompt(cls, settings: NodeSettings) -> Prompt | None:
        owner = next(base for base in cls.__mro__ if "template" in vars(base))
        folder = Path(inspect.getfile(owner)).parent
        path = settings.prompt or (folder / cls.template if cls.template else None)
        return Prompt(path, [folder], PROMPT_VARIABLES + cls.template_variables) if path else None

    @property
    def model(self) -> Model:
        return self._resources.model()

    @property
    def schema_tokens(self) -> int:
        return self.model.schema_tokens if self.settings.model else self._resources.schema_tokens()

    @property
    def run(self) -> Run:
        return current_run.get()

    def settings_of(self, node: str) -> Any:
        """Another node's settings, as they hold at this place in the plan."""
        return self._resources.settings_of(node)

    def report(self, summary: str) -> None:
        """Says in the trace what this step did."""
        current_step.get().summary = summary

    async def ask(
        self,
        state: State,
        *,
        wants_sql: bool = False,
        history: Sequence[Message] = (),
        tools: Sequence[dict[str, Any]] = (),
        **variables: Any,
    ) -> Reply:
        """Sends the node's prompt, then `history`. A prompt that is too long is shrunk, never sent again."""
        request = Request(
            messages=(*self._messages(state, variables), *history),
            temperature=self.settings.temperature,
            tools=tuple(tools),
            wants_sql=wants_sql,
            variant=state.branch,
        )
        while True:
            try:
                return await call_with_room(self.model, request)
            except PromptTooLong:
                state = await self._shrunk(state)
                smaller = request.replace(messages=(*self._messages(state, variables), *history))
                if len(smaller.text) >= len(request.text):
                    raise
                request = smaller

    def for_prompt(self, attempt: Attempt) -> Attempt:
        """Without cell values, if the namespace keeps those from the model."""
        return attempt if self.db.options.share_values else attempt.without_values()

    def attempt_from(self, reply: Reply) -> Attempt | None:
        """The query in a reply, if it has one."""
        sql = extract_sql(reply.text, self.db.known_catalog)
        return Attempt(sql=sql, origin=self.name) if sql else None

    def taking(self, reply: Reply, state: State) -> State | None:
        """The state with the reply's query, or ended because the data cannot answer. None if it says neither."""
        if attempt := self.attempt_from(reply):
            return state.with_attempt(attempt)
        reason = unanswerable_reason(reply.text)
        return state.replace(failure=Failure(message=reason, status="unanswerable")) if reason else None

    async def with_schema(self, state: State) -> State:
        """Links the schema, if no earlier step has."""
        if state.linked:
            return state
        return state.replace(linked=await in_thread(link_schema, self.db, state.task.text, self.model.schema_tokens))

    async def embedder(self, state: State) -> tuple[State, Embedder | None]:
        """None, and a warning, if the embedding model cannot be had."""
        before = time.monotonic()
        try:
            return state, await in_thread(load_embedder, self.run.listener)
        except ModelError as error:
            return state.with_warning(str(error)), None
        finally:
            self.run.budget.stop_clock_since(before)

    async def execute(self, attempt: Attempt) -> Attempt:
        """The attempt with its result or error, and its findings."""
        return await run_attempt(attempt, self.db, self.settings_of("execute_sql"), self.run.budget)

    async def settle(self, state: State) -> State:
        """Runs the latest query if it has not run. Of several candidates, the first that works goes on."""
        if not state.candidates:
            return state.with_last(await self.execute(state.attempts[-1])) if state.attempts else state
        tried = []
        for candidate in state.candidates:
            tried.append(await self.execute(candidate))
            if tried[-1].is_clean:
                break
        first_best = max(tried, key=lambda attempt: attempt.standing)
        others = (attempt for attempt in tried if attempt is not first_best)
        return state.replace(attempts=(*state.attempts, *others, first_best), candidates=())

    def follow(self, state: State, strategy: str) -> State:
        """Splices a strategy's nodes in after this one. Return the state that it gives."""
        self.splice(self._resources.strategies[strategy])
        current_step.get().strategy = strategy
        return state.replace(strategies=(*state.strategies, strategy))

    async def _run(self, inputs: list[Any]) -> State:
        state: State = inputs[0]
        if state.failure and not self.is_last:
            return state
        run = self.run
        id = hashlib.sha256(ascii((self.name, state.branch, state.after)).encode()).hexdigest()[:12]
        finished = run.journal.finished_step(id, state)
        step = finished[0] if finished else self._new_step(id, state)
        run.steps.append(step)
        run.listener(Event("step", self.name, step=step.to_dict()))
        if finished:
            after = finished[1]
            for call in step.calls:
                run.budget.restore(call.reply)
            if step.strategy and step.strategy in self._resources.strategies:
                self.splice(self._resources.strategies[step.strategy])
        else:
            after = (await self._work(step, state)).replace(after=(id,))
            # A step that failed is tried again on resuming. So is one that spliced in a graph of its own making.
            own = current_visit.get()
            if not (self.is_last or step.error) and own and len(own.splices) == bool(step.strategy):
                run.journal.write_step(step, state, after)
        run.listener(Event("done", self.name, step=step.to_dict()))
        return after

    def _new_step(self, id: str, state: State) -> Step:
        round = len(state.strategies) if self._spliced else 0
        return Step(self.name, state.branch, round, id=id, after=state.after, started=time.time(), input=state.brief)

    async def _work(self, step: Step, state: State) -> State:
        token, started = current_step.set(step), time.monotonic()
        try:
            after = await super()._run([state])
            if not isinstance(after, State):
                raise ConfigError(f"The node {self.name} must return a State, not {type(after).__name__}.")
        except (ModelError, QueryError, UnreadableDatabase) as error:
            after, self.run.journal.is_held_up = state.failed(str(error)), True
        except ConfigError:
            raise
        except Exception as error:  # A fault in one node must not cost the other branches' work.
            self.run.journal.is_held_up = True
            frame = inspect.trace(0)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            after = state.failed(f"The node {self.name} raised {type(error).__name__} at {where}: {error}")
        finally:
            step.seconds = round(time.monotonic() - started, 4)
            current_step.reset(token)
        if after.failure and not state.failure:
            step.error = after.failure.message
        if after.attempts and not any(after.attempts[-1].sql is old.sql for old in state.attempts):
            step.sql = after.attempts[-1].sql
        return after

    def _messages(self, state: State, variables: dict[str, Any]) -> tuple[Message, ...]:
        if self._resources.prompt is None:
            raise ConfigError(f"The node {self.name} has no prompt. Give its class a `template`.")
        linked, catalog = state.linked, self.db.known_catalog
        shared = {
            **vars(state.task),
            "dialect": dialect_name(self.db.dialect),
            "schema": linked.text(catalog) if linked else "",
            "raw_schema": linked.replace(raw=True).text(catalog) if linked else "",
            "values": linked.values if linked else (),
            **{name: getattr(state, name) for name in FROM_STATE},
            "model_profile": self.model.profile,
            "is_small": not self.model.profile.follows_rules,
            "attempts": [self.for_prompt(attempt) for attempt in state.attempts if attempt.has_run],
            "parts": [part.replace(answer=part.answer and self.for_prompt(part.answer)) for part in state.parts],
        }
        return self._resources.prompt.render(shared | variables)

    async def _shrunk(self, state: State) -> State:
        state = state.replace(attempts=state.attempts[-1:])
        if not state.linked:
            return state
        room = estimate_tokens(state.linked.text(self.db.known_catalog)) // 2
        text = state.task.text
        return state.replace(linked=await in_thread(lambda: link_schema(self.db, text, room, examples=False)))

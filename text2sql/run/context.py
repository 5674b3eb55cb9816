"""What a node is handed for one step of one run."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from text2sql.awel import DAG
from text2sql.awel.threads import in_thread, in_thread_until_cancelled
from text2sql.base.events import Listener
from text2sql.base.tokens import estimate_tokens
from text2sql.errors import ConfigError, ModelError, PromptTooLong, QueryError, suggest
from text2sql.knowledge.embeddings import Embedder, load_embedder
from text2sql.language.detection import is_english
from text2sql.llm.model import Message, Model, Reply, Request
from text2sql.llm.profiles import CAPABLE, ModelProfile
from text2sql.run.attempt import Attempt
from text2sql.run.calls import call_with_room
from text2sql.run.columns import with_exact_columns
from text2sql.run.execution import guard_attempt, run_attempt
from text2sql.run.prompt import Prompt
from text2sql.run.prose import KnownNumbers
from text2sql.run.remarks import read_reply
from text2sql.run.run import Run
from text2sql.run.sections import Section
from text2sql.run.state import State
from text2sql.run.step import StepRecord
from text2sql.run.sureness import sureness_of
from text2sql.run.variables import prompt_variables
from text2sql.source.settings import SourceSettings
from text2sql.source.view import View
from text2sql.sql.extract import unanswerable_reason, without_thoughts

MOST_TOOL_OUTPUT = 2000
PROBE_ROWS = 20
PROBE_SECONDS = 5.0
TRANSLATE = """Translate the answer into the language of the question. Keep each number, name and date. Reply with the \
translation alone.

Question: {question}
Answer: {text}"""


@dataclass(frozen=True)
class Strategy:
    """An entry of `reflection_nodes`."""

    description: str
    graph: DAG


@dataclass(frozen=True)
class Placement:
    """What its place in a plan gives a node. None of it belongs to one run."""

    model: Callable[[], Model]
    temperature: float | None
    readers: Callable[[], Sequence[Model]]
    """The models for which it links the schema: its own if it names one, and else all of the plan's."""
    source_settings: SourceSettings
    prompt: Prompt | None
    strategies: Mapping[str, Strategy]
    is_spliced: bool


class RunContext:
    def __init__(
        self, placement: Placement, view: View, run: Run, step: StepRecord, splice: Callable[[DAG], None], start: State
    ) -> None:
        self.view = view.with_settings(placement.source_settings)
        """The data source, as the caller may see it."""
        self.strategies = placement.strategies
        """Those that the node may `follow`."""
        self.run = run
        self._placement, self._step, self._splice = placement, step, splice
        self._start = start

    @property
    def listener(self) -> Listener:
        return self.run.listener

    def report(self, summary: str) -> None:
        """Says in the trace what this step did."""
        self._step.summary = str(summary)

    def report_tool(self, name: str, arguments: str, output: str) -> None:
        self._step.tools.append({"name": name, "arguments": arguments, "output": output[:MOST_TOOL_OUTPUT]})

    # The model.

    @property
    def model(self) -> Model:
        return self._placement.model()

    @property
    def profile(self) -> ModelProfile:
        return self.model.profile

    @property
    def schema_tokens(self) -> int:
        """How much schema the node's own model reads, if it names one, and else the plan's roomiest."""
        return max((reader.schema_tokens for reader in self._placement.readers()), default=CAPABLE.schema_tokens)

    @property
    def wants_profile(self) -> bool:
        """Whether any of those models reads the facts of the data's profile."""
        return any(reader.profile.reads_profile for reader in self._placement.readers())

    @property
    def wants_examples(self) -> bool:
        """Whether any of those models needs worked examples in place of rules."""
        return any(not reader.profile.follows_rules for reader in self._placement.readers())

    async def call_model(
        self,
        state: State,
        *,
        wants_sql: bool = False,
        history: Sequence[Message] = (),
        tools: Sequence[dict[str, Any]] = (),
        reply_schema: dict[str, Any] | None = None,
        temperature: float | None = None,
        **variables: Any,
    ) -> Reply:
        """Sends the node's prompt, then `history`. A prompt that is too long is shrunk, never sent again.

        `temperature` replaces the node's setting.
        """
        prompt = self._render(state, variables)
        request = Request(
            messages=(*prompt, *history),
            example_messages=max(len(prompt) - 2, 0),
            temperature=self._placement.temperature if temperature is None else temperature,
            tools=tuple(tools),
            wants_sql=wants_sql,
            reply_schema=reply_schema,
            variant=state.branch,
        )
        while True:
            try:
                return await call_with_room(self.model, request, self.run, self._step)
            except PromptTooLong as error:
                state = await self._shrink(state)
                prompt = self._render(state, variables)
                smaller = request.replace(messages=(*prompt, *history), example_messages=max(len(prompt) - 2, 0))
                if len(smaller.text) >= len(request.text):
                    raise
                request = smaller
                self.run.warnings.append(f"The model was shown less of the schema. {error}")

    def attempt_from(self, reply: Reply) -> Attempt | None:
        """The query in a reply, if it has one."""
        sql, remarks = read_reply(reply.text, self.view.known_catalog)
        if not sql:
            return None
        attempt = Attempt(sql=sql, origin=self._step.node, remarks=remarks)
        if self.profile.weighs_doubts:
            return attempt
        return attempt.replace(takes_guesses=True, sureness=sureness_of(reply.tokens))

    def apply_reply(self, state: State, reply: Reply) -> State | None:
        """The state with the reply's query, or ended because the data cannot answer. None if it says neither."""
        if attempt := self.attempt_from(reply):
            return state.with_attempt(with_exact_columns(attempt, reply, state, self.view, self.profile))
        reason = unanswerable_reason(reply.text)
        return state.unanswerable(reason) if reason else None

    async def in_language_of_question(self, state: State, text: str) -> str:
        """Our own English prose, put into the question's language by the model. It stays if a number would change."""
        question = state.task.asked or state.task.question
        if is_english(question) or not (self.profile.follows_rules and self.view.shares_values):
            return text
        request = Request(messages=(Message(role="user", content=TRANSLATE.format(question=question, text=text)),))
        try:
            said = without_thoughts((await call_with_room(self.model, request, self.run, self._step)).text).strip()
        except ModelError:
            return text
        return said if said and "```" not in said and KnownNumbers([text]).masked(said) == said else text

    # Knowledge.

    async def look_up(self, state: State, terms: Sequence[str]) -> State:
        """Ends the run with what is known of these terms, and from where. `*` stands for the whole database."""
        found = await in_thread(self.view.look_up, terms)
        if not found.tables:
            return state.unanswerable(found.text)
        return state.answered(found.text, [Section.of(title, None, table) for title, table in found.tables.items()])

    async def with_schema(self, state: State) -> State:
        """Links the schema, if no earlier step has."""
        if state.linked:
            return state
        text, room, profiled = state.task.text, self.model.schema_tokens, self.profile.reads_profile
        linked = await in_thread(lambda: self.view.link_schema(text, room, profiled=profiled))
        if not self.profile.follows_rules:
            linked = await in_thread(self.view.with_worked_examples, linked)
        return state.replace(linked=linked)

    async def with_definitions(self, state: State, names: Sequence[str]) -> State:
        """With a note on each of these metrics."""
        metrics = await in_thread(self.view.metrics)
        for name, sql in (await in_thread(metrics.definitions, names, state.task.today)).items():
            # A small model copies a compiled definition until it runs out of tokens.
            ending = f", and is defined as:\n{sql}" if self.profile.reads_long_queries else "."
            state = state.with_note(f"The metric {name} means: {metrics.by_name[name].description.rstrip('.')}{ending}")
        return state

    async def load_embedder(self, state: State) -> tuple[State, Embedder | None]:
        """None, and the state with a warning, if the embedding model cannot be had."""
        before = time.monotonic()
        try:
            return state, await in_thread(load_embedder, self.listener)
        except ModelError as error:
            return state.with_warning(str(error)), None
        finally:
            self.run.budget.stop_clock_since(before)

    # Queries.

    async def execute(self, attempt: Attempt, *, asked: str = "") -> Attempt:
        """The attempt, mended, with its result or error and its findings. `asked` is its question, if not the run's."""
        if not isinstance(attempt, Attempt):
            raise ConfigError(f"`execute` takes an Attempt(sql=...), not {type(attempt).__name__}.")
        asked = asked or next((part.label for part in attempt.remarks.parts), "")
        start = self._start.replace(task=self._start.task.replace(question=asked), dates=()) if asked else self._start
        self.run.executed.append(done := await run_attempt(attempt, start, self.view, self.run.budget))
        return done

    async def execute_latest(self, state: State) -> State:
        """Runs the latest query if it has not run. Of several candidates, the first that works goes on."""
        if not state.candidates:
            return state.with_last(await self.execute(state.attempts[-1])) if state.attempts else state
        tried = []
        for candidate in state.candidates:
            tried.append(await self.execute(candidate))
            if tried[-1].is_clean:
                break
        best = max(tried, key=lambda attempt: attempt.standing)
        tried.remove(best)
        return state.replace(attempts=(*state.attempts, *tried, best), candidates=())

    async def probe(self, sql: str) -> Attempt:
        """Runs a small query that only looks at the data: guarded, but neither mended nor checked."""
        seconds = min(PROBE_SECONDS, self.view.limits.timeout, self.run.budget.seconds_left)
        probe = Attempt(sql=sql, origin=self._step.node)
        try:
            result = await in_thread_until_cancelled(lambda stop: self.view.query(sql, PROBE_ROWS, seconds, stop))
        except QueryError as error:
            return probe.replace(error=str(error))
        return probe.replace(result=result)

    async def guard(self, attempt: Attempt, *, mend: bool = True) -> Attempt:
        """For a query that is given to the user without being run. It has an error if it would not be allowed to."""
        return await guard_attempt(attempt, self.view, mend)

    # The graph.

    def follow(self, state: State, strategy: str) -> State:
        """Splices a strategy's nodes in after this one. Return the state that it gives."""
        if strategy not in self.strategies:
            raise ConfigError(
                f"The node {self._step.node} cannot follow '{strategy}', which must be in its `splices` and under "
                f"`reflection_nodes`. {suggest(strategy, self.strategies)}"
            )
        self._splice(self.strategies[strategy].graph)
        self._step.strategy = strategy
        return state.replace(strategies=(*state.strategies, strategy))

    def _render(self, state: State, variables: dict[str, Any]) -> tuple[Message, ...]:
        if self._placement.prompt is None:
            raise ConfigError(f"The node {self._step.node} has no prompt. Give its class a `template`.")
        return self._placement.prompt.render(prompt_variables(state, self.view, self.profile, variables))

    async def _shrink(self, state: State) -> State:
        """Keeps the last attempt alone, and half of the schema."""
        state = state.replace(attempts=state.attempts[-1:])
        if not state.linked:
            return state
        text, room = state.task.text, estimate_tokens(state.linked.text(self.view.known_catalog)) // 2
        return state.replace(linked=await in_thread(lambda: self.view.link_schema(text, room, samples=False)))

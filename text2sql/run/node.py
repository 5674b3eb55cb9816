"""The base of every step of a plan, built in or a user's."""

from contextvars import ContextVar
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from text2sql.awel import MapOperator
from text2sql.awel.threads import applied
from text2sql.base.frozen import Frozen
from text2sql.errors import ConfigError
from text2sql.llm.model import Reply
from text2sql.run.attempt import Attempt
from text2sql.run.context import Placement, RunContext
from text2sql.run.state import State

_context_of_map: ContextVar[RunContext] = ContextVar("text2sql_context")


class NodeSettings(Frozen):
    model: str | None = Field(None, description="A name under `models`, or a model's own name.")
    prompt: Path | None = Field(None, description="A Jinja template that replaces the node's prompt.")
    temperature: float | None = Field(None, ge=0, description="Overrides the model's.")


class Node(MapOperator[State, State]):
    """Subclass it and write `async def run(self, state, context) -> State`. One instance serves many runs at once."""

    Settings: ClassVar[type[NodeSettings]] = NodeSettings
    requires: ClassVar[tuple[str, ...]] = ()
    """What an earlier step must provide, such as "schema" or "query"."""
    provides: ClassVar[tuple[str, ...]] = ()
    template: ClassVar[str | None] = None
    """The default prompt's file name, beside the class's own file."""
    template_variables: ClassVar[tuple[str, ...]] = ()
    """What `call_model` is given, beyond the variables that every prompt has."""
    splices: ClassVar[tuple[str, ...]] = ()
    """The strategies of `reflection_nodes` that this node may follow."""
    offers_strategies: ClassVar[bool] = False
    """It may also follow every strategy that has a description."""
    is_last: ClassVar[bool] = False
    """It ends the plan, and runs even after a failure."""

    _inherited_run: ClassVar[Any] = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """A `map` in a subclass takes the place of its parent's `run`, which `super().map` then stands for."""
        super().__init_subclass__(**kwargs)
        if "map" in vars(cls) and "run" not in vars(cls) and cls.run is not Node.run:
            cls._inherited_run, cls.run = cls.run, Node.run  # type: ignore[method-assign]

    def __init__(self, name: str, settings: NodeSettings, placement: Placement) -> None:
        super().__init__()
        self.name = name
        self.settings: Any = settings
        self.placement = placement

    @classmethod
    def splices_with(cls, settings: Any) -> tuple[str, ...]:
        """Override it if the settings decide what may be spliced in."""
        return cls.splices

    @classmethod
    def provides_with(cls, settings: Any) -> tuple[str, ...]:
        """Override it if the settings decide what it provides."""
        return cls.provides

    async def run(self, state: State, context: RunContext) -> State:
        """Override it. Otherwise it calls `map(state)`, in which the four methods below stand for the context's."""
        token = _context_of_map.set(context)
        try:
            after: State = await applied(self.map, state)
        finally:
            _context_of_map.reset(token)
        return after

    async def map(self, state: State) -> State:
        if self._inherited_run is None:
            raise ConfigError(f"The node {self.name} needs a method `async def run(self, state, context)`.")
        after: State = await self._inherited_run(state, self._context("run"))
        return after

    def report(self, summary: str) -> None:
        self._context("report").report(summary)

    async def ask(self, state: State, **variables: Any) -> Reply:
        return await self._context("call_model").call_model(state, **variables)

    def attempt_from(self, reply: Reply) -> Attempt | None:
        return self._context("attempt_from").attempt_from(reply)

    async def execute(self, attempt: Attempt) -> Attempt:
        return await self._context("execute").execute(attempt)

    async def _run(self, inputs: list[Any]) -> State:
        raise ConfigError(f"The node {self.name} can run only as a step of a plan, whose session gives it a context.")

    def _context(self, method: str) -> RunContext:
        if context := _context_of_map.get(None):
            return context
        raise ConfigError(f"The node {self.name} has a `run` method, so it must use `context.{method}`.")

from functools import cached_property
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from text2sql.agents import DATABASE_TOOLS, Explorer, Skill, Tool, load_skills, load_tools
from text2sql.node import Attempt, ParsedReply, Part, Reply, RunContext, State

MAX_PARTS = 8
LAST_REQUESTS = {
    "note": "Reply now with what you found, in a few sentences.",
    "parts": "Reply now with a numbered list of simple questions that each stand alone. Write no SQL.",
}


class Agent(Explorer):
    """An agent with a role, tools and skills of the user's own."""

    class Settings(Explorer.Settings):
        role: str = Field("a data analyst", description="Who it is.")
        goal: str = Field("", description="What it is to do.")
        rules: tuple[str, ...] = Field((), description="What it must keep to.")
        gives: Literal["query", "note", "parts"] = Field(
            "query", description="A query; a note for later prompts; or the questions for `answer_parts`."
        )
        tools: tuple[str, ...] = Field(DATABASE_TOOLS, description="Built-in tools, and import paths of functions.")
        skills: tuple[Skill | str, ...] = Field(
            (), description="Each has `name`, `prompt` and `tools`, or is an import path."
        )

        @field_validator("tools")
        @classmethod
        def _are_tools(cls, names: tuple[str, ...]) -> tuple[str, ...]:
            load_tools(names)
            return names

        @field_validator("skills")
        @classmethod
        def _have_their_tools(cls, given: tuple[Skill | str, ...], info: ValidationInfo) -> tuple[Skill, ...]:
            return load_skills(given, info.data.get("tools"))

    template = "agent.j2"
    template_variables = ("written_tools", "profile", "finish")

    @classmethod
    def provides_with(cls, settings: Settings) -> tuple[str, ...]:
        return ("schema", settings.gives)

    @property
    def wants_sql(self) -> bool:
        return bool(self.settings.gives == "query")

    @property
    def last_request(self) -> str:
        return LAST_REQUESTS.get(self.settings.gives) or super().last_request

    @property
    def variables(self) -> dict[str, Any]:
        return {"profile": self.settings, "finish": self.last_request.replace("Reply now", "End")}

    def tools(self, context: RunContext) -> list[Tool]:
        built_in = [tool for tool in super().tools(context) if tool.name in self.settings.tools]
        return built_in + self._own_tools

    async def conclude(
        self, state: State, context: RunContext, reply: Reply, failed: list[Attempt], is_last: bool
    ) -> State | str | None:
        if self.wants_sql:
            return await super().conclude(state, context, reply, failed, is_last)
        parsed = ParsedReply(reply)
        if self.settings.gives == "note":
            context.report(note := parsed.text.strip())
            return state.with_note(note) if note else None
        questions = parsed.items()[:MAX_PARTS]
        context.report("\n".join(questions))
        return state.replace(parts=tuple(Part(question=one) for one in questions)) if questions else None

    @cached_property
    def _own_tools(self) -> list[Tool]:
        return load_tools(self.settings.tools)

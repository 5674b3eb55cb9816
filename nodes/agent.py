import re
from functools import cached_property
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from text2sql import Attempt, State
from text2sql.agents.database import DATABASE_TOOLS, database_tools
from text2sql.agents.tools import Skill, Tool
from text2sql.base.imports import IMPORT_PATH, load
from text2sql.errors import ConfigError, suggest
from text2sql.llm.model import Reply
from text2sql.run.state import Part
from text2sql.sql.extract import without_thoughts

from .exploring import Exploring

MAX_PARTS = 8
LISTED = re.compile(r"(?m)^\s*(?:[-*•]|\d+[.)])\s+(.*\S)")
FINISH = {
    "query": Exploring.finish,
    "note": "Reply now with what you found, in a few sentences.",
    "parts": "Reply now with a numbered list of simple questions that each stand alone. Write no SQL.",
}


class Agent(Exploring):
    """An agent with a profile, tools and skills of the user's own."""

    class Settings(Exploring.Settings):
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
            own = [Tool(_loaded(name)).name for name in names if name not in DATABASE_TOOLS]
            if repeated := [name for name in own if own.count(name) > 1 or name in names]:
                raise ValueError(f"two tools are named {repeated[0]}")
            return names

        @field_validator("skills")
        @classmethod
        def _have_their_tools(cls, given: tuple[Skill | str, ...], info: ValidationInfo) -> tuple[Skill, ...]:
            skills = tuple(_loaded(one) if isinstance(one, str) else one for one in given)
            for skill, name in zip(skills, given, strict=True):
                if not isinstance(skill, Skill):
                    raise ValueError(f"{name} is not a text2sql.agents.Skill")
                has = set(map(_short, info.data.get("tools", skill.tools)))
                if lacking := [tool for tool in skill.tools if _short(tool) not in has]:
                    raise ValueError(f"the skill {skill.name} needs the tool {lacking[0]}. Add it to `tools`")
            return skills

    template = "agent.j2"
    template_variables = ("written_tools", "profile", "finish")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.wants_sql, self.finish = self.settings.gives == "query", FINISH[self.settings.gives]

    @classmethod
    def provides_with(cls, settings: Settings) -> tuple[str, ...]:
        return ("schema", settings.gives)

    @cached_property
    def tools(self) -> list[Tool]:
        wanted = self.settings.tools
        built_in = [tool for tool in database_tools(self.db, self.execute, self.name) if tool.name in wanted]
        return built_in + [Tool(load(name, "tool")) for name in wanted if name not in DATABASE_TOOLS]

    @property
    def variables(self) -> dict[str, Any]:
        return {"profile": self.settings, "finish": self.finish.replace("Reply now", "End")}

    async def concluded(self, reply: Reply, state: State, failed: list[Attempt], is_last: bool) -> State | str | None:
        if self.wants_sql:
            return await super().concluded(reply, state, failed, is_last)
        text = without_thoughts(reply.text).strip()
        if self.settings.gives == "note":
            self.report(text)
            return state.with_note(text) if text else None
        questions = list(dict.fromkeys(LISTED.findall(text)))[:MAX_PARTS]
        self.report("\n".join(questions))
        return state.replace(parts=tuple(Part(question=one) for one in questions)) if questions else None


def _loaded(path: str) -> Any:
    if not IMPORT_PATH.fullmatch(path):
        raise ValueError(f"'{path}' is neither built in nor an import path. {suggest(path, DATABASE_TOOLS)}")
    try:
        found = load(path, "tool or skill")
    except ConfigError as error:
        raise ValueError(str(error)) from error
    if not isinstance(found, Skill) and not (callable(found) and hasattr(found, "__name__")):
        raise ValueError(f"{path} is neither a function nor a skill")
    return found


def _short(name: str) -> str:
    return re.split("[.:]", name)[-1]

"""Tools and skills by the names in agent.yml. Each function raises ValueError, so that it can validate a setting."""

import re
from collections.abc import Sequence
from typing import Any

from text2sql.agents.database import DATABASE_TOOLS
from text2sql.agents.tools import Skill, Tool
from text2sql.base.imports import IMPORT_PATH, load
from text2sql.errors import ConfigError, suggest


def load_tools(names: Sequence[str]) -> list[Tool]:
    """The user's own functions among these names. The others are built in."""
    tools = [Tool(_load(name)) for name in names if name not in DATABASE_TOOLS]
    own = [tool.name for tool in tools]
    if repeated := [name for name in own if own.count(name) > 1 or name in names]:
        raise ValueError(f"two tools are named {repeated[0]}")
    return tools


def load_skills(given: Sequence[Skill | str], tools: Sequence[str] | None) -> tuple[Skill, ...]:
    """Each must find the tools that it needs among `tools`, if those are known."""
    skills = []
    for one in given:
        skill = _load(one) if isinstance(one, str) else one
        if not isinstance(skill, Skill):
            raise ValueError(f"{one} is not a text2sql.agents.Skill")
        for needed in skill.tools:
            if tools is not None and _last_name(needed) not in map(_last_name, tools):
                raise ValueError(f"the skill {skill.name} needs the tool {needed}. Add it to `tools`")
        skills.append(skill)
    return tuple(skills)


def _load(path: str) -> Any:
    if not IMPORT_PATH.fullmatch(path):
        raise ValueError(f"'{path}' is neither built in nor an import path. {suggest(path, DATABASE_TOOLS)}")
    try:
        found = load(path, "tool or skill")
    except ConfigError as error:
        raise ValueError(str(error)) from error
    if not isinstance(found, Skill) and not (callable(found) and hasattr(found, "__name__")):
        raise ValueError(f"{path} is neither a function nor a skill")
    return found


def _last_name(path: str) -> str:
    return re.split("[.:]", path)[-1]

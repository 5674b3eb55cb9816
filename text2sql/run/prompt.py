"""Prompts are Jinja templates. `{{ role("system") }}` starts a message; text before any role is the user's."""

import re
import uuid
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

from jinja2 import BytecodeCache, FunctionLoader, StrictUndefined, TemplateError, TemplateSyntaxError, meta
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from text2sql.base.files import read_text
from text2sql.dates.relative import may_be_relative
from text2sql.errors import ConfigError, suggest
from text2sql.language.detection import is_english
from text2sql.language.english.questions import POINTS_AT_A_ROW
from text2sql.llm.model import Message
from text2sql.sql.describe import literal

ROLES = ("system", "user", "assistant")
# No question or cell can know this mark, so none can start a message.
MARK = uuid.uuid4().hex


class Prompt:
    def __init__(self, path: Path, include_from: Iterable[Path], variables: Iterable[str]) -> None:
        """Fails here, before any model call, on a syntax error or an unknown variable."""
        self.path = path
        self.sources: dict[str, str] = {path.name: read_text(path)}
        """The text of the template and of all that it includes."""
        folders = [path.parent, *include_from]
        self._environment = _environment().overlay(loader=FunctionLoader(self.sources.get))
        known = set(variables)
        names = [path.name]
        for name in names:
            try:
                used, includes = _names_in(self.sources[name])
            except TemplateSyntaxError as error:
                raise ConfigError(f"{path.with_name(name)}:{error.lineno}: {error.message}") from error
            for variable in sorted(used - known):
                line = self.sources[name].partition(variable)[0].count("\n") + 1
                raise ConfigError(
                    f"{path.with_name(name)}:{line}: unknown variable '{variable}'. {suggest(variable, known)} "
                    "A node lists its own in `template_variables`."
                )
            for included in includes:
                if included not in self.sources:
                    found = next((f / included for f in folders if (f / included).is_file()), folders[0] / included)
                    self.sources[included] = read_text(found)
                    names.append(included)

    def render(self, variables: Mapping[str, Any]) -> tuple[Message, ...]:
        try:
            text = self._environment.get_template(self.path.name).render(variables)
        except (TemplateError, TypeError, RecursionError) as error:
            raise ConfigError(f"{self.path}: {error}") from error
        parts = ["user", *re.split(f"{MARK}({'|'.join(ROLES)}){MARK}", text)]
        messages = tuple(
            Message.model_validate({"role": role, "content": content.strip()})
            for role, content in zip(parts[::2], parts[1::2], strict=True)
            if content.strip()
        )
        if not messages:
            raise ConfigError(f"{self.path}: the prompt is empty.")
        return messages


@lru_cache(256)
def _names_in(source: str) -> tuple[set[str], list[str]]:
    """The variables that a template uses, and the templates that it includes. Most prompts share most of theirs."""
    tree = _environment().parse(source)
    return meta.find_undeclared_variables(tree), [name for name in meta.find_referenced_templates(tree) if name]


def _role(name: str) -> str:
    if name not in ROLES:
        raise TemplateError(f"unknown role '{name}'. {suggest(name, ROLES)}")
    return f"{MARK}{name}{MARK}"


class _Compiled(BytecodeCache):
    """Each prompt has a loader of its own, and would compile the shared templates again."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._codes[bucket.key, bucket.checksum] = bucket.code


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        bytecode_cache=_Compiled(),
    )
    environment.globals["role"] = _role
    environment.filters["literal"] = literal
    environment.tests["relative_in_time"] = may_be_relative
    environment.tests["pointing_at_a_row"] = lambda text: bool(POINTS_AT_A_ROW.search(text)) or not is_english(text)
    return environment

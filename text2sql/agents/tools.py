"""A typed function with a docstring, as a tool that a model can call."""

import inspect
import json
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

from pydantic import Field, PydanticUserError, ValidationError, create_model

from text2sql.awel.threads import applied
from text2sql.base.frozen import Frozen
from text2sql.db.result import to_text
from text2sql.errors import suggest
from text2sql.llm.model import ToolCall

MAX_OUTPUT = 12_000


class Skill(Frozen):
    """Instructions for one kind of work, and the tools that they rely on."""

    name: str
    prompt: str
    tools: tuple[str, ...] = ()


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        """Raises ValueError for a function that a model could not be told how to call."""
        import docstring_parser

        self.name, self._function = function.__name__, function
        said = docstring_parser.parse(inspect.getdoc(function) or "")
        self.description = " ".join((said.description or "").split())
        if not self.description:
            raise ValueError(f"the tool {self.name} needs a docstring, which tells the model what it does")
        try:
            hints = get_type_hints(function, include_extras=True)
        except (NameError, AttributeError, SyntaxError) as error:
            raise ValueError(f"the tool {self.name} has a type that cannot be read: {error}") from None
        about = {one.arg_name: one.description for one in said.params}
        fields: dict[str, Any] = {}
        for name, one in inspect.signature(function).parameters.items():
            if name not in hints or one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
                raise ValueError(f"the parameter '{name}' of the tool {self.name} needs a name and a type")
            default = ... if one.default is one.empty else one.default
            # Under an alias, a parameter may have any name, such as `json` or `schema`.
            fields[f"p{len(fields)}"] = hints[name], Field(default, alias=name, description=about.get(name))
        self.parameters: list[str] = [field.alias for _, field in fields.values()]
        try:
            self._arguments = create_model(self.name, **fields)
            schema = self._arguments.model_json_schema()
        except PydanticUserError:
            raise ValueError(f"the tool {self.name} has a parameter whose type JSON cannot hold") from None
        about_function = {"name": self.name, "description": self.description, "parameters": schema}
        self.definition: dict[str, Any] = {"type": "function", "function": about_function}

    @property
    def usage(self) -> str:
        """How to write its arguments in plain text."""
        if len(self.parameters) == 1:
            return f"<{self.parameters[0]}>"
        return json.dumps(dict.fromkeys(self.parameters, "..."))

    async def call(self, given: Any) -> str:
        if len(self.parameters) == 1:  # Then the name need not be right.
            (name,) = self.parameters
            value = given.get(name, next(iter(given.values()), "")) if isinstance(given, dict) else given
            given = {} if value in ("", None) else {name: value}
        try:
            arguments = self._arguments.model_validate(given or {})
        except ValidationError as error:
            problems = (f"`{'.'.join(map(str, one['loc']))}`: {one['msg']}" for one in error.errors())
            return f"{self.name} needs {self.usage}. {'; '.join(problems)}."
        try:
            output = await applied(
                lambda: self._function(**dict(zip(self.parameters, vars(arguments).values(), strict=True)))
            )
        except Exception as error:  # The model may be able to work around it.
            return f"{self.name} failed: {type(error).__name__}: {error}"
        return to_text(output, blobs=False)


async def use(call: ToolCall, tools: Sequence[Tool]) -> str:
    """The tool's output. A wrong call gets its mistake back, for the model to mend."""
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return f"There is no tool {call.name}. {suggest(call.name, (tool.name for tool in tools))}"
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return "The arguments are not valid JSON."
    output = await tool.call(arguments)
    return output if len(output) <= MAX_OUTPUT else f"{output[:MAX_OUTPUT]}\n… (the rest is cut)"

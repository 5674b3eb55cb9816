"""How operators and resources describe themselves, and the registry from which a flow may take them."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

C = TypeVar("C", bound=type)


class OperatorType(StrEnum):
    MAP = "map"
    REDUCE = "reduce"
    FILTER = "filter"
    JOIN = "join"
    BRANCH = "branch"
    INPUT = "input"
    STREAMIFY = "streamify"
    UN_STREAMIFY = "un_streamify"
    TRANSFORM_STREAM = "transform_stream"


class OperatorCategory(StrEnum):
    COMMON = "common"
    TRIGGER = "trigger"
    LLM = "llm"
    AGENT = "agent"
    RAG = "rag"
    DATABASE = "database"
    CONVERSION = "conversion"
    EXAMPLE = "example"


@dataclass(frozen=True)
class Parameter:
    name: str
    type_name: str = "Any"
    type_cls: Any = Any
    """A type, or its import path."""
    label: str = ""
    description: str = ""
    optional: bool = False
    default: Any = None


@dataclass(frozen=True)
class Metadata:
    label: str
    description: str = ""
    operator_type: OperatorType = OperatorType.MAP
    operator_category: OperatorCategory = OperatorCategory.COMMON
    inputs: Sequence[Parameter] = ()
    outputs: Sequence[Parameter] = ()
    parameters: Sequence[Parameter] = ()
    name: str = ""


OPERATORS: dict[str, type] = {}
RESOURCES: dict[str, type] = {}
OF_EVERY_OPERATOR = ("task_id", "task_name", "dag", "runner")


def path_of(kind: type) -> str:
    """The engine's own classes go by their public name."""
    module = "text2sql.awel" if kind.__module__.startswith("text2sql.awel.") else kind.__module__
    return f"{module}.{kind.__qualname__}"


def register_resource(kind: C, name: str = "") -> C:
    """Lets a flow build this class, once, and hand it to the operators that it is wired to."""
    RESOURCES[name or path_of(kind)] = kind
    return kind


def registered_operators() -> dict[str, Metadata]:
    """By the name that a flow gives in `type_cls`."""
    return {name: kind.metadata for name, kind in OPERATORS.items() if not inspect.isabstract(kind)}  # type: ignore[attr-defined]


def parameters_of(kind: type) -> list[Parameter]:
    """Those of its constructor, and the optional ones of each base's that it passes keywords on to."""
    found: dict[str, Parameter] = {}
    constructors = [vars(base)["__init__"] for base in kind.__mro__[:-1] if "__init__" in vars(base)]
    for constructor in constructors:
        hints, (_, *own) = _hints(constructor), inspect.signature(constructor).parameters.values()
        for one in own:
            is_named = one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL) and one.name not in OF_EVERY_OPERATOR
            if is_named and (constructor is constructors[0] or one.default is not one.empty):
                found.setdefault(one.name, _parameter(one.name, hints.get(one.name, Any), one.default))
        if not any(one.kind is one.VAR_KEYWORD for one in own):
            break
    return list(found.values())


def flowing_types(kind: type) -> tuple[Any, Any]:
    """What an operator takes and gives: as in `MapOperator[str, int]`, or else as its `map` is annotated."""
    for base in kind.__mro__:
        for generic in vars(base).get("__orig_bases__", ()):
            arguments = get_args(generic)
            if hasattr(get_origin(generic), "metadata") and not any(isinstance(one, TypeVar) for one in arguments):
                return arguments[0] if len(arguments) > 1 else Any, arguments[-1]
    hints = {name: Any if isinstance(one, TypeVar) else one for name, one in _hints(getattr(kind, "map", None)).items()}
    gives = hints.pop("return", Any)
    return next(iter(hints.values()), Any), gives


class Derived:
    """The metadata of an operator that sets none."""

    def __get__(self, instance: object, kind: Any) -> Metadata:
        takes, gives = flowing_types(kind)
        return Metadata(
            label=kind.__name__,
            description=inspect.cleandoc(kind.__doc__ or ""),
            operator_type=kind._operator_type,
            operator_category=kind._operator_category,
            inputs=[] if kind._operator_type is OperatorType.INPUT else [_parameter("input", takes)],
            outputs=[_parameter("output", gives)],
            parameters=parameters_of(kind),
            name=path_of(kind),
        )


def _parameter(name: str, kind: Any, default: Any = inspect.Parameter.empty) -> Parameter:
    optional = default is not inspect.Parameter.empty
    type_name = kind.__name__ if isinstance(kind, type) else str(kind)
    return Parameter(
        name, type_name, kind, name.replace("_", " ").capitalize(), "", optional, default if optional else None
    )


def _hints(function: Any) -> dict[str, Any]:
    try:
        return get_type_hints(function)
    except (NameError, TypeError):  # An annotation names what is imported only for type checkers.
        return {}

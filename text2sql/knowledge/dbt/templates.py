"""Reads dbt's Jinja without running it. Only constants and a few known calls, such as `var()`, have a value."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes

from text2sql.knowledge.dbt.project import Ref, text

Functions = Mapping[str, Callable[..., Any]]

_PARSER = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_FILTERS: Functions = {
    "as_bool": lambda value: value,
    "as_text": str,
    "as_number": lambda value: value,
    "lower": str.lower,
    "upper": str.upper,
    "trim": str.strip,
}


class Unknown(Exception):
    """Only running the project would give this value."""


def parse(template: str) -> nodes.Template:
    """Raises ValueError."""
    try:
        return _PARSER.parse(template)
    except TemplateSyntaxError as error:
        raise ValueError(f"the Jinja on line {error.lineno} is not valid: {error.message}") from None
    except RecursionError:
        raise ValueError("the Jinja nests too deeply") from None


def calls(tree: nodes.Node, *names: str) -> Iterator[nodes.Call]:
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in names:
            yield call


def evaluate(node: nodes.Node, functions: Functions) -> Any:
    """Raises Unknown."""

    def value(inner: nodes.Node) -> Any:
        return evaluate(inner, functions)

    try:
        match node:
            case nodes.Const():
                return node.value
            case nodes.TemplateData():
                return node.data
            case nodes.List() | nodes.Tuple():
                return [value(item) for item in node.items]
            case nodes.Dict():
                return {value(pair.key): value(pair.value) for pair in node.items}
            case nodes.Concat():
                return "".join(text(value(part)) for part in node.nodes)
            case nodes.Filter() if node.name in _FILTERS and node.node:
                return _FILTERS[node.name](value(node.node))
            case nodes.Call(node=nodes.Name(name=name)) if name in functions:
                return functions[name](*map(value, node.args), **{one.key: value(one.value) for one in node.kwargs})
    except (TypeError, ValueError, LookupError) as error:
        raise Unknown from error
    raise Unknown


def render(template: str, functions: Functions, unknown: str | None = None) -> str:
    """A part with no value becomes `unknown`, or without that raises Unknown."""
    if "{" not in template:
        return template
    try:
        body = parse(template).body
    except ValueError as error:
        if unknown is None:
            raise Unknown from error
        return template
    rendered = []
    for statement in body:
        for part in statement.nodes if isinstance(statement, nodes.Output) else [statement]:
            try:
                rendered.append(text(evaluate(part, functions)))
            except (Unknown, ValueError) as error:
                if unknown is None:
                    raise Unknown from error
                rendered.append(unknown)
    return "".join(rendered)


def var_function(variables: Mapping[str, Any]) -> Callable[..., Any]:
    def var(name: str, default: Any = None) -> Any:
        value = variables.get(name, default)
        if value is None or (isinstance(value, str) and ("{{" in value or "{%" in value)):
            raise Unknown
        return value

    return var


def env_var(name: str, default: str | None = None) -> str:
    """Only for settings that are compared with the catalog. It is not for text that is shown, as it may be a secret."""
    value = os.environ.get(name, default)
    if value is None:
        raise Unknown
    return value


def _ref(*names: str, v: object = None, version: object = None) -> Ref:
    package = names[0] if len(names) > 1 else ""
    return Ref(text(names[-1]), text(version if v is None else v), package=text(package))


def _source(source_name: str, table_name: str) -> Ref:
    return Ref(text(table_name), source=text(source_name))


def refs_in(tree: nodes.Node, functions: Functions) -> list[Ref]:
    found = []
    with_refs: Functions = {"ref": _ref, "source": _source}
    for call in calls(tree, "ref", "source"):
        try:
            found.append(evaluate(call, {**functions, **with_refs}))
        except Unknown:
            continue
    return found


def parse_ref(expression: str) -> Ref | None:
    """From `ref('orders')` or `source('shop', 'orders')`, with or without braces."""
    try:
        tree = parse(expression if "{{" in expression else f"{{{{ {expression} }}}}")
    except ValueError:
        return None
    return next(iter(refs_in(tree, {})), None)

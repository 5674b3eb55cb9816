"""From a flow to a DAG. It builds only registered classes: a flow imports nothing, and nothing is unpickled."""

import builtins
import inspect
import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import entry_points
from typing import Any, get_args

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from text2sql.awel.dag import DAG, BaseOperator, DAGError
from text2sql.awel.flow.body import HTTPBodyResource, _Unpack
from text2sql.awel.flow.panel import FlowEdge, FlowNode, FlowPanel
from text2sql.awel.metadata import OPERATORS, RESOURCES, Parameter, flowing_types, parameters_of
from text2sql.awel.triggers.trigger import Trigger

VARIABLE = re.compile(r"\$\{(\w+)\}")


class FlowFactory:
    """`resources` has ready objects, which stand in for the flow's resources of those ids."""

    def __init__(self, resources: Mapping[str, Any] | None = None) -> None:
        self._ready = dict(resources or {})

    def build(self, flow: FlowPanel) -> DAG:
        nodes = {node.id: node for node in flow.flow_data.nodes}
        incoming = _incoming(flow, nodes)
        try:
            order = list(TopologicalSorter({id: [e.source for e in incoming[id]] for id in nodes}).static_order())
        except CycleError as error:
            raise DAGError(f"The flow '{flow.name}' has a cycle: {' -> '.join(error.args[1])}.") from None
        made: dict[str, Any] = {}
        with DAG(flow.name, variables={one.name: one.value for one in flow.variables or ()}) as dag:
            for id in order:
                sources = [nodes[edge.source] for edge in incoming[id]]
                resources = [made[one.id] for one in sources if one.is_resource]
                is_ready = nodes[id].is_resource and id in self._ready
                made[id] = self._ready[id] if is_ready else _built(nodes[id], resources, dag)
                if not nodes[id].is_resource:
                    _wire(made[id], [made[one.id] for one in sources])
        return dag


def _incoming(flow: FlowPanel, nodes: dict[str, FlowNode]) -> dict[str, list[FlowEdge]]:
    for node in flow.flow_data.nodes:
        if nodes[node.id] is not node:
            raise DAGError(f"The flow '{flow.name}' has two nodes with the id '{node.id}'.")
    incoming = defaultdict(list)
    for edge in sorted(flow.flow_data.edges, key=lambda edge: edge.target_order):
        if missing := {edge.source, edge.target} - nodes.keys():
            raise DAGError(f"The edge '{edge.id}' names the node '{min(missing)}', which the flow does not have.")
        if nodes[edge.target].is_resource and not nodes[edge.source].is_resource:
            raise DAGError(f"The edge '{edge.id}' leads from an operator into the resource '{edge.target}'.")
        incoming[edge.target].append(edge)
    return incoming


def _wire(operator: BaseOperator[Any], sources: list[Any]) -> None:
    for source in sources:
        is_body = isinstance(source, HTTPBodyResource) and not isinstance(operator, Trigger)
        if is_body or isinstance(source, Trigger):
            unpack = _Unpack(_input_type(operator), str(operator))
            (unpack if is_body else source >> unpack) >> operator
        elif isinstance(source, BaseOperator):
            source >> operator


def _input_type(operator: BaseOperator[Any]) -> Any:
    """As its metadata says, where a built-in type may be given by name."""
    said = next((one.type_cls for one in operator.metadata.inputs), Any)
    said = getattr(builtins, said.removeprefix("builtins."), Any) if isinstance(said, str) else said
    return flowing_types(type(operator))[0] if said is Any else said


def _built(node: FlowNode, resources: list[Any], dag: DAG) -> Any:
    kind = _registered(node)
    parameters = {one.name: one for one in parameters_of(kind)}
    arguments = {}
    for name, value in node.settings.items():
        if name not in parameters:
            raise DAGError(f"'{node.id}' has no parameter '{name}'. It takes: {', '.join(parameters) or 'none'}.")
        arguments[name] = _typed(_filled(value, dag.variables, node), parameters[name], node)
    for resource in resources:
        if not isinstance(resource, HTTPBodyResource):
            free = (one for one in parameters.values() if one.name not in arguments)
            if not (place := next((one for one in free if _takes(one, resource)), None)):
                raise DAGError(f"'{node.id}' has no free parameter for a {type(resource).__name__}.")
            arguments[place.name] = resource
    if missing := [name for name, one in parameters.items() if not one.optional and name not in arguments]:
        raise DAGError(f"'{node.id}' needs the parameter '{missing[0]}'.")
    built = kind(**arguments)
    if isinstance(built, BaseOperator):  # Not every constructor passes keywords on.
        dag._rename(built, node.id)
    return built


def _registered(node: FlowNode) -> type:
    name, what = node.data.type_cls, "resource" if node.is_resource else "operator"
    registry = RESOURCES if node.is_resource else OPERATORS
    if name not in registry:
        for point in entry_points(group="text2sql.operators"):
            point.load()
    if name not in registry or inspect.isabstract(registry[name]):
        close = get_close_matches(name, registry.keys() - {name}, 1, 0.85)
        hint = f"Did you mean '{close[0]}'?" if close else "Import its module before the flow is built."
        raise DAGError(f"'{name}', in the node '{node.id}', is not a registered {what}. {hint}")
    return registry[name]


def _takes(parameter: Parameter, resource: object) -> bool:
    kinds = [one for one in (parameter.type_cls, *get_args(parameter.type_cls)) if isinstance(one, type)]
    return any(kind in type(resource).__mro__ for kind in kinds)


def _filled(value: Any, variables: Mapping[str, Any], node: FlowNode) -> Any:
    if not isinstance(value, str):
        return value
    if unknown := set(VARIABLE.findall(value)) - variables.keys():
        raise DAGError(f"'{node.id}' uses the variable '{min(unknown)}', which the flow does not define.")
    whole = VARIABLE.fullmatch(value)
    return variables[whole[1]] if whole else VARIABLE.sub(lambda found: str(variables[found[1]]), value)


def _typed(value: Any, parameter: Parameter, node: FlowNode) -> Any:
    try:
        return TypeAdapter(parameter.type_cls).validate_python(value)
    except PydanticUserError:  # Its type is a class that pydantic does not know.
        return value
    except ValidationError as error:
        raise DAGError(f"The parameter '{parameter.name}' of '{node.id}': {error.errors()[0]['msg']}.") from None

"""A JSON Schema of agent.yml, for editors. It is made from the classes that check the file."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from text2sql.base.entries import Entry
from text2sql.base.imports import IMPORT_PATH
from text2sql.config import datus
from text2sql.config.file import FORMAT_VERSION, NAMESPACE_KEYS, installed_strategies
from text2sql.config.registry import AGENT, installed_nodes, node_class
from text2sql.config.sections import RunSettings, ServiceSettings
from text2sql.llm.budget import Limits
from text2sql.llm.settings import ModelSettings

Json = dict[str, Any]

TEXT: Json = {"type": "string"}
IGNORED: Json = {"description": "A setting of Datus Agent that has no effect here."}
VARIABLE: Json = {"type": "string", "pattern": r"\$\{"}


def json_schema() -> Json:
    nodes = {name: _fields(node_class(name, Entry(None)).Settings, datus.NODE) for name in sorted(installed_nodes())}
    namespace: Json = {key: {} for key in (*NAMESPACE_KEYS, *datus.SERVER)} | {"nodes": _ref("nodes")}
    strategy = _object({"description": TEXT, "steps": _ref("steps")}) | {"type": "object", "required": ["steps"]}
    sections = {
        "version": {"const": FORMAT_VERSION},
        "target": TEXT | {"description": "The default model."},
        "models": _object({}, _fields(ModelSettings, datus.MODEL)),
        "namespace": _object({}, _object(namespace)),
        "nodes": _ref("nodes"),
        "workflow": _object({"plan": TEXT}, _ref("plan")),
        "reflection_nodes": _object(
            {name: {"anyOf": [_ref("steps"), strategy]} for name in installed_strategies()}, strategy
        ),
        "budget": _fields(Limits),
        "agents": _object({}, nodes[AGENT]),
        "runs": _fields(RunSettings),
        "service": _fields(ServiceSettings),
        "benchmark": _object({}, {"type": "object"}),
    } | dict.fromkeys(datus.TOP, IGNORED)
    plan = _object({"steps": _ref("steps"), "config": TEXT, "nodes": _ref("nodes"), "description": TEXT})
    step = [{"enum": list(nodes)}, TEXT, _ref("steps"), _object({"parallel": _ref("steps")})]
    import_path = IMPORT_PATH.pattern.replace("?P<module>", "").replace("?P<name>", "")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "agent.yml",
        **_object(sections | {"agent": _object(sections, _ref("plan"))}, _ref("plan")),
        "$defs": {
            **node_class(AGENT, Entry(None)).Settings.model_json_schema()["$defs"],
            **{
                name: one | {"properties": _or_variables(one)}
                for name, one in ServiceSettings.model_json_schema()["$defs"].items()
            },
            "nodes": _object(nodes | dict.fromkeys(datus.NODES, IGNORED)) | {"patternProperties": {import_path: {}}},
            "steps": {"type": "array", "minItems": 1, "items": {"anyOf": step}},
            "plan": {"anyOf": [_ref("steps"), plan | {"type": "object", "required": ["steps"]}]},
        },
    }


def _ref(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def _object(properties: Json, others: Json | bool = False) -> Json:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": others}


def _fields(kind: type[BaseModel], ignored: Iterable[str] = ()) -> Json:
    return _object(dict.fromkeys(ignored, IGNORED) | _or_variables(kind.model_json_schema()))


def _or_variables(schema: Json) -> Json:
    return {
        key: {"description": field.get("description", ""), "anyOf": [field, VARIABLE]}
        for key, field in schema["properties"].items()
    }

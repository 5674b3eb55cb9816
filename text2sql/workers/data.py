"""A call's data as JSON. What a trigger gives, such as a request's body, has its type again on the worker."""

import json
from contextlib import suppress
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_jsonable_python

from text2sql.awel import DAG, Trigger
from text2sql.errors import ConfigError


def packed(dag: DAG, data: Any) -> dict[str, Any]:
    """The keys that it takes in a message."""
    plain = to_jsonable_python(data)
    for place, kind in enumerate(_kinds(dag) if plain != data else ()):
        for leaves_out_defaults in (True, False) if kind else ():  # A default may differ each time.
            with suppress(ValueError, PydanticUserError):
                written = TypeAdapter(kind).dump_python(
                    data,
                    mode="json",
                    by_alias=False,
                    round_trip=True,
                    exclude_unset=leaves_out_defaults,
                    warnings="error",
                )
                if unpacked(dag, message := {"data": written, "trigger": place}) == data:
                    return message
        if type(data) is kind:
            raise ConfigError(
                f"The flow {dag.dag_id} cannot run on a worker: its {kind.__name__} is not the same after being "
                "written as JSON. Look for a secret or excluded field, or a validator that changes a valid value."
            )
    return {"data": plain}


def unpacked(dag: DAG, message: dict[str, Any]) -> Any:
    if "trigger" not in message:
        return message["data"]
    adapter = TypeAdapter(_kinds(dag)[message["trigger"]])
    return adapter.validate_json(json.dumps(message["data"]), by_alias=False, by_name=True)


def _kinds(dag: DAG) -> list[Any]:
    return [node.data_type for node in dag.trigger_nodes if isinstance(node, Trigger)]

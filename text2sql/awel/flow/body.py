"""A request's body as the input of a flow."""

from typing import Any

from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from text2sql.awel.dag import DAGError
from text2sql.awel.metadata import register_resource
from text2sql.awel.operators import MapOperator


class WrongInput(DAGError):
    """The data of a call does not fit its flow."""


@register_resource
class HTTPBodyResource:
    """Gives the call's data to the operators that it is wired to."""


class _Unpack(MapOperator[Any, Any]):
    """A body becomes the type that an operator takes. If that fails and it has one field, the field does."""

    def __init__(self, takes: Any, reader: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._reader = reader
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(takes)
        except PydanticUserError:
            self._adapter = TypeAdapter(Any)

    async def map(self, body: Any) -> Any:
        fields = dict(body) if isinstance(body, BaseModel) else body
        problems = []
        for value in [body, fields, *(fields.values() if isinstance(fields, dict) and len(fields) == 1 else ())]:
            try:
                return self._adapter.validate_python(value)
            except ValidationError as error:
                problems.append(error.errors()[0])
        problem = next((one for one in problems if one["loc"]), problems[-1])
        where = "".join(f"{part}: " for part in problem["loc"])
        raise WrongInput(f"The data does not fit '{self._reader}': {where}{problem['msg']}.")

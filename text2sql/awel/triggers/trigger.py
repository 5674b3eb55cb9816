import asyncio
import logging
from typing import TYPE_CHECKING, Any

from text2sql.awel.context import SKIP_DATA
from text2sql.awel.dag import DAG, BaseOperator, DAGError
from text2sql.awel.metadata import OperatorCategory, OperatorType
from text2sql.awel.streams import is_stream

if TYPE_CHECKING:
    from fastapi import APIRouter

log = logging.getLogger("text2sql.awel")


class Trigger(BaseOperator[Any]):
    """The root of a DAG, which passes on the data that it was started with."""

    _operator_type = OperatorType.INPUT
    _operator_category = OperatorCategory.TRIGGER
    data_type: Any = None
    """What it starts its DAG with, if JSON alone would lose that."""

    async def trigger(self, data: Any = None) -> Any:
        """Runs the DAG once. A stream at its end is read into a list, and a leaf that was skipped gives None."""
        output = (await self._dag.run(data)).output
        if len(self._dag.leaf_nodes) == 1:
            return await _finished(output)
        return await asyncio.gather(*map(_finished, output))

    async def listen(self) -> None:
        """Runs the DAG each time that it is due, until cancelled. Override it in a trigger that waits."""

    def mount_to_router(self, router: "APIRouter", global_prefix: str | None = None) -> None:
        """Override it in a trigger that has a route."""

    @property
    def _dag(self) -> DAG:
        if self.dag is None:
            raise DAGError(f"'{self}' is in no DAG. Make it inside `with DAG(...)`.")
        return self.dag

    async def _trigger_unattended(self, data: Any) -> None:
        """One failed run must not end the later ones."""
        try:
            await self.trigger(data)
        except Exception as error:
            log.error("The flow %s failed: %s: %s", self._dag.dag_id, type(error).__name__, error)

    async def _run(self, inputs: list[Any]) -> Any:
        return inputs[0]

    def _check_wiring(self) -> None:
        if self.upstream:
            raise DAGError(f"The trigger '{self}' starts a flow, and cannot have a parent.")


async def _finished(output: Any) -> Any:
    if is_stream(output):
        return [item async for item in output]
    return None if output is SKIP_DATA else output

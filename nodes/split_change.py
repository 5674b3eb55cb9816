from typing import ClassVar

from pydantic import Field

from text2sql.awel import DAG, JoinOperator, MapOperator
from text2sql.node import Analysis, Change, Node, NodeSettings, RunContext, State

DIMENSION = "dimension"


class SplitChange(Node):
    """Splits a change by each dimension at once, each by the `dimension` list of `reflection_nodes`."""

    class Settings(NodeSettings):
        max_dimensions: int = Field(16, ge=1, le=100, description="Each costs up to three queries.")

    splices = (DIMENSION,)
    is_drill: ClassVar[bool] = False

    async def run(self, state: State, context: RunContext) -> State:
        branches = Analysis(state, context).branches(self.settings.max_dimensions, self.is_drill)
        context.report(f"{len(branches)} dimensions")
        if branches:
            steps = context.strategies[DIMENSION].graph
            with DAG("dimensions") as graph:
                start: MapOperator[State, State] = MapOperator(lambda same: same)
                ends = [start >> _OneDimension(f"{self.name}#{n}", one, steps) for n, one in enumerate(branches, 1)]
                [start, *ends] >> JoinOperator[State](_gather)
            self.splice(graph)
        return state


class DrillChange(SplitChange):
    """Splits the part of a change that stands out, by each other dimension."""

    is_drill = True


class SplitDimension(Node):
    """One branch of `split_change` or `drill_change`."""

    async def run(self, state: State, context: RunContext) -> State:
        after = await Analysis(state, context).split()
        context.report(after.sections[-1].title if after.sections != state.sections else "left out")
        return after


class _OneDimension(MapOperator[State, State]):
    def __init__(self, name: str, state: State, steps: DAG) -> None:
        super().__init__()
        self._name, self._state, self._steps = name, state, steps

    async def map(self, whole: State) -> State:
        self.splice(self._steps)
        return self._state.replace(branch=f"{whole.branch}/{self._name}".lstrip("/"), after=whole.after)


async def _gather(whole: State, *ends: State) -> State:
    change = whole.get(Change)
    assert change
    if failed := next((end for end in ends if end.failure), None):
        return whole.replace(failure=failed.failure)
    splits = [split for end in ends for split in (end.get(Change) or change).splits[len(change.splits) :]]
    sections = [section for end in ends for section in end.sections[len(whole.sections) :]]
    after = tuple(id for end in ends for id in end.after)
    state = whole.with_data(change.replace(splits=(*change.splits, *splits)))
    return state.replace(sections=(*whole.sections, *sections), after=after)

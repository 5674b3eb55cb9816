from text2sql.awel import DAG, JoinOperator, MapOperator
from text2sql.node import Attempt, Node, Part, RunContext, State

PART = "part"


class AnswerParts(Node):
    """Answers the parts of a compound question at once, each by the `part` list of `reflection_nodes`."""

    requires = ("parts",)
    splices = (PART,)

    async def run(self, state: State, context: RunContext) -> State:
        steps = context.strategies[PART].graph
        with DAG("parts") as graph:
            start: MapOperator[State, State] = MapOperator(lambda same: same)
            ends = [start >> _OnePart(number, steps) for number in range(len(state.parts))]
            [start, *ends] >> JoinOperator[State](_gather)
        self.splice(graph)
        context.report(f"{len(state.parts)} parts")
        return state


class AnswerSections(AnswerParts):
    """For a reply with a query for each part of the question. A part costs a call only if its query is at fault."""

    requires = ("query",)

    async def run(self, state: State, context: RunContext) -> State:
        last = state.attempts[-1]
        parts = [
            Part(question=one.label, answer=Attempt(sql=one.sql, origin=last.origin)) for one in last.remarks.parts
        ]
        return await super().run(state.replace(parts=tuple(parts)), context) if parts else state


class _OnePart(MapOperator[State, State]):
    def __init__(self, number: int, steps: DAG) -> None:
        super().__init__()
        self._number, self._steps = number, steps

    async def map(self, whole: State) -> State:
        self.splice(self._steps)
        part = whole.parts[self._number]
        task = whole.task.replace(question=part.question)
        branch = f"{whole.branch}/{PART}#{self._number + 1}".lstrip("/")
        return State(
            task=task, prepared=part.answer, notes=whole.notes, data=whole.data, branch=branch, after=whole.after
        )


async def _gather(whole: State, *ends: State) -> State:
    parts = []
    for end in ends:
        best = None if end.failure else end.best
        parts.append(Part(question=end.task.question, answer=best if best and not best.error else None))
        whole = whole.with_warning(*end.warnings)
        if not parts[-1].answer:
            reason = end.failure.message if end.failure else best and best.error
            whole = whole.with_warning(f'The part "{end.task.question}" has no answer. {reason}')
    after = tuple(id for end in ends for id in end.after) or whole.after
    answered = [part.answer for part in parts if part.answer]
    if answered and whole.best and whole.best.remarks.parts:  # No later step joins these, so the first stands for all.
        whole = whole.superseded_by(answered[0].replace(remarks=whole.best.remarks))
    return whole.with_data_of(ends).replace(parts=tuple(parts), after=after)

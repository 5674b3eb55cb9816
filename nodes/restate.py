from pydantic import Field

from text2sql.node import Attempt, Node, NodeSettings, ParsedReply, RunContext, State

MAX_ADDED = 2000
"""Characters. A longer reply is no question."""


class Restate(Node):
    """Has the model state a question of a conversation as it would stand alone. It runs before any plan."""

    class Settings(NodeSettings):
        enabled: bool = Field(True, description="Otherwise the plan gets the question as asked, and the history.")

    template = "restate.j2"

    async def run(self, state: State, context: RunContext) -> State:
        task = state.task
        if task.stands_alone:
            return state
        reply = await context.call_model(state)
        parsed = ParsedReply(reply)
        question = parsed.field("Full question")
        if not question and (attempt := context.attempt_from(reply)):
            context.report("the model wrote the query at once")
            is_new = not attempt.repeats([Attempt(sql=task.history[-1].sql)], context.view.dialect)
            return state.replace(prepared=attempt) if is_new else state
        if not question and (declined := context.apply_reply(state, reply)):
            return declined
        question = question or parsed.field("Question") or parsed.text.strip().partition("\n")[0]
        if not question or question.startswith(("```", "{")) or len(question) > len(task.question) + MAX_ADDED:
            context.report("the model did not restate the question")
            return state
        context.report(question)
        return state.replace(task=task.replace(question=question, asked=task.question))

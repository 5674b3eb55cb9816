from text2sql.node import Analysis, Change, Node, RunContext, State


class ReportChange(Node):
    """Puts an analysis in words. A model only translates them, for a question in another language."""

    async def run(self, state: State, context: RunContext) -> State:
        if state.get(Change) is None:
            return state
        state = Analysis(state, context).report().without_data(Change)
        context.report(state.text.partition("\n")[0])
        return state.replace(text=await context.in_language_of_question(state, state.text))

from pydantic import Field

from text2sql.node import DocumentSettings, Node, NodeSettings, RunContext, State, in_thread


class DocSearch(Node):
    """Finds the passages of the team's documents that bear on the question, or on what `reflect` asked for."""

    class Settings(DocumentSettings, NodeSettings):
        top_n: int = Field(4, ge=1, le=50, description="Passages.")

    async def run(self, state: State, context: RunContext) -> State:
        if not context.view.has_documents:
            context.report("no documents are configured")
            return state
        state, embedder = await context.load_embedder(state)
        text = state.keywords or state.task.question
        found = await in_thread(context.view.search_documents, text, self.settings.top_n, embedder, context.listener)
        context.report(", ".join(passage.source for passage in found) or "no passage fits")
        return state.replace(passages=tuple(dict.fromkeys((*state.passages, *found))), keywords="")

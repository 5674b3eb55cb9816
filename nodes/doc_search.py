from pathlib import Path

from pydantic import Field

from text2sql import Node, NodeSettings, State
from text2sql.awel.threads import in_thread
from text2sql.knowledge.documents import search_documents


class DocSearch(Node):
    """Finds the passages of the team's documents that bear on the question, or on what `reflect` asked for."""

    class Settings(NodeSettings):
        path: Path | None = Field(None, description="A Markdown or text file, a glossary, or a folder of them.")
        top_n: int = Field(4, ge=1, le=50, description="Passages.")

    async def map(self, state: State) -> State:
        if self.settings.path is None:
            self.report("no documents are configured")
            return state
        state, embedder = await self.embedder(state)
        text = state.keywords or state.task.question
        found = await in_thread(
            search_documents, self.settings.path, text, self.settings.top_n, embedder, self.run.listener
        )
        self.report(", ".join(passage.source for passage in found) or "no passage fits")
        return state.replace(passages=tuple(dict.fromkeys((*state.passages, *found))), keywords="")

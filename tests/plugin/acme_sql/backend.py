from pathlib import Path

from text2sql.plugins import Listener, Model, ModelSettings, Reply, Request


class Replay(Model):
    """Gives the lines of a file, one for each call."""

    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        self.name = settings.model
        self._lines = (folder / settings.model.removeprefix("replay/")).read_text(encoding="utf-8").splitlines()

    async def complete(self, request: Request, listener: Listener) -> Reply:
        return Reply(text=self._lines.pop(0))

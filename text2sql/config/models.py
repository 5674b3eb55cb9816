"""From a name in a plan to a model. Each is made once, since a model learns what its service accepts."""

from collections.abc import Callable, Mapping

from text2sql.base.entries import Entry, validated
from text2sql.config.scope import Scope
from text2sql.errors import ConfigError, nearest, suggest
from text2sql.llm.backends import load_model
from text2sql.llm.model import Model
from text2sql.llm.settings import ModelSettings


class Models:
    def __init__(self, ready: Mapping[str, Model] | None = None, adapt: Callable[[Model], Model] | None = None) -> None:
        """`adapt` gives a stand-in for each model that is made from settings."""
        self._adapt = adapt
        self._ready = dict(ready or {})
        self._made: dict[object, Model] = {}

    def get(self, name: Entry, scope: Scope) -> Model:
        text = name.text("model")
        if text in self._ready:
            return self._ready[text]
        entry = scope.models.get(text)
        key = entry or (text, name.folder)
        if key not in self._made:
            model = _load(entry or _unlisted(name, scope), text)
            self._made[key] = self._adapt(model) if self._adapt else model
        return self._made[key]


def _unlisted(name: Entry, scope: Scope) -> Entry:
    text = name.text("model")
    if text != "local" and "/" not in text and nearest(text, [*scope.models, "local"]):
        raise name.error(f"unknown model '{text}'. {suggest(text, [*scope.models, 'local'])}")
    return Entry({"model": name}, name.file, name.line)


def _load(entry: Entry, name: str) -> Model:
    settings = validated(ModelSettings, entry.value, f"models.{name}", entry)
    try:
        return load_model(settings, entry.folder)
    except ConfigError as error:
        raise entry.error(str(error)) from error

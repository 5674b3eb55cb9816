"""From an entry under `models:` to a model, through the back end that it names."""

import inspect
from collections.abc import Callable
from pathlib import Path

from text2sql.base.imports import IMPORT_PATH, allow_imports_from, installed, load
from text2sql.errors import ConfigError
from text2sql.llm.model import Model
from text2sql.llm.profiles import profile_from
from text2sql.llm.settings import ModelSettings

GROUP = "text2sql.models"
SPEAK_OPENAI = ("openai", "deepseek", "qwen")

Backend = Callable[[ModelSettings, Path], Model]
"""Usually a subclass of Model. Paths in the settings are relative to the folder."""


def load_model(settings: ModelSettings, folder: Path = Path()) -> Model:
    name = _backend_for(settings)
    if name not in installed(GROUP):
        allow_imports_from(folder)
    backend: Backend = load(name, "back end", GROUP)
    try:
        model = backend(settings, folder)
    except ConfigError:
        raise
    except Exception as error:  # It may be the user's code.
        raise ConfigError(f"the back end '{name}' raised {type(error).__name__}: {error}") from error
    if not isinstance(model, Model):
        raise ConfigError(f"the back end '{name}' must give a text2sql.plugins.Model, not {type(model).__name__}.")
    if not inspect.iscoroutinefunction(model.complete):
        raise ConfigError(f"the back end '{name}' needs a method `async def complete(self, request, listener)`.")
    model.name = getattr(model, "name", settings.model)
    model.profile = profile_from(settings.profile, model.default_profile())
    return model


def _backend_for(settings: ModelSettings) -> str:
    """`type` names it, or else the start of the model's name, as in `local/FILE`. litellm takes all the others."""
    if IMPORT_PATH.fullmatch(settings.type):
        return settings.type
    prefix, slash, _ = settings.model.partition("/")
    provider = settings.type.lower() or prefix
    if provider in installed(GROUP):
        return provider
    speaks_openai = provider in SPEAK_OPENAI if settings.type else (provider == "openai" or not slash)
    return "openai_compatible" if settings.base_url and speaks_openai else "litellm"

"""Finds what users add: by a package's entry point, or by the import path that agent.yml gives."""

import importlib
import re
import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from text2sql.errors import ConfigError

IMPORT_PATH = re.compile(r"(?P<module>\w+(\.\w+)*)[.:](?P<name>\w+)")


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    """The entry points of a group such as `text2sql.nodes`, by name."""
    return {point.name: point for point in _entry_points().select(group=group)}


def load(name: str, what: str, group: str = "") -> Any:
    """An entry point of `group`, or else an import path. `what` names its kind in the ConfigError."""
    try:
        if point := installed(group).get(name):
            return point.load()
        module, _, attribute = name.replace(":", ".").rpartition(".")
        return getattr(importlib.import_module(module), attribute)
    except Exception as error:  # Importing runs the user's code.
        raise ConfigError(f"cannot load the {what} '{name}': {type(error).__name__}: {error}") from error


def allow_imports_from(folder: Path) -> None:
    if (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)
    importlib.invalidate_caches()


@cache
def _entry_points() -> Any:
    """Each scan reads every installed package. The type of its result differs between Python versions."""
    return entry_points()

"""Users' classes and functions, by the import path that agent.yml gives."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

IMPORT_PATH = re.compile(r"(?P<module>\w+(\.\w+)*)[.:](?P<name>\w+)")


def allow_imports_from(folder: Path) -> None:
    if (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)
    importlib.invalidate_caches()


def imported(path: str) -> Any:
    """Runs the user's code, so it may raise anything."""
    module, _, name = path.replace(":", ".").rpartition(".")
    return getattr(importlib.import_module(module), name)

"""Finds nodes and the plans that ship with a package. The built-in ones arrive as anyone's would."""

import inspect
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint
from pathlib import Path

from text2sql.base.entries import Entry
from text2sql.base.imports import IMPORT_PATH, allow_imports_from, installed, load
from text2sql.errors import ConfigError, suggest
from text2sql.run.node import Node, NodeSettings

NODES = "text2sql.nodes"
AGENT = "agent"
"""The node behind each entry of `agents`."""


def installed_nodes() -> dict[str, EntryPoint]:
    return installed(NODES)


@cache
def installed_plan_files() -> list[Path]:
    folders = [Path(point.load().__file__).parent for point in installed("text2sql.workflows").values()]
    return [file for folder in folders for file in sorted(folder.glob("*.yml"))]


def node_class(name: str, entry: Entry, other_names: Iterable[str] = ()) -> type[Node]:
    """By entry point or import path. A module may sit beside the file that names it."""
    if name not in installed_nodes():
        if not IMPORT_PATH.fullmatch(name):
            raise entry.error(f"unknown node '{name}'. {suggest(name, [*installed_nodes(), *other_names])}")
        allow_imports_from(entry.folder)
    try:
        found = load(name, "node", NODES)
    except ConfigError as error:
        raise entry.error(str(error)) from error
    if not (isinstance(found, type) and issubclass(found, Node)):
        raise entry.error(f"'{name}' is not a subclass of text2sql.Node.")
    if problem := _problem_with(found):
        raise entry.error(f"the node '{name}' is not valid: {problem}.")
    return found


@cache
def _problem_with(kind: type[Node]) -> str | None:
    settings: object = kind.Settings
    if not (isinstance(settings, type) and issubclass(settings, NodeSettings)):
        return "its `Settings` must be a subclass of NodeSettings"
    for name in ("requires", "provides", "template_variables", "splices"):
        if not isinstance(getattr(kind, name), tuple | list):
            return f'its `{name}` must be a tuple, such as ("one",)'
    try:
        inspect.signature(kind.run).bind("self", "state", "context")
    except TypeError:
        return "its method must be `async def run(self, state, context)`"
    return None

"""Finds nodes and the plans that ship with a package. The built-in ones arrive as anyone's would."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from text2sql.base.entries import Entry
from text2sql.base.imports import IMPORT_PATH, allow_imports_from, imported
from text2sql.errors import suggest
from text2sql.run.node import Node

AGENT = "agent"
"""The node behind each entry of `agents`."""


@cache
def installed_nodes() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="text2sql.nodes")}


@cache
def installed_plan_files() -> list[Path]:
    folders = [Path(point.load().__file__).parent for point in entry_points(group="text2sql.workflows")]
    return [file for folder in folders for file in sorted(folder.glob("*.yml"))]


def node_class(name: str, entry: Entry, other_names: Iterable[str] = ()) -> type[Node]:
    """By entry point or import path. A module may sit beside the file that names it."""
    point, path = installed_nodes().get(name), IMPORT_PATH.fullmatch(name)
    if not point and not path:
        raise entry.error(f"unknown node '{name}'. {suggest(name, [*installed_nodes(), *other_names])}")
    try:
        if not point:
            allow_imports_from(entry.folder)
        found = point.load() if point else imported(name)
    except Exception as error:  # Importing runs the user's code.
        raise entry.error(f"cannot load the node '{name}': {type(error).__name__}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Node)):
        raise entry.error(f"'{name}' is not a subclass of text2sql.Node.")
    return found

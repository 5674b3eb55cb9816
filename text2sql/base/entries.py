"""YAML values that remember their file and line, so that every error can name them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from text2sql.base.files import read_text, user_path
from text2sql.errors import ConfigError, suggest

M = TypeVar("M", bound=BaseModel)

VARIABLE = re.compile(r"\$\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")
MAX_VALUES = 200_000
"""Aliases count each time they are used."""
MAX_DEPTH = 50
MAX_MEGABYTES = 8


@dataclass(frozen=True, eq=False)
class Entry:
    value: Any
    """A scalar, a list of entries, or a dict of them."""
    file: Path | None = None
    line: int = 0
    written: str | None = None
    """Of a scalar that YAML does not read as text. `012345` is the octal number 5349 to it."""

    @classmethod
    def of(cls, data: Any) -> Entry:
        """For settings that come from a program or the command line."""
        if isinstance(data, Mapping):
            return cls({str(key): cls.of(item) for key, item in data.items()})
        return cls([cls.of(item) for item in data] if isinstance(data, list | tuple) else data)

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    def at(self, message: str) -> str:
        return f"{self.file}:{self.line}: {message}" if self.file else message

    def error(self, message: str) -> ConfigError:
        return ConfigError(self.at(message))

    def mapping(self, what: str, keys: Collection[str] | None = None) -> dict[str, Entry]:
        """Its entries by key. With `keys`, any other key is an error."""
        if not isinstance(self.value, dict | None):
            raise self.error(f"{what} must be a mapping of keys to values.")
        found: dict[str, Entry] = self.value or {}
        for key, entry in found.items():
            if keys is not None and key not in keys:
                raise entry.error(f"unknown key '{key}' in {what}. {suggest(key, keys)}")
        return dict(found)

    def sequence(self, what: str) -> list[Entry]:
        if not isinstance(self.value, list) or not self.value:
            raise self.error(f"{what} must be a list with at least one item.")
        return self.value

    def items(self) -> list[Entry]:
        """For a list that may be written as its one item, or left empty."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.value in (None, "") else [self]

    def check_version(self, known: int) -> None:
        if self.value is not None and str(self.value) != str(known):
            raise self.error(f"this release reads version {known} of the format. Upgrade text2sql.")

    def text(self, what: str) -> str:
        if self.value in (None, "") or isinstance(self.value, list | dict | bool):
            raise self.error(f"{what} must be a name or a text.")
        return self.written or str(self.plain())

    def path(self, what: str) -> Path:
        return self.folder / user_path(self.text(what))

    def plain(self, expand: bool = True) -> Any:
        """Plain data. `${VAR}` is filled in here, so a variable is needed only by a run that uses it."""
        if isinstance(self.value, dict):
            return {key: entry.plain(expand) for key, entry in self.value.items()}
        if isinstance(self.value, list):
            return [entry.plain(expand) for entry in self.value]
        return VARIABLE.sub(self._variable, self.value) if expand and isinstance(self.value, str) else self.value

    def _variable(self, match: re.Match[str]) -> str:
        value = os.environ.get(match["name"])
        if match["default"] is not None:
            return value or match["default"]
        if value is None:
            raise self.error(f"the environment variable {match['name']} is not set.")
        return value


UNSET = Entry(None)


def validated(kind: type[M], fields: Mapping[str, Entry], what: str, parent: Entry, expand: bool = True) -> M:
    """A path is relative to the file that names it. No error shows a value, which may be a secret."""
    Entry(dict(fields)).mapping(what, kind.model_fields)
    data = {}
    for key, entry in fields.items():
        annotation = kind.model_fields[key].annotation
        is_path = annotation in (Path, Path | None) and entry.value is not None
        data[key] = entry.path(key) if is_path else entry.plain(expand)
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else ""
        problem = "it is missing" if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
        place = f"'{key}' in {what}" if key else what
        if first["type"] == "extra_forbidden":
            problem = f"the key '{first['loc'][-1]}' is not known"
        raise fields.get(key, parent).error(f"{place}: {problem[0].lower()}{problem[1:].rstrip('.')}.") from None


def read_yaml(path: Path) -> list[Entry]:
    """An entry for each document that is not empty."""
    text = read_text(path, megabytes=MAX_MEGABYTES)
    try:
        reader = _Reader(path)
        documents = [reader.entry(node, node.start_mark.line + 1, 0) for node in yaml.compose_all(text, _Loader)]
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a key.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        hint += ' Inside braces, put "${VAR}" in quotes.' if "got '{'" in str(error.problem) else ""
        raise ConfigError(f"{path}:{line}: this is not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise ConfigError(f"{path}: this is not YAML text: it holds control characters.") from None
    except _TooMany:
        raise ConfigError(f"{path}: the file has over {MAX_VALUES:,} values.") from None
    except RecursionError:
        raise ConfigError(f"{path}: the YAML nests more than {MAX_DEPTH} levels deep.") from None
    return [document for document in documents if document.value is not None]


class _TooMany(Exception):
    pass


class _Loader(yaml.SafeLoader):
    """Counts as it parses, since the nodes of a large file take hundreds of times its size."""

    _values = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        is_key = index is None and isinstance(parent, yaml.MappingNode)
        if not is_key:
            self._values += 1
        if self._values > MAX_VALUES:
            raise _TooMany
        return super().compose_node(parent, index)


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._left = MAX_VALUES
        self._scalars = yaml.SafeLoader("")

    def entry(self, node: yaml.Node, line: int, depth: int) -> Entry:
        here = Entry(None, self._path, line)
        self._left -= 1
        if self._left < 0 or depth > MAX_DEPTH:
            raise here.error(f"with its aliases, the file has over {MAX_VALUES:,} values or {MAX_DEPTH} levels.")
        if isinstance(node, yaml.SequenceNode):
            return Entry(
                [self.entry(item, item.start_mark.line + 1, depth + 1) for item in node.value], self._path, line
            )
        if isinstance(node, yaml.MappingNode):
            return Entry(self._mapping(node, depth), self._path, line)
        try:
            value = self._scalars.construct_object(node)
            return Entry(value, self._path, line, None if isinstance(value, str | None) else node.value)
        except (ValueError, LookupError, AttributeError):  # It only looks like a date or a number.
            return Entry(node.value, self._path, line)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Entry]:
        merged: dict[str, Entry] = {}
        own: dict[str, Entry] = {}
        for key, value in node.value:
            entry = self.entry(value, key.start_mark.line + 1, depth + 1)
            if not isinstance(key, yaml.ScalarNode):
                raise entry.error("a key must be a plain name.")
            if key.tag.endswith(":merge"):
                for source in entry.value if isinstance(entry.value, list) else [entry]:
                    merged = source.mapping("what << merges") | merged
            elif key.value in own:
                raise entry.error(f"the key '{key.value}' is already set on line {own[key.value].line}.")
            else:
                own[key.value] = entry
        return merged | own
